"""From checked designs to verdicts and measurements, with no design judged twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_hwgen import synthesis, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Checking, Depth, Evidence, Status, Verdict
from pytest_hwgen.judge import deep, imported
from pytest_hwgen.judge.deep import Examined
from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.isolation import isolated
from pytest_hwgen.judge.measuring import measure
from pytest_hwgen.judge.own import own_design
from pytest_hwgen.judge.sets import decisive, joined
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.simulation import icarus, verilator
from pytest_hwgen.suites.imported import ImportedProblem
from pytest_hwgen.synthesis import Library
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_SIMULATING = ("benches", "simulation", "netlist", "problem", "suites", "judge")
_Stored = tuple[Verdict, str]  # with the version of Verilator, if that had a part in it
_verdicts: Cache[_Stored] = Cache("verdicts", _Stored, _SIMULATING)
_searches: Cache[Examined] = Cache("searches", Examined, (*_SIMULATING, "search"))
_measurements: Cache[Measurement] = Cache("measurements", Measurement, (*_SIMULATING, "synthesis"))

BENCH_ONLY = Checking(Depth.BENCH)
USUAL = Checking()


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    measurement: Measurement | None = None
    """Only for a design that passed, and only if a library was given."""


def verdicts(
    problem: BaseProblem, designs: Sequence[Design], checking: Checking = USUAL
) -> list[Verdict]:
    """Raises `HarnessError` in place of giving an `error` verdict."""
    judged = judge(problem, designs, checking=checking)
    for judgement in judged.values():
        _require_judged(problem, judgement.verdict)
    return [judged[design].verdict for design in designs]


def judge(
    problem: BaseProblem,
    designs: Sequence[Design],
    library: Library | None = None,
    *,
    checking: Checking = USUAL,
    cores: int = 1,
) -> dict[Design, Judgement]:
    """A design that can't be judged gets `error`. If none can be, this raises `HarnessError`."""
    judged = _judge_one_set(problem, designs, library, checking, cores)
    if not (problem.others or problem.overrides):
        return judged
    found = {design: [judgement.verdict] for design, judgement in judged.items()}
    for number, other in enumerate(problem.others):
        going = {d: d.others[number] for d in found if found[d][-1].passed_bench}
        later = _judge_one_set(other, list(going.values()), None, checking, cores) if going else {}
        for design, at_set in going.items():
            found[design].append(later[at_set].verdict)
    sets = [each.overrides for each in (problem, *problem.others)]
    for design, each in found.items():
        verdict = joined(each, sets)
        judged[design] = Judgement(verdict, judged[design].measurement if verdict.passed else None)
    return judged


def _judge_one_set(
    problem: BaseProblem,
    designs: Sequence[Design],
    library: Library | None,
    checking: Checking,
    cores: int,
) -> dict[Design, Judgement]:
    steps = _Steps(problem, problem.seeded(checking.seed), checking, library)
    stored = {design: steps.stored(design) for design in designs}
    judged = {design: known for design, known in stored.items() if known}
    pending = [design for design in stored if design not in judged]
    fresh = process.spread(lambda share: isolated(steps.anew, share, steps.control), pending, cores)
    for design, result in zip(pending, fresh, strict=True):
        judged[design] = Judgement(result) if isinstance(result, Verdict) else result
    return judged


def replay(problem: BaseProblem, design: Design, checking: Checking, waves: Path) -> Verdict:
    """Judges anew, and writes the waveform of the simulation that failed, or else of the bench."""
    problems, designs = (problem, *problem.others), (design, *design.others)

    def at(number: int) -> Verdict:
        steps = _Steps(problems[number], problems[number].seeded(checking.seed), checking, None)
        [outcome] = simulate(steps.seeded, [designs[number]], waves=waves)
        return steps.examine(designs[number], _marked(outcome.verdict), waves).verdict

    if not (problem.others or problem.overrides):
        return at(0)
    found = [at(number) for number in range(len(problems))]
    at(decisive(found))  # for its waveform
    return joined(found, [each.overrides for each in problems])


