"""What report.json holds."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

import msgspec

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Depth, Evidence, Status
from pytest_hwgen.reports import breakdown, series, usage
from pytest_hwgen.reports.breakdown import Breakdown
from pytest_hwgen.reports.series import Score, summarise
from pytest_hwgen.reports.usage import Cost
from pytest_hwgen.reports.view import View, parse_threshold
from pytest_hwgen.store.records import FORMAT, ItemResult, Plan, Run, Sample

_NO_MODELS = {
    "demo": "demo is no language model: it is a seeded mix of each problem's own designs and "
    "broken edits of them.",
    "reference": "reference is no language model: it answers with each task's own reference.",
}


@dataclass(frozen=True)
class TaskSummary:
    problems: int
    statuses: Mapping[str, int]
    via_netlist: int
    synthesised: int | None
    """Correct samples with a figure for the task's metric, where efficiency is scored."""
    synthesis_rate: float | None
    median_latency_cycles: float | None
    evidence: Mapping[str, int]
    """The number of passes that rest on each kind of evidence."""
    caught_by_search: int
    """Samples that passed the testbench, and failed on an input that the search found."""
    excused_by_errata: int
    """Passes that the suite's testbench failed, for a value that its prompt does not state."""
    over_reference: float | None
    """The geometric mean of measured over best reference, where efficiency is scored."""

    @property
    def departs_from_bench(self) -> bool:
        return bool(self.caught_by_search or self.excused_by_errata)


@dataclass(frozen=True)
class Remark:
    """A note on an item, or on one of its samples if `index` is set."""

    task_id: str
    task: Task
    reason: str
    index: int | None = None


@dataclass(frozen=True)
class BetterSample:
    """A sample that is better than the best of its problem's own designs."""

    task_id: str
    task: Task
    index: int
    measured: float
    reference: float


@dataclass(frozen=True)
class Stage:
    """The run as it stood after so many turns."""

    turns: int
    scores: Mapping[str, Mapping[str, Score]]
    tokens: Mapping[str, int]
    cost: Cost | None


@dataclass(frozen=True)
class Report:
    format: int
    hwgen: str
    name: str
    model: str
    notice: str
    """A warning for `demo` and `reference`, which are not language models."""
    part: str
    """As in "1 of 156 problems", for a run on part of its suite."""
    settings: Mapping[str, Any]
    """As they were used: None for one that the server refused."""
    refused: Mapping[str, int]
    """For each setting that the server would not take, the number of answers made without it."""
    suite: str
    suite_version: str
    tools: Mapping[str, str]
    shard: tuple[int, int] | None
    keep_broken: bool
    depth: Depth
    stimulus_seed: int
    k: tuple[int, ...]
    threshold: str
    complete: bool
    problems: int
    suite_problems: int | None
    items: int
    samples: int
    tokens: Mapping[str, int]
    cost: Cost | None
    served_by: Mapping[str, int]
    """The number of replies from each version that the server named."""
    turns: int
    feedback: str | None
    """The level of feedback, if there is more than one turn."""
    scores: Mapping[str, Mapping[str, Score]]
    breakdown: Breakdown
    by_turn: Sequence[Stage]
    """One for each turn, if there is more than one."""
    turn_notes: Mapping[str, int]
    """The number of conversations that ended in each unusual way."""
    baseline: Mapping[str, Score]
    """By task: the eff@k of the untouched baseline, which is the same for every k."""
    reference_gain: Mapping[str, Score]
    """By task: the gain@k of the best references."""
    tasks: Mapping[str, TaskSummary]
    unjudged: Sequence[Remark]
    broken: Mapping[str, str]
    no_graph: Sequence[Remark]
    beat_reference: Sequence[BetterSample]
    copied: Sequence[Remark]

    @property
    def title(self) -> str:
        return f"{self.name} ({self.model})" if self.name else self.model

    @property
    def view(self) -> View:
        return View(self.k, parse_threshold(self.threshold))


def build(run: Run, view: View) -> Report:
    plan, samples = run.plan, run.samples
    tasks = series.tasks_of(plan)
    efficient = [task for task in tasks if task.metric and ScoreKind.EFF in plan.scores]
    stages = _stages(run, view)
    lowest = series.by_name(run, replace(view, ks=view.ks[:1]))
    caught = any(s.passed_bench != (s.status is Status.PASS) for s in samples)
    return Report(
        format=FORMAT,
        hwgen=metadata.version("pytest-hwgen"),
        name=plan.name,
        model=plan.model,
        notice=notice(plan),
        part=plan.part,
        settings=run.settings,
        refused=run.refused,
        suite=plan.suite,
        suite_version=digest(sorted({(item.task_id, item.version) for item in plan.items}))[:12],
        tools=plan.tools,
        shard=plan.shard,
        keep_broken=plan.keep_broken,
        depth=plan.depth,
        stimulus_seed=plan.stimulus_seed,
        k=view.ks,
        threshold=str(view.threshold),
        complete=run.complete,
        problems=len({item.task_id for item in plan.own_items}),
        suite_problems=plan.suite_problems,
        items=len(plan.own_items),
        samples=len(samples),
        tokens=stages[-1].tokens,
        cost=stages[-1].cost,
        served_by=usage.served_by(samples),
        turns=plan.turns,
        feedback=plan.settings.get("feedback"),
        scores=stages[-1].scores,
        breakdown=breakdown.of(
            plan, {n: s for n, s in lowest.items() if caught or ".bench-" not in n}
        ),
        by_turn=stages if plan.turns > 1 else [],
        turn_notes=dict(sorted(Counter(s.turn_note for s in samples if s.turn_note).items())),
        baseline={
            task.value: summarise(series.of_baseline(run, task, view.threshold))
            for task in efficient
        },
        reference_gain={t.value: summarise(series.of_reference_gain(run, t)) for t in efficient},
        tasks={task.value: _task_summary(run, task, task in efficient) for task in tasks},
        unjudged=list(_unjudged(run)),
        broken={result.item.task_id: result.broken for result in run.results if result.broken},
        no_graph=list(_without_graph(run)),
        beat_reference=[s for result in series.scored(run) for s in _better_samples(result)],
        copied=list(copies(samples)),
    )


