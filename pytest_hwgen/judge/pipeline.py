"""From checked designs to verdicts and measurements, with no design judged twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_hwgen import synthesis, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.isolation import isolated
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.simulation import icarus, verilator
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_SIMULATING = ("benches", "simulation", "netlist", "problem", "suites", "judge")
_Stored = tuple[Verdict, str]  # with the version of Verilator, if that had a part in it
_verdicts: Cache[_Stored] = Cache("verdicts", _Stored, _SIMULATING)
_measurements: Cache[Measurement] = Cache("measurements", Measurement, (*_SIMULATING, "synthesis"))
_syntheses: Cache[Measurement] = Cache("syntheses", Measurement, ("netlist", "synthesis"))


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    measurement: Measurement | None = None
    """Only for a design that passed, and only if a library was given."""


def verdicts(problem: BaseProblem, designs: Sequence[Design]) -> list[Verdict]:
    """Raises `HarnessError` in place of giving an `error` verdict."""
    judged = judge(problem, designs)
    for judgement in judged.values():
        _require_judged(problem, judgement.verdict)
    return [judged[design].verdict for design in designs]


def judge(
    problem: BaseProblem,
    designs: Sequence[Design],
    library: Library | None = None,
    *,
    cores: int = 1,
) -> dict[Design, Judgement]:
    """A design that can't be judged gets `error`. If none can be, this raises `HarnessError`."""
    stored = {design: _stored(problem, design, library) for design in designs}
    judged = {design: known for design, known in stored.items() if known}
    pending = [design for design in stored if design not in judged]

    def work(share: Sequence[Design]) -> list[Judgement]:
        return _judge_anew(problem, share, library)

    def control() -> None:
        baseline = own_design(problem, "baseline")
        [outcome] = simulate(problem, [baseline], record=bool(library))
        if library and outcome.verdict.passed:
            synthesis.measure(baseline, outcome.trace, library)

    fresh = process.spread(lambda share: isolated(work, share, control), pending, cores)
    for design, result in zip(pending, fresh, strict=True):
        judged[design] = Judgement(result) if isinstance(result, Verdict) else result
    return judged


def _stored(problem: BaseProblem, design: Design, library: Library | None) -> Judgement | None:
    key = _key(problem, design)
    verdict, used_verilator = _verdicts.get(key) or (None, "")
    if verdict is None or (used_verilator and not verilator.is_installed(used_verilator)):
        return None
    if not (library and verdict.passed):
        return Judgement(verdict)
    measurement = _measurements.get((key, used_verilator, library.key))
    return Judgement(verdict, measurement) if measurement else None


def _judge_anew(
    problem: BaseProblem, designs: Sequence[Design], library: Library | None
) -> list[Judgement]:
    judged = []
    outcomes = simulate(problem, designs, record=bool(library))
    for design, outcome in zip(designs, outcomes, strict=True):
        key, measurement = _key(problem, design), None
        if outcome.verdict.status is not Status.ERROR:
            _verdicts.put(key, (outcome.verdict, outcome.verilator))
        if library and outcome.verdict.passed:
            measurement = _measure(design, outcome.trace, library)
            _measurements.put((key, outcome.verilator, library.key), measurement)
        judged.append(Judgement(outcome.verdict, measurement))
    return judged


def _require_judged(problem: BaseProblem, verdict: Verdict) -> None:
    if verdict.status is Status.ERROR:
        raise HarnessError(f"{problem.id}: {verdict.message}")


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
        _require_judged(problem, verdict)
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
