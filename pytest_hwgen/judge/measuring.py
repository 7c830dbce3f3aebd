"""The figures of a design that passed, at its problem's clock."""

from dataclasses import replace

from pytest_hwgen import synthesis
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.trace import Recording, SimulationResult
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.simulation import recorder
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system.cache import Cache

# Kept by trace, so that a change of simulator costs no synthesis.
_syntheses = Cache[Measurement]("syntheses", Measurement, ("netlist", "synthesis"))


def measure(
    problem: BaseProblem, design: Design, outcome: SimulationResult, library: Library, seed: int
) -> Measurement:
    """`outcome` is the design's passing simulation under `seed`."""
    if outcome.trace is None and isinstance(problem, Problem):
        if seed:  # an author's own tests are recorded only under seed 0
            [outcome] = simulate(problem, [design], record=True)
        if outcome.trace is None:
            return Measurement(reason=f"Not measured: {_why_unrecorded(outcome)}.")
    trace, clock_ns = outcome.trace, problem.clock_ns(library)
    assert not isinstance(trace, Recording)
    measured = _syntheses.fetch(
        (design.key, trace, library.key, clock_ns),
        lambda: synthesis.measure(design, trace, library, clock_ns),
    )
    if measured.area is None:
        return measured
    return replace(measured, interval=outcome.verdict.interval or 1.0, clock=float(clock_ns))


def _why_unrecorded(outcome: SimulationResult) -> str:
    if not outcome.verdict.passed:
        return f"it fails under seed 0, which gives the workload: {outcome.verdict.message}"
    if outcome.verilator:
        return "only Verilator can simulate it, where its ports are not recorded"
    return f"the recording of its ports is over the limit of {recorder.MOST_MB} MB"
