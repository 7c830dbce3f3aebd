"""What each problem of a run scores, before any mean is taken."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pytest_hwgen import scores
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.reports.view import Threshold, View
from pytest_hwgen.scores import Scale, intervals
from pytest_hwgen.scores.intervals import ByProblem
from pytest_hwgen.store.records import ItemResult, Plan, Run, Sample

POOLED = "all"
"""The group of scores in which each problem has its mean over the tasks."""
CREATIVITY = "creativity"
CREATIVE_TASKS = {
    "fluency": Task.GENERATE,
    "flexibility": Task.REWRITE,
    "originality": Task.GENERATE,
    "elaboration": Task.ELABORATE,
}

_DEFAULT_THRESHOLD = Threshold()
_UNJUDGED = "not judged in full"
_UNSOLVED = "with no correct sample"
_NO_BASELINE = "with no measured baseline"
_NO_GRAPH = "whose correct samples have no graph"

ProblemValue = float | str
"""A problem's value, or why it has none, in words that follow "3 problems"."""


@dataclass(frozen=True)
class Series:
    """One score, problem by problem. `overall` has four parts, and other scores have one."""

    parts: tuple[ByProblem, ...] = ()
    left_out: dict[str, int] = field(default_factory=dict)
    reason: str = ""
    """Why there are no parts."""
    families: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    problems: int = 0
    """The number of problems in the mean."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """The number of problems left out of the mean, by cause."""
    reason: str = ""
    """Why there is no value."""


def summarise(values: Series) -> Score:
    if not values.parts:
        return Score(left_out=values.left_out, reason=values.reason)
    found = intervals.estimate(values.parts, values.families)
    problems = len(set().union(*values.parts))
    return Score(found.value, found.low, found.high, problems, values.left_out)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tasks_of(plan: Plan) -> list[Task]:
    planned = {item.task for item in plan.items}
    return [task for task in Task if task in planned]


def kinds_of(efficiency: bool) -> list[str]:
    """The scores that a task has at each k, with or without those of efficiency."""
    return ["pass", "eff", "gain", "bench-pass"] if efficiency else ["pass", "bench-pass"]


def score_names(plan: Plan, view: View) -> dict[str, list[str]]:
    """The keys of a report's `scores`. pass@k is always there, as every other score needs it."""
    names: dict[str, list[str]] = {}
    for task in tasks_of(plan):
        kinds = kinds_of(task.metric is not None and ScoreKind.EFF in plan.scores)
        names[task.value] = [f"{kind}@{k}" for kind in kinds for k in view.ks]
    if ScoreKind.CREATIVITY in plan.scores:
        names[CREATIVITY] = [*CREATIVE_TASKS, "overall"]
    return names


def why_impossible(plan: Plan, group: str, name: str) -> str:
    """Why this plan can't give the score, whatever the model answers. Empty if it can."""
    if group == CREATIVITY:
        needed = dict.fromkeys(CREATIVE_TASKS[part] for part in _creative_parts(name))
        planned = tasks_of(plan)
        lacking = [task for task in needed if task not in planned]
        return f"the run has no {' or '.join(lacking)} task" if lacking else ""
    k = int(name.partition("@")[2])
    sizes = [item.samples for item in plan.items if item.task == group]
    # A mean over only the problems with enough samples could put pass@10 below pass@1.
    short = [size for size in sizes if size < k]
    if not short:
        return ""
    if len(short) < len(sizes) or len(set(short)) > 1:
        return f"k is {k}, and there are fewer samples for {count(len(short), 'problem')}"
    return f"k is {k}, and each problem has {count(short[0], 'sample')}"


def scored(run: Run, task: Task | None = None) -> list[ItemResult]:
    """The results that scores are taken from."""
    return [
        result
        for result in run.results
        if task in (None, result.item.task)
        and not result.error
        and (run.plan.keep_broken or not result.broken)
    ]


def judged(result: ItemResult) -> list[Sample]:
    """The samples that count towards n. An `error` is neither right nor wrong."""
    return [sample for sample in result.samples if sample.status is not Status.ERROR]


def correct(result: ItemResult) -> list[Sample]:
    return [sample for sample in result.samples if sample.status is Status.PASS]


def scale(result: ItemResult, threshold: Threshold = _DEFAULT_THRESHOLD) -> Scale | str:
    """The item's scale, or why it has none."""
    found = _default_scale(result)
    if isinstance(found, str):
        return found
    if result.item.gain_only:
        return "with no reference"
    if threshold.factor is not None:
        return replace(found, threshold=threshold.factor * found.reference)
    if found.baseline is None:
        return _NO_BASELINE
    if found.baseline <= found.reference:
        return "with no gain to be had"
    return replace(found, threshold=found.baseline)


def of_score(run: Run, group: str, name: str, threshold: Threshold) -> Series:
    if reason := why_impossible(run.plan, group, name):
        return Series(reason=reason)
    if group != CREATIVITY:
        kind, _, k = name.partition("@")
        rules: dict[str, Callable[[int, ItemResult], ProblemValue]] = {
            "pass": _pass,
            "bench-pass": _bench_pass,
            "eff": partial(_eff, threshold),
            "gain": _gain,
        }
        return _collect(run, Task(group), partial(rules[kind], int(k)))
    parts = {
        part: _collect(run, CREATIVE_TASKS[part], partial(_creative, part))
        for part in _creative_parts(name)
    }
    if name in parts:
        return parts[name]
    if lacking := [part for part, series in parts.items() if series.reason]:
        return Series(reason=f"there is no score for {' or '.join(lacking)}")
    return Series(tuple(series.parts[0] for series in parts.values()), families=run.plan.families)


