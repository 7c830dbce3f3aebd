"""Simulates each design in the first of its forms that a simulator can run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_hwgen import netlist, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.problem.base import BaseProblem


def simulate(
    problem: BaseProblem,
    designs: Sequence[Design],
    *,
    record: bool = False,
    waves: Path | None = None,
) -> list[SimulationResult]:
    """Each design in the first of its forms that Icarus can run."""
    unrolled = verilog.unrolled([design for design in designs if not design.needs_netlist])
    untried = {design: _forms(design, unrolled.get(design)) for design in designs}
    outcomes: dict[Design, SimulationResult] = {}
    while chosen := {d: form for d, forms in untried.items() if (form := next(forms, None))}:
        runs = problem.simulate([run for run, _ in chosen.values()], record=record, waves=waves)
        for (design, (_, via_netlist)), outcome in zip(chosen.items(), runs, strict=True):
            if outcome.verdict.status is not Status.COMPILE_ERROR:
                del untried[design]
            elif via_netlist and design in outcomes:
                continue  # the complaint about the source says more
            verdict = replace(outcome.verdict, via_netlist=via_netlist)
            outcomes[design] = replace(outcome, verdict=verdict)
    return [outcomes[design] for design in designs]


def _forms(design: Design, unrolled: Design | None) -> Iterator[tuple[Design, bool]]:
    """What to simulate, and whether it is the netlist. Icarus refuses some legal code."""
    if design.needs_netlist and (gates := netlist.elaborated(design)):
        yield gates, True
        return
    if unrolled:
        yield unrolled, False
    yield design, False
    if gates := netlist.elaborated(design):
        yield gates, True
