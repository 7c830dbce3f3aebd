"""From checked designs to verdicts and measurements, with no design judged twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_hwgen import synthesis, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.core.verdict import Verdict
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.simulation import icarus
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_SIMULATING = ("benches", "simulation", "netlist", "problem", "suites", "judge")
_verdicts: Cache[Verdict] = Cache("verdicts", Verdict, _SIMULATING)
_measurements: Cache[Measurement] = Cache("measurements", Measurement, (*_SIMULATING, "synthesis"))
_syntheses: Cache[Measurement] = Cache("syntheses", Measurement, ("netlist", "synthesis"))


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    measurement: Measurement | None = None
    """Only for a design that passed, and only if a library was given."""


def verdicts(problem: BaseProblem, designs: Sequence[Design]) -> list[Verdict]:
    judged = judge(problem, designs)
    return [judged[design].verdict for design in designs]


def judge(
    problem: BaseProblem,
    designs: Sequence[Design],
    library: Library | None = None,
    *,
    cores: int = 1,
) -> dict[Design, Judgement]:
    judged, pending = {}, []
    for design in dict.fromkeys(designs):
        key = _key(problem, design)
        verdict = _verdicts.get(key)
        if verdict and not (library and verdict.passed):
            judged[design] = Judgement(verdict)
        elif verdict and library and (measurement := _measurements.get((key, library.key))):
            judged[design] = Judgement(verdict, measurement)
        else:
            pending.append(design)

    fresh = process.spread(lambda share: _judge_anew(problem, share, library), pending, cores)
    return judged | dict(zip(pending, fresh, strict=True))


def _judge_anew(
    problem: BaseProblem, designs: Sequence[Design], library: Library | None
) -> list[Judgement]:
    judged = []
    outcomes = simulate(problem, designs, record=bool(library))
    for design, outcome in zip(designs, outcomes, strict=True):
        key, measurement = _key(problem, design), None
        _verdicts.put(key, outcome.verdict)
        if library and outcome.verdict.passed:
            measurement = _measure(design, outcome.trace, library)
            _measurements.put((key, library.key), measurement)
        judged.append(Judgement(outcome.verdict, measurement))
    return judged


def own_design(problem: BaseProblem, name: str) -> Design:
    checked = verilog.check_reply(problem.designs[name], problem.interface(problem.task()))
    if isinstance(checked, Verdict):
        raise HarnessError(f"{problem.id}: its {name} design is refused: {checked.message}")
    return checked


def fault(problem: BaseProblem) -> str:
    """Why an imported problem is broken, or nothing. Any other can be mended, so it raises."""
    if problem.imported:
        return problem.fault()
    [verdict] = verdicts(problem, [own_design(problem, "baseline")])
    if not verdict.passed:
        raise HarnessError(f"{problem.id}: baseline.sv fails its own bench: {verdict.message}")
    return ""


def references(problem: BaseProblem, library: Library) -> Mapping[str, Measurement]:
    """The measurements of a problem's own designs, by name."""
    designs = {name: own_design(problem, name) for name in problem.designs}
    with _measurements.lock((problem.bench_key, library.key)):
        judged = judge(problem, list(designs.values()), library)
    measured = {}
    for name, design in designs.items():
        verdict, measurement = judged[design].verdict, judged[design].measurement
        if measurement is None:
            raise HarnessError(f"{problem.id}: {name}.sv fails its own bench: {verdict.message}")
        if any(measurement[metric] is None for metric in Metric):
            raise HarnessError(f"{problem.id}: {name}.sv can't be measured: {measurement.reason}")
        measured[name] = measurement
    return measured


def _measure(design: Design, trace: Trace | None, library: Library) -> Measurement:
    """Kept by trace too, so that a change of simulator costs no synthesis."""
    key = (design.key, trace, library.key)
    return _syntheses.fetch(key, lambda: synthesis.measure(design, trace, library))


def _key(problem: BaseProblem, design: Design) -> tuple[str, ...]:
    return (problem.bench_key, design.key, icarus.version())