def by_name(run: Run, view: View) -> dict[str, Series]:
    """Each score that the run has, named as in `generate.pass@1`. The pooled ones come first."""
    found = {
        (group, name): values
        for group, names in score_names(run.plan, view).items()
        for name in names
        if (values := of_score(run, group, name, view.threshold)).parts
    }
    pooled = {}
    # A small loss under every task shows in their mean long before it does in any one.
    for name in dict.fromkeys(name for group, name in found if group != CREATIVITY):
        tasks = [values.parts[0] for (_, other), values in found.items() if other == name]
        if len(tasks) > 1:
            by_problem = defaultdict(list)
            for problem, value in (entry for task in tasks for entry in task.items()):
                by_problem[problem].append(value)
            means = {problem: math.fsum(own) / len(own) for problem, own in by_problem.items()}
            pooled[POOLED, name] = Series((means,), families=run.plan.families)
    return {f"{group}.{name}": values for (group, name), values in (pooled | found).items()}


def of_baseline(run: Run, task: Task, threshold: Threshold) -> Series:
    """What handing back the untouched baseline would score, at any k, on the same problems."""

    def rule(result: ItemResult) -> ProblemValue:
        ends = scale(result, threshold)
        if isinstance(ends, str):
            return ends
        return scores.efficiency(ends.baseline, ends.reference, ends.threshold)

    return _collect(run, task, rule)


def of_reference_gain(run: Run, task: Task) -> Series:
    """What the best reference saves over the baseline, on the problems of gain@k."""

    def rule(result: ItemResult) -> ProblemValue:
        ends = scale(result) if result.item.gain_only else gain_scale(result)
        return ends if isinstance(ends, str) else scores.gain(ends.reference, ends.baseline)

    return _collect(run, task, rule)


def _creative_parts(name: str) -> Iterable[str]:
    return CREATIVE_TASKS if name == "overall" else [name]


def _collect(run: Run, task: Task, rule: Callable[[ItemResult], ProblemValue]) -> Series:
    outcomes: dict[str, ProblemValue] = {
        item.task_id: _UNJUDGED for item in run.plan.own_items if item.task is task
    }
    for result in run.results:
        if result.item.task is task and result.broken and not run.plan.keep_broken:
            outcomes[result.item.task_id] = "found to be broken"
    for result in scored(run, task):
        if judged(result):
            outcomes[result.item.task_id] = rule(result)
    values = {name: value for name, value in outcomes.items() if not isinstance(value, str)}
    left_out = dict(sorted(Counter(v for v in outcomes.values() if isinstance(v, str)).items()))
    if values:
        return Series((values,), left_out, families=run.plan.families)
    if not left_out:
        return Series(reason=f"this shard has no {task} item")
    return Series((), left_out, f"there is nothing to average: {describe(left_out)}")


def describe(left_out: dict[str, int]) -> str:
    return ", ".join(f"{count(number, 'problem')} {why}" for why, number in left_out.items())


def _pass(k: int, result: ItemResult) -> ProblemValue:
    samples = len(judged(result))
    return scores.pass_at_k(samples, len(correct(result)), k) if k <= samples else _UNJUDGED


def _bench_pass(k: int, result: ItemResult) -> ProblemValue:
    samples = judged(result)
    passes = sum(sample.passed_bench for sample in samples)
    return scores.pass_at_k(len(samples), passes, k) if k <= len(samples) else _UNJUDGED


def _eff(threshold: Threshold, k: int, result: ItemResult) -> ProblemValue:
    ends = scale(result, threshold)
    return ends if isinstance(ends, str) else _best_of(k, result, ends.e)


def _gain(k: int, result: ItemResult) -> ProblemValue:
    ends = gain_scale(result)
    return ends if isinstance(ends, str) else _best_of(k, result, ends.gain)


def _default_scale(result: ItemResult) -> Scale | str:
    metric = result.item.task.metric
    return (metric and Scale.of(result.references, metric)) or "with no measured reference"


def gain_scale(result: ItemResult) -> Scale | str:
    ends = _default_scale(result)
    return _NO_BASELINE if isinstance(ends, Scale) and ends.baseline is None else ends


def _best_of(k: int, result: ItemResult, score: Callable[[Measurement], float]) -> ProblemValue:
    values = [score(sample.measurement) for sample in judged(result)]
    return scores.eff_at_k(values, k) if k <= len(values) else _UNJUDGED


def _creative(name: str, result: ItemResult) -> ProblemValue:
    # These scores depend on the number of samples, so a partly judged problem is not comparable.
    if not result.complete:
        return _UNJUDGED
    passes = correct(result)
    if name == "elaboration":
        return _elaboration(passes)
    if not passes:
        return _UNSOLVED
    if name == "fluency":
        hashes = [sample.design_hash for sample in passes if sample.design_hash]
        return scores.fluency(hashes, len(result.samples)) if hashes else _NO_GRAPH
    similarities = [sample.similarity for sample in passes if sample.similarity is not None]
    formula = scores.flexibility if name == "flexibility" else scores.originality
    return formula(similarities) if similarities else _NO_GRAPH


def _elaboration(passes: Sequence[Sample]) -> ProblemValue:
    known = [sample.uses_given for sample in passes if sample.uses_given is not None]
    return _NO_GRAPH if passes and not known else scores.elaboration(known)
