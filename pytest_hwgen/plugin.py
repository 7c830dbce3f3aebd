"""The pytest entry point. Until a model is named or a problem is collected, it loads nothing."""

from __future__ import annotations

import gc
import os
import sys
from typing import TYPE_CHECKING

import pytest

from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.session import options

if TYPE_CHECKING:
    from collections.abc import Generator
    from pathlib import Path

    from pytest_hwgen.session.fixtures import Llm, Similarity, Synth

_USEFUL_WITHOUT_MODEL = ("liberty", "similarity")


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    config = pluginmanager.get_plugin("pytestconfig")
    arguments = config.invocation_params.args if config else ()
    options.declare(parser, for_help="--help" in arguments or "-h" in arguments)


def pytest_configure(config: pytest.Config) -> None:
    if options.text(config, "model") is None:
        for name in (*options.VALUES, *options.LISTS, *options.FLAGS):
            # Running the plain tests instead would let a floor pass without any score.
            if options.typed(config, name) and name not in _USEFUL_WITHOUT_MODEL:
                raise pytest.UsageError(f"--hwgen-{name} needs a model. Add --hwgen-model=...")
        return
    if config.getoption("help"):
        return
    # What is loaded here lives as long as the process. Garbage-collecting it repeatedly would
    # take a tenth of a run whose verdicts are all cached.
    collecting = gc.isenabled()
    gc.disable()
    try:
        _join(config)
    finally:
        gc.freeze()
        config.add_cleanup(gc.unfreeze)  # or pyslang reports its own objects as leaks at exit
        if collecting:
            gc.enable()


def _join(config: pytest.Config) -> None:
    from pytest_hwgen.session import link, settings
    from pytest_hwgen.session.worker import Worker

    controller: link.Link
    try:
        chosen = settings.of(config)
        if hasattr(config, "workerinput"):
            controller = link.RemoteLink(config.workerinput["hwgen"])
        else:
            from pytest_hwgen.session.controller import Controller

            controller = Controller(config, chosen)
            config.pluginmanager.register(controller, "hwgen-controller")
    except HwgenError as error:
        raise pytest.UsageError(str(error)) from None
    config.pluginmanager.register(Worker(chosen, controller), "hwgen-worker")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """A problem's file gets its own helper modules, whatever names other problems use."""
    if not isinstance(collector, pytest.Module) or not _defines_problems(collector.path):
        return (yield)
    from pytest_hwgen.problem.imports import PrivateImports

    with PrivateImports([collector.path.parent]).active():
        return (yield)


def _defines_problems(path: Path) -> bool:
    text = path.read_bytes() if os.access(path, os.R_OK) and path.is_file() else b""
    makes_one = b"pytest_hwgen" in text and b"Problem(" in text
    return makes_one or (path.parent / "baseline.sv").exists()


def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> list[pytest.Item] | None:
    module = sys.modules.get("pytest_hwgen.problem.definition")
    if module is None or not issubclass(type(obj), module.Problem):
        return None
    if not collector.funcnamefilter(name):
        return None

    from pytest_hwgen.session.items import collect

    return collect(collector, name, obj)


@pytest.fixture(scope="session")
def hwgen_llm(pytestconfig: pytest.Config) -> Llm:
    """`hwgen_llm(prompt, sample=0)` returns the reply of the model that --hwgen-model names.

    Each sample number has its own seed. A failed request raises `HarnessError`, and the test is
    skipped if there is no live model. Example: `assert "module" in hwgen_llm("Write an adder.")`.
    """
    from pytest_hwgen.session import fixtures

    return fixtures.Llm(pytestconfig)


@pytest.fixture(scope="session")
def hwgen_synth(pytestconfig: pytest.Config) -> Synth:
    """`hwgen_synth(source, top=None)` returns a design's `area`, `delay` and `power`.

    `source` is Verilog text, a `Path` or a list of paths, which may be file lists (.f). `top`
    defaults to the outermost module. It also takes `includes`, `defines`, `parameters` and
    `black_boxes`. Illegal source raises `InputError`.
    Example: `assert hwgen_synth(Path("adder.sv"), parameters={"WIDTH": 8}).area < 300`.
    """
    from pytest_hwgen.session import fixtures

    return fixtures.Synth(pytestconfig)


@pytest.fixture(scope="session")
def hwgen_similarity(pytestconfig: pytest.Config) -> Similarity:
    """`hwgen_similarity(a, b)` returns how alike two designs are, from -1 to 1.

    Each is Verilog text or a `Path`. Illegal source raises `InputError`. Below 0 means another
    architecture. Example: `assert hwgen_similarity(ripple_carry, kogge_stone) < 0`.
    """
    from pytest_hwgen.session import fixtures

    return fixtures.Similarity(pytestconfig)
