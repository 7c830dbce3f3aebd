"""Simulates each design in the first of its forms that a simulator can run."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_hwgen import netlist, verilog
from pytest_hwgen.core.design import KNOWN_GOOD, Design
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.simulation import verilator
from pytest_hwgen.system import process

_CHECK_LIMITS = process.Limits(cpu_s=10, memory_mb=1024)
_log = logging.getLogger(__name__)


def simulate(
    problem: BaseProblem,
    designs: Sequence[Design],
    *,
    record: bool = False,
    waves: Path | None = None,
) -> list[SimulationResult]:
    """Each design's result from its source in Icarus, else its netlist, else from Verilator.

    A design that needs a missing Verilator gets `error`. A fault of a tool raises `HarnessError`.
    """
    if problem.chooses_forms:
        return problem.simulate(designs, record=record, waves=waves)
    unrolled = verilog.unrolled([design for design in designs if not design.needs_netlist])
    untried = {design: _forms(problem, design, unrolled.get(design)) for design in designs}
    results: dict[Design, SimulationResult] = {}
    verilators: dict[Design, str] = {}
    while True:
        chosen = {}
        for design, forms in list(untried.items()):
            try:
                if form := next(forms, None):
                    chosen[design] = form
                    if isinstance(form[0], verilator.VerilatorDesign):
                        verilators[design] = verilator.version()
            except verilator.VerilatorMissing as missing:
                message = f"Only Verilator can simulate this design. {missing}"
                results[design] = SimulationResult(Verdict(Status.ERROR, message))
                del untried[design], chosen[design]
        if not chosen:
            return [replace(results[d], verilator=verilators.get(d, "")) for d in designs]
        runs = problem.simulate([run for run, _ in chosen.values()], record=record, waves=waves)
        for (design, (_, via_netlist)), result in zip(chosen.items(), runs, strict=True):
            if result.verdict.status is not Status.COMPILE_ERROR:
                del untried[design]
            else:
                _log.info("a form of %s was refused: %s", design.top, result.verdict.message)
                if via_netlist and design in results:
                    continue  # the complaint about the source says more
            verdict = replace(result.verdict, via_netlist=via_netlist)
            results[design] = replace(result, verdict=verdict)


def _forms(
    problem: BaseProblem, design: Design, unrolled: Design | None
) -> Iterator[tuple[Design, bool]]:
    """What to simulate, and whether it is the netlist. Each is made only if the last one failed."""
    if not design.needs_netlist:
        if unrolled:
            yield unrolled, False
        yield design, False
    if gates := netlist.elaborated(design):
        yield gates, True
    # The public suites' testbenches compare with X, which Verilator doesn't have.
    if not problem.imported and _is_circuit(design):
        yield verilator.prepared(design), False
    if design.needs_netlist and not gates:
        yield design, False


def _is_circuit(design: Design) -> bool:
    from pytest_hwgen.judge.circuit_rules import is_circuit  # imports pyslang

    failures = (process.Crashed, process.LimitExceeded)
    try:
        return process.confirmed(
            lambda: process.call(is_circuit, design, limits=_CHECK_LIMITS),
            lambda: process.call(is_circuit, KNOWN_GOOD, limits=_CHECK_LIMITS),
            failures,
        )
    except failures:
        return False
