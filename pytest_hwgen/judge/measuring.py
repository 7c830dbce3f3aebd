"""The figures of a design that passed, at its problem's clock."""

from dataclasses import dataclass, replace

from pytest_hwgen import synthesis
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.trace import Recording, SimulationResult
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.own import own_design
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.simulation import recorder
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system.cache import Cache


@dataclass(frozen=True)
class _Yardstick:
    """What the baseline does under an author's own tests."""

    interval: float
    excused: tuple[str, ...]
    """The outputs that depend on initial values in the baseline, and so may in any design."""


# Kept by trace, so that a change of simulator costs no synthesis.
_syntheses = Cache[Measurement]("syntheses", Measurement, ("netlist", "synthesis"))
_yardsticks = Cache[_Yardstick](
    "yardsticks", _Yardstick, ("netlist", "problem", "simulation", "synthesis")
)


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
    interval, usual = outcome.verdict.interval or 1.0, None
    if isinstance(trace, Recording):
        usual = _yardstick(problem, design, trace)
        if not usual.interval:
            return Measurement(
                reason="Not measured: the baseline's workload is empty, or too long."
            )
        trace, interval = replace(trace, excused=usual.excused), synthesis.interval(trace)
    measured = _syntheses.fetch(
        (design.key, trace, library.key, clock_ns),
        lambda: synthesis.measure(design, trace, library, clock_ns),
    )
    if measured.area is None:
        return measured
    if usual and measured.power is not None:
        # Designs take different times for the work, so its energy is spread over the baseline's.
        measured = replace(
            measured, power=float(f"{measured.power * interval / usual.interval:.6g}")
        )
    return replace(measured, interval=interval, clock=float(clock_ns))


def _yardstick(problem: BaseProblem, design: Design, recording: Recording) -> _Yardstick:
    baseline = own_design(problem, "baseline")

    def compute() -> _Yardstick:
        own = design == baseline
        trace = recording if own else simulate(problem, [baseline], record=True)[0].trace
        if not isinstance(trace, Recording):
            return _Yardstick(0.0, ())
        return _Yardstick(synthesis.interval(trace), synthesis.unreset_outputs(baseline, trace))

    return _yardsticks.fetch((problem.bench_key, baseline.key), compute)


def _why_unrecorded(outcome: SimulationResult) -> str:
    if not outcome.verdict.passed:
        return f"it fails under seed 0, which gives the workload: {outcome.verdict.message}"
    if outcome.verilator:
        return "only Verilator can simulate it, where its ports are not recorded"
    return f"the recording of its ports is over the limit of {recorder.MOST_MB} MB"
