"""From checked designs to verdicts and measurements, with no design judged twice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_hwgen import process, synthesis, verilog
from pytest_hwgen.cache import Cache
from pytest_hwgen.errors import HarnessError
from pytest_hwgen.simulation import icarus
from pytest_hwgen.simulation.trace import Trace
from pytest_hwgen.suites.base import BaseProblem, Outcome
from pytest_hwgen.synthesis import Library
from pytest_hwgen.synthesis.measurement import Measurement
from pytest_hwgen.tasks import Metric
from pytest_hwgen.verdict import Status, Verdict
from pytest_hwgen.verilog.design import Design

_SIMULATING = ("benches", "simulation", "suites", "judge.py")
_verdicts: Cache[Verdict] = Cache("verdicts", Verdict, _SIMULATING)
_measurements: Cache[Measurement] = Cache("measurements", Measurement, (*_SIMULATING, "synthesis"))
_syntheses: Cache[Measurement] = Cache("syntheses", Measurement, ("synthesis",))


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


def simulate(
    problem: BaseProblem,
    designs: Sequence[Design],
    *,
    record: bool = False,
    waves: Path | None = None,
) -> list[Outcome]:
    """Each design in the first of its forms that Icarus can run."""
    unrolled = verilog.unrolled([design for design in designs if not design.needs_netlist])
    untried = {design: _forms(design, unrolled.get(design)) for design in designs}
    outcomes: dict[Design, Outcome] = {}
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
    if design.needs_netlist and (netlist := verilog.elaborated(design)):
        yield netlist, True
        return
    if unrolled:
        yield unrolled, False
    yield design, False
    if netlist := verilog.elaborated(design):
        yield netlist, True


def _measure(design: Design, trace: Trace | None, library: Library) -> Measurement:
    """Kept by trace too, so that a change of simulator costs no synthesis."""
    key = (design.key, trace, library.key)
    return _syntheses.fetch(key, lambda: synthesis.measure(design, trace, library))


def _key(problem: BaseProblem, design: Design) -> tuple[str, ...]:
    return (problem.bench_key, design.key, icarus.version())
