"""Runs a harness's own pytest command. It runs inside `process.call`.

Most tests only hand cocotb's runner a design. Those calls are noted once for each problem, so that
every simulation can then have its own limits, seed and verdict. Any other test runs on each answer.
"""

import os
import random
import re
import sys
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cocotb_tools.runner
import pytest

from pytest_hwgen.simulation import old_cocotb
from pytest_hwgen.suites.cvdp import compose
from pytest_hwgen.suites.cvdp.compose import Service, Unusable
from pytest_hwgen.system.process import offline

_NO_EFFECT = {"always", "clean", "verbose", "waves", "log_file", "gui", "build_dir", "test_dir"}
_NO_EFFECT |= {"includes", "hdl_toplevel_lang", "results_xml", "timescale", "parameters"}
_COMPLAINT = re.compile(r"^(?:%Warning|%Error|.*\bERROR:).*", re.M)


@dataclass(frozen=True)
class Simulation:
    top: str
    sources: tuple[str, ...]
    parameters: Mapping[str, str]
    defines: Mapping[str, str]
    timescale: str
    modules: str = ""
    plusargs: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """The tests of one service that start no simulation, such as a lint."""

    service: Service
    tests: tuple[str, ...]
    programs: tuple[str, ...]


@dataclass(frozen=True)
class Failure:
    message: str
    by_itself: bool
    """No design could be the cause."""


def survey(files: Mapping[str, str], service: Service) -> tuple[list[Simulation], Check]:
    """What the service would do. It starts no program. Raises `Unusable`."""
    simulations: list[Simulation] = []
    commands: list[list[str]] = []
    simulating: set[str] = set()
    session = _Session()

    class Runner:
        def __init__(self, simulator: str) -> None:
            if simulator != "icarus":
                raise Unusable(f"needs the simulator {simulator}.")

        def build(self, **arguments: Any) -> None:
            self._built = _built(**arguments)

        def test(self, **arguments: Any) -> None:
            simulating.add(session.test)
            changed = dict(os.environ.items() - session.environment.items())
            changed.pop("PYTEST_CURRENT_TEST", None)
            simulations.append(_tested(self._built, {**service.variables, **changed}, **arguments))

    def note(words: list[str]) -> bool:
        commands.append(words)
        if session.test in simulating:
            raise Unusable(f"runs {words[0]} after a simulation.")
        return False

    vars(cocotb_tools.runner).update(get_runner=Runner)
    sys.modules["cocotb.runner"] = cocotb_tools.runner
    offline.confine(note)
    session.run(files, service)
    for test, failure in session.failures.items():
        # Any other test had no design to pass on.
        if test in simulating or test not in session.ran or failure.by_itself:
            raise Unusable(f"fails by itself: {failure.message}")
    for word in (word for words in commands for word in words):
        if re.fullmatch(r"\./[\w/.-]+", word) and "rundir" not in word and not Path(word).exists():
            raise Unusable(f"lacks the file {word[1:]}.")
    others = tuple(test for test in session.ran if test not in simulating)
    return simulations, Check(service, others, tuple(sorted({words[0] for words in commands})))


def check(files: Mapping[str, str], wanted: Check) -> str:
    """The first failure, with what the lint or synthesis tool said. Raises `Unusable`."""
    offline.confine(lambda words: words[0] in wanted.programs)
    session = _Session(wanted.tests)
    session.run(files, wanted.service)
    failure = next(iter(session.failures.values()), None)
    if failure is None:
        if set(session.ran) != set(wanted.tests):
            raise Unusable("skips some of its tests.")
        return ""
    if failure.by_itself:
        raise Unusable(f"fails by itself: {failure.message}")
    logs = (log.read_text(errors="replace") for log in sorted(Path().rglob("*.log")))
    said = [line for text in logs for line in _COMPLAINT.findall(text)][:1]
    # Files and lines are those of our copy, and not of the answer.
    said = [re.sub(r"\S+\.s?v:[\d:]+ ?", "", line) for line in said]
    return " ".join([failure.message, *said])