def as_json(report: Report) -> dict[str, Any]:
    document: dict[str, Any] = msgspec.to_builtins(report)
    scores = [
        group for stage in (document, *document["by_turn"]) for group in stage["scores"].values()
    ]
    scores += [group for labels in document["breakdown"].values() for group in labels.values()]
    for group in [*scores, document["baseline"], document["reference_gain"]]:
        for score in group.values():
            for key in ("left_out", "reason"):
                if not score[key]:
                    del score[key]
    return document


def notice(plan: Plan) -> str:
    return _NO_MODELS.get(plan.model.partition(":")[0].strip(), "")


def copies(samples: Sequence[Sample]) -> Iterator[Remark]:
    """Each sample that repeated, in any turn, a design that the model was not shown."""
    for sample in samples:
        if copy := next((turn for turn in (sample, *sample.earlier) if turn.copied), None):
            when = "" if copy is sample else f", in turn {copy.turns} but not in its answer"
            yield Remark(
                sample.task_id, sample.task, f"the {copy.copied} design{when}", sample.index
            )


def _stages(run: Run, view: View) -> list[Stage]:
    used = max((sample.turns for sample in run.samples), default=1)
    stages = []
    for turns in range(1, used + 1):
        then = run.after(turns) if turns < used else run
        scores = {
            group: {n: summarise(series.of_score(then, group, n, view.threshold)) for n in names}
            for group, names in series.score_names(run.plan, view).items()
        }
        stages.append(Stage(turns, scores, usage.tokens(then.samples), usage.cost(then.samples)))
    return stages + [replace(stages[-1], turns=n) for n in range(used + 1, run.plan.turns + 1)]


def _task_summary(run: Run, task: Task, efficient: bool) -> TaskSummary:
    results = series.scored(run, task)
    samples = [sample for result in results for sample in result.samples]
    passes = [sample for sample in samples if sample.status is Status.PASS]
    statuses = Counter(sample.status for sample in samples)
    latencies = [sample.latency for sample in passes if sample.latency is not None]
    evidence = Counter(sample.evidence for sample in passes)
    synthesised = None
    if efficient and task.metric:
        synthesised = sum(getattr(sample, task.metric) is not None for sample in passes)
    return TaskSummary(
        problems=len(results),
        statuses={status.value: statuses[status] for status in Status if statuses[status]},
        via_netlist=sum(sample.via_netlist for sample in samples),
        synthesised=synthesised,
        synthesis_rate=synthesised / len(passes) if passes and synthesised is not None else None,
        median_latency_cycles=statistics.median(latencies) if latencies else None,
        evidence={kind.value: evidence[kind] for kind in Evidence},
        caught_by_search=sum(sample.caught_by_search for sample in samples),
        excused_by_errata=sum(not sample.passed_bench for sample in passes),
        over_reference=_over_reference(results),
    )


def _over_reference(results: Sequence[ItemResult]) -> float | None:
    """Each problem weighs the same. A value of 0, as for bare wires, has no ratio."""
    ratios = (
        [value / best for _, value, best in _against_reference(result) if value and best]
        for result in results
    )
    means = [statistics.geometric_mean(own) for own in ratios if own]
    return statistics.geometric_mean(means) if means else None


def _unjudged(run: Run) -> Iterator[Remark]:
    for result in run.planned:
        if not result.complete:
            errors = (sample.message for sample in result.samples if sample.status is Status.ERROR)
            yield Remark(result.item.task_id, result.item.task, result.error or next(errors))


def _without_graph(run: Run) -> Iterator[Remark]:
    if ScoreKind.CREATIVITY not in run.plan.scores:
        return
    needs = {
        Task.GENERATE: ("design_hash", "similarity"),
        Task.REWRITE: ("similarity",),
        Task.ELABORATE: ("uses_given",),
    }
    for result in series.scored(run):
        for sample in series.correct(result):
            if any(getattr(sample, name) is None for name in needs.get(sample.task, ())):
                yield Remark(sample.task_id, sample.task, sample.similarity_note, sample.index)


def _better_samples(result: ItemResult) -> Iterator[BetterSample]:
    for sample, value, best in _against_reference(result):
        if value < best:
            yield BetterSample(sample.task_id, sample.task, sample.index, value, best)


def _against_reference(result: ItemResult) -> Iterator[tuple[Sample, float, float]]:
    """Each measured correct sample, with its value and the best reference's."""
    scale = series.scale(result)
    if not isinstance(scale, str):
        for sample in result.samples:
            if (value := scale.value(sample.measurement)) is not None:
                yield sample, value, scale.reference
