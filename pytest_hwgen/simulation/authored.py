"""Runs an author's own cocotb tests on one design."""

import glob
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation import batch, cocotb_results, cocotb_run, failure, recorder
from pytest_hwgen.simulation.failure import FAILURES
from pytest_hwgen.system import process

_PRELUDE = "hwgen_prelude"


@dataclass(frozen=True)
class AuthoredTests:
    modules: tuple[str, ...]
    search: tuple[Path, ...]
    """The folders in which the modules are found."""
    variables: Mapping[str, str]
    cpu_s: int
    parameters: Mapping[str, int | str]
    """The values of the top module's parameters."""
    seed: int = 0
    prelude: str = ""
    """Python to run before the modules are imported."""


def simulate(
    tests: AuthoredTests, design: Design, *, record: bool = False, waves: Path | None = None
) -> SimulationResult:
    """A fault of the tools or of the tests raises `HarnessError`. Only Icarus can record."""
    use_verilator = cocotb_run.in_verilator(design)
    try:
        return failure.confirmed(
            lambda: _attempt(tests, design, record and not use_verilator, waves),
            partial(batch.self_test, use_verilator),
        )
    except process.LimitExceeded as limit:
        cause = (
            "does the testbench wait for an output that never comes, or is there an endless loop"
        )
        message = f"the simulation passed its {limit}: {cause}?"
        return SimulationResult(Verdict(Status.TIMEOUT, message))
    except FAILURES as failed:
        return SimulationResult(failure.verdict_of(failed))


def _attempt(
    tests: AuthoredTests, design: Design, record: bool, waves: Path | None
) -> SimulationResult:
    sources = {"design.sv": f"`timescale 1ns/1ps\n{design.source}"}
    prelude = ["from pytest_hwgen.simulation import probe", f"probe.supply({tests.parameters!r})"]
    prelude.append("probe.explain_differences()")
    if record:
        sources["recorder.sv"] = recorder.source(design)
        outputs = [port.name for port in design.ports if port.direction != "input"]
        prelude.append(f"probe.attach({recorder.name(design)!r}, {outputs!r})")
    with process.scratch() as folder:
        (folder / f"{_PRELUDE}.py").write_text(
            "\n".join([*prelude, tests.prelude]), encoding="utf-8"
        )
        for power_up in cocotb_run.compile(
            folder,
            sources,
            design.top,
            use_verilator=cocotb_run.in_verilator(design),
            waves=bool(waves),
            beside=[recorder.name(design)] * record,
        ):
            finished = cocotb_run.run(
                folder,
                design.top,
                ",".join([_PRELUDE, *tests.modules]),
                process.Limits(tests.cpu_s),
                power_up,
                search=tests.search,
                variables=_variables(tests),
                waves=bool(waves),
            )
            results = folder / cocotb_run.RESULTS_FILE
            verdict = cocotb_results.verdict(results, ", ".join(tests.modules), finished.output)
            if not verdict.passed:
                break
        if waves:
            shutil.copyfile(folder / cocotb_run.WAVES_FILE, waves)
        recording = recorder.read(folder, design) if record and verdict.passed else None
    return SimulationResult(verdict, recording)


def _variables(tests: AuthoredTests) -> dict[str, str]:
    # Rewriting puts values in an assertion's message. For installed packages it is too slow.
    nearby = [f"{glob.escape(str(folder.parent))}/*.py" for folder in tests.search]
    return {
        "COCOTB_REWRITE_ASSERTION_FILES": shlex.join(nearby),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        **tests.variables,
        "COCOTB_RANDOM_SEED": str(tests.seed),
        "COCOTB_MAX_FAILURES": "1",
    }