class _Session:
    """The plugin of one run of pytest."""

    def __init__(self, only: Collection[str] | None = None) -> None:
        self._only = only
        self.test = self.unusable = ""
        self.ran: list[str] = []
        self.failures: dict[str, Failure] = {}
        self.environment: dict[str, str] = {}

    def run(self, files: Mapping[str, str], service: Service) -> None:
        folder = Path.cwd()
        compose.write(folder, files)
        (folder / "pytest.ini").write_text("")  # or pytest would look in the folders above
        sys.path.insert(0, str(folder / "src"))
        os.environ.update(service.variables, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        random.seed(0)
        old_cocotb.ignore_clock_seeds()
        # The last options win. Explaining failures would take longer than all the rest.
        status = pytest.main([*service.arguments, "-s", "--tb=no", "--assert=plain"], [self])
        if self.unusable:
            raise Unusable(self.unusable)
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not self.failures:
            raise Unusable(f"runs no test: pytest ends with {pytest.ExitCode(status).name}.")

    def pytest_sessionstart(self) -> None:
        self.environment = dict(os.environ)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self._only is None or item.nodeid in self._only]

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        self.test, function = pyfuncitem.nodeid, pyfuncitem.obj
        self.ran.append(self.test)

        def strict(**arguments: object) -> None:
            # The synthesis tests give up like this, which pytest would count as a pass.
            if function(**arguments) is False:
                raise AssertionError(f"{pyfuncitem.name} returned False.")

        pyfuncitem.obj = strict
        return (yield)

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        error = call.excinfo.value
        if isinstance(error, pytest.Collector.CollectError):
            error = error.__cause__ or error
        text = str(error).partition("\n")[0].replace(f"{Path.cwd()}/", "")[:200]
        if not isinstance(error, AssertionError | Unusable):
            text = f"{type(error).__name__}: {re.sub(r' [(]/.*', '', text)}"
        elif isinstance(error, Unusable):
            self.unusable = self.unusable or text
        by_itself = isinstance(error, ImportError | OSError) and "may not start" not in text
        self.failures.setdefault(node.nodeid, Failure(text or f"{node.name} failed.", by_itself))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and report.nodeid in self.ran:
            self.ran.remove(report.nodeid)


def _built(
    *,
    hdl_toplevel: str,
    sources: Sequence[object] = (),
    verilog_sources: Sequence[object] = (),
    parameters: Mapping[str, object] | None = None,
    defines: Mapping[str, object] | None = None,
    timescale: tuple[str, str] | None = None,
    **others: object,
) -> Simulation:
    _refuse(others)
    return Simulation(
        hdl_toplevel,
        tuple(os.path.relpath(str(path)) for path in (*sources, *verilog_sources)),
        _as_text(parameters),
        _as_text(defines),
        "/".join(timescale or ("1ns", "1ps")),
    )


def _tested(
    built: Simulation,
    environment: Mapping[str, str],
    *,
    test_module: str | Sequence[str],
    hdl_toplevel: str,
    plusargs: Iterable[str] = (),
    extra_env: Mapping[str, object] | None = None,
    testcase: str | Sequence[str] | None = None,
    test_filter: str | None = None,
    seed: object = None,
    **others: object,
) -> Simulation:
    _refuse(others)
    # `extra_env` is often a copy of this process's whole environment.
    extra = dict(_as_text(extra_env).items() - os.environ.items())
    variables = {**extra, **environment}
    if testcase:
        names = "|".join(re.escape(name.strip()) for name in _listed(testcase).split(","))
        test_filter = test_filter or rf"\..*(?:{names})$"
    if test_filter:
        variables["COCOTB_TEST_FILTER"] = test_filter
    if seed is not None:
        variables["COCOTB_RANDOM_SEED"] = str(seed)
    return replace(
        built, modules=_listed(test_module), plusargs=tuple(plusargs), variables=variables
    )


def _listed(names: str | Sequence[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


def _as_text(values: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (values or {}).items()}


def _refuse(arguments: Mapping[str, object]) -> None:
    for name, value in arguments.items():
        if value and name not in _NO_EFFECT:
            raise Unusable(f"gives cocotb's runner {name}={value!r:.80}, which is not supported.")