@dataclass(frozen=True)
class _Steps:
    """The bench, then the search, then the measurement. Each is cached by itself."""

    problem: BaseProblem
    seeded: BaseProblem
    checking: Checking
    library: Library | None

    def stored(self, design: Design) -> Judgement | None:
        verdict, used_verilator = _verdicts.get(self._key(design)) or (None, "")
        if verdict is None or (used_verilator and not verilator.is_installed(used_verilator)):
            return None
        examined: Examined | None = Examined(verdict)
        if self._searches(verdict):
            examined = _searches.get(self._search_key(design, used_verilator))
        if examined is None:
            return None
        if settled := self._unmeasured(examined):
            return settled
        measurement = _measurements.get(self._measurement_key(design, used_verilator))
        return _measured(examined.verdict, measurement) if measurement else None

    def anew(self, designs: Sequence[Design]) -> list[Judgement]:
        outcomes = simulate(self.seeded, designs, record=bool(self.library))
        return list(map(self._after_bench, designs, outcomes))

    def control(self) -> None:
        """Every step on the baseline, past the caches, so that a broken tool raises."""
        if not self.problem.designs["baseline"]:
            return
        baseline = own_design(self.problem, "baseline")
        [outcome] = simulate(self.seeded, [baseline], record=bool(self.library))
        self.examine(baseline, outcome.verdict)
        if self.library and outcome.verdict.passed:
            synthesis.measure(baseline, outcome.trace, self.library)

    def examine(self, design: Design, verdict: Verdict, waves: Path | None = None) -> Examined:
        if not self._searches(verdict):
            return Examined(verdict)
        if isinstance(self.problem, ImportedProblem):
            return imported.examine(self.problem, design, verdict, self.checking.seed, waves)
        assert isinstance(self.problem, Problem)
        return deep.examine(self.problem, design, verdict, self.checking.seed, waves)

    def _after_bench(self, design: Design, outcome: SimulationResult) -> Judgement:
        key, verdict = self._key(design), _marked(outcome.verdict)
        if verdict.status is not Status.ERROR:
            _verdicts.put(key, (verdict, outcome.verilator))
        examined = Examined(verdict)
        if self._searches(verdict):
            search_key = self._search_key(design, outcome.verilator)
            examined = _searches.fetch(search_key, lambda: self.examine(design, verdict))
        if settled := self._unmeasured(examined):
            return settled
        assert self.library
        if isinstance(self.problem, ImportedProblem):
            measurement = imported.measure(self.problem, design, self.library)
        else:
            measurement = measure(self.problem, design, outcome, self.library, self.checking.seed)
        _measurements.put(self._measurement_key(design, outcome.verilator), measurement)
        return _measured(examined.verdict, measurement)

    def _searches(self, verdict: Verdict) -> bool:
        asked = self.checking.depth is Depth.DEEP
        return verdict.passed and asked and isinstance(self.problem, Problem | ImportedProblem)

    def _unmeasured(self, examined: Examined) -> Judgement | None:
        """The judgement, if it needs no synthesis."""
        if not (self.library and examined.verdict.passed):
            return Judgement(examined.verdict)
        if examined.netlist_fault:
            reason = f"Not measured: {examined.netlist_fault}."
            return Judgement(examined.verdict, Measurement(reason=reason))
        return None

    def _key(self, design: Design) -> tuple[str, ...]:
        return (self.seeded.bench_key, design.key, icarus.version())

    def _measurement_key(self, design: Design, used_verilator: str) -> object:
        assert self.library
        baseline = self.problem.designs["baseline"]  # which sets the clock
        return self._key(design), used_verilator, self.library.key, baseline

    def _search_key(self, design: Design, used_verilator: str) -> object:
        model = self.problem.model_key if isinstance(self.problem, Problem) else ""
        return self._key(design), used_verilator, model, self.checking.seed


def _measured(verdict: Verdict, measurement: Measurement) -> Judgement:
    """An author's own tests give no interval, but the recording of their workload does."""
    if verdict.interval is None and measurement.area is not None:
        verdict = replace(verdict, interval=measurement.interval)
    return Judgement(verdict, measurement)


def _marked(verdict: Verdict) -> Verdict:
    """The bench's verdict, with what a pass rests on so far."""
    if not verdict.passed or verdict.evidence:  # an erratum may have overruled the testbench
        return verdict
    return replace(verdict, passed_bench=True, evidence=Evidence.BENCH)


def _require_judged(problem: BaseProblem, verdict: Verdict) -> None:
    if verdict.status is Status.ERROR:
        raise HarnessError(f"{problem.id}: {verdict.message}")


def broken(problem: BaseProblem) -> str:
    """Why an imported problem is broken, or nothing."""
    if (found := problem.fault()) or not (problem.imported and isinstance(problem, Problem)):
        return found
    for name, source in problem.designs.items():
        checked = verilog.check_reply(source, problem.interface(problem.task()))
        [verdict] = [checked] if isinstance(checked, Verdict) else verdicts(problem, [checked])
        if not verdict.passed:
            return (
                f"its {'baseline' if name == 'baseline' else 'reference'} fails: {verdict.message}"
            )
    return ""


def fault(problem: BaseProblem) -> str:
    """Why an imported problem is broken, or nothing. Any other can be fixed, so it raises."""
    if problem.imported:
        return broken(problem)
    [verdict] = verdicts(problem, [own_design(problem, "baseline")], BENCH_ONLY)
    if not verdict.passed:
        raise HarnessError(f"{problem.id}: baseline.sv fails its own bench: {verdict.message}")
    return ""


def references(problem: BaseProblem, library: Library) -> Mapping[str, Measurement]:
    """The measurements of a problem's own designs, by name."""
    if shipped := problem.shipped_figures(library):
        return shipped
    names = list(problem.designs)
    if problem.imported and broken(problem):  # it is scored only on request, with what is left
        names = ["baseline"] * isinstance(problem, Problem)
    designs = {name: own_design(problem, name) for name in names}
    with _measurements.lock((problem.bench_key, library.key)):
        judged = judge(problem, list(designs.values()), library, checking=BENCH_ONLY)
    measured = {}
    for name, design in designs.items():
        verdict, measurement = judged[design].verdict, judged[design].measurement
        _require_judged(problem, verdict)
        if measurement is None:
            raise HarnessError(f"{problem.id}: {name}.sv fails its own bench: {verdict.message}")
        if any(measurement[metric] is None for metric in Metric) and problem.needs_figures:
            raise HarnessError(f"{problem.id}: {name}.sv can't be measured: {measurement.reason}")
        measured[name] = measurement
    return measured
