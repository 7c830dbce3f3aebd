"""Whether runs differ by more than noise. Each run is compared with the first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pytest_hwgen.core.answers import total_usage
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.reports import breakdown, series, usage
from pytest_hwgen.reports.breakdown import Breakdown
from pytest_hwgen.reports.report import copies, notice
from pytest_hwgen.reports.series import CREATIVITY, Score, Series, count, summarise
from pytest_hwgen.reports.view import View
from pytest_hwgen.scores import intervals
from pytest_hwgen.store.plans import contrast, some
from pytest_hwgen.store.records import FORMAT, ItemResult, Run, Sample

# The settings that say which model it is. They are meant to differ.
_NAMING = re.compile(r"kind|name|model|provider|files|command|content|base_url|\w+_hash")


@dataclass(frozen=True)
class Standing:
    run: str
    model: str
    complete: bool
    scores: Mapping[str, Score]
    """Each is over the problems for which all the runs have it."""
    breakdown: Breakdown
    samples: int
    """In the shared items, which `tokens` and `cost` also cover."""
    tokens: Mapping[str, int]
    cost: usage.Cost | None


@dataclass(frozen=True)
class Difference:
    score: str
    problems: int
    before: float
    after: float
    value: float
    low: float
    high: float
    verdict: Literal["better", "worse", "noise"]


@dataclass(frozen=True)
class Change:
    """An item that only one of two runs solved."""

    task_id: str
    task: Task
    correct: int
    samples: int


@dataclass(frozen=True)
class Pair:
    run: str
    against: str
    caveats: Sequence[str]
    differences: Sequence[Difference]
    won: Sequence[Change]
    lost: Sequence[Change]


@dataclass(frozen=True)
class Comparison:
    format: int
    threshold: str
    notices: Sequence[str]
    problems: int
    """How many all the runs share."""
    leaderboard: Sequence[Standing]
    pairs: Sequence[Pair]


def compare(runs: Mapping[str, Run], view: View, only: Sequence[str] = ()) -> Comparison:
    """`runs` are by name. `only` keeps some scores, as in `generate.pass@1`."""
    first, *others = runs
    for name, run in runs.items():
        if not any(map(series.judged, series.scored(run))):
            raise InputError(f"{name} has no judged sample. Finish that run, or leave it out.")
    notices = list(dict.fromkeys(_notices(runs)))
    if len({run.plan.depth for run in runs.values()}) > 1:
        runs = _at_bench_depth(runs)
    shared = _shared(list(runs.values()))
    if not shared[0].results:
        raise InputError(
            f"{some(list(runs))} have no judged problem in common, under one task and unchanged. "
            "Compare runs of the same suite."
        )
    tables = _score_tables(shared, view, only)
    standings = [
        Standing(
            name,
            run.plan.model,
            run.complete,
            {score: summarise(values) for score, values in table.items()},
            breakdown.of(shared[0].plan, table),
            len(samples),
            usage.tokens(samples),
            usage.cost(samples),
        )
        for (name, run), table, samples in zip(
            runs.items(), tables, (run.samples for run in shared), strict=True
        )
    ]
    standings.sort(key=lambda standing: [-(s.value or 0) for s in standing.scores.values()])
    return Comparison(
        format=FORMAT,
        threshold=str(view.threshold),
        notices=notices,
        problems=len({item.task_id for item in shared[0].plan.items}),
        leaderboard=standings,
        pairs=[
            _compare_pair(
                {first: runs[first], name: runs[name]}, view, only, intervals.RISK / len(others)
            )
            for name in others
        ],
    )


def _at_bench_depth(runs: Mapping[str, Run]) -> dict[str, Run]:
    """The runs as the testbench alone judged them, so that a searched run does not seem worse.

    An answer that the search caught has no figures and no graph, so its item can be compared
    only on correctness.
    """
    caught = {
        result.item.name
        for run in runs.values()
        for result in run.results
        if any(sample.caught_by_search for sample in result.samples)
    }

    def verdicts_only(result: ItemResult) -> ItemResult:
        if result.item.name not in caught:
            return result
        samples = (
            Sample(
                s.task_id,
                s.task,
                s.index,
                "",
                Status.PASS if s.caught_by_search else s.status,
                **total_usage([s]),
            )
            for s in result.samples
        )
        return replace(result, samples=tuple(samples), references={})

    return {
        name: replace(run, results=tuple(map(verdicts_only, run.results)))
        for name, run in runs.items()
    }


def _compare_pair(runs: Mapping[str, Run], view: View, only: Sequence[str], risk: float) -> Pair:
    """The second run against the first. `risk` is the chance of any false alarm."""
    against, name = runs
    before, after = shared = _shared(list(runs.values()))
    old, new = _score_tables(shared, view, only)
    paired = {score: (old[score].parts, new[score].parts) for score in old if old[score].parts}
    gaps = [
        [{problem: b[problem] - a[problem] for problem in a} for a, b in zip(*both, strict=True)]
        for both in paired.values()
    ]
    estimates = intervals.joint_differences(gaps, risk, before.plan.families) if gaps else []
    differences = [
        Difference(
            score,
            len(set().union(*earlier)),
            intervals.mean(earlier),
            intervals.mean(later),
            gap.value,
            gap.low,
            gap.high,
            "better" if gap.low > 0 else "worse" if gap.high < 0 else "noise",
        )
        for (score, (earlier, later)), gap in zip(paired.items(), estimates, strict=True)
    ]
    caveats = list(_caveats(runs[name], runs[against], shared))
    won, lost = _solved_only_by(after, before), _solved_only_by(before, after)
    return Pair(name, against, caveats, differences, won, lost)


def _shared(runs: Sequence[Run]) -> list[Run]:
    """Each run reduced to the items that all of them scored, in one order."""
    usable = [
        {(r.item.name, r.item.version): r for r in series.scored(run) if series.judged(r)}
        for run in runs
    ]
    keys = sorted(set(usable[0]).intersection(*usable))
    kept = [tuple(results[key] for key in keys) for results in usable]
    return [
        Run(replace(run.plan, items=tuple(r.item for r in results), shard=None), results)
        for run, results in zip(runs, kept, strict=True)
    ]


def _score_tables(
    shared: Sequence[Run], view: View, only: Sequence[str]
) -> list[dict[str, Series]]:
    """For each run, the scores that all of them have."""
    tables = [series.by_name(run, view) for run in shared]
    names = [name for name in tables[0] if all(name in table for table in tables)]
    if not _same_sizes(shared):
        names = [name for name in names if not name.startswith(CREATIVITY)]
    if unknown := [name for name in only if name not in names]:
        raise InputError(
            f"These runs don't all have the score {unknown[0]!r}. Choose from {', '.join(names)}."
        )
    if not names:
        raise InputError("These runs have no score in common. Give a k that all of them reach.")
    if not any(s.caught_by_search for run in shared for s in run.samples):
        names = [name for name in names if ".bench-pass@" not in name]  # they repeat pass@k
    return [
        {name: _common(table[name], [other[name] for other in tables]) for name in only or names}
        for table in tables
    ]


def _common(own: Series, everyones: Sequence[Series]) -> Series:
    """The score on just the problems for which every run has a value."""
    parts = tuple(
        {name: v for name, v in part.items() if all(name in s.parts[n] for s in everyones)}
        for n, part in enumerate(own.parts)
    )
    if not all(parts):
        return Series(reason="no problem has it in every run")
    return Series(parts, families=own.families)


def _same_sizes(shared: Sequence[Run]) -> bool:
    return len({tuple(item.samples for item in run.plan.items) for run in shared}) == 1


def _solved_only_by(winner: Run, loser: Run) -> list[Change]:
    def change(result: ItemResult) -> Change:
        item = result.item
        return Change(
            item.task_id, item.task, len(series.correct(result)), len(series.judged(result))
        )

    changes = [
        change(won)
        for won, lost in zip(winner.results, loser.results, strict=True)
        if series.correct(won) and lost.complete and not series.correct(lost)
    ]
    return sorted(changes, key=lambda change: -change.correct / change.samples)


def _notices(runs: Mapping[str, Run]) -> Iterator[str]:
    if len({run.plan.depth for run in runs.values()}) > 1:
        depths = ", ".join(f"{run.plan.depth} for {name}" for name, run in runs.items())
        yield (
            f"The depths differ: {depths}. So all are compared by the testbench alone, and an item "
            "in which the search caught an answer is left out of efficiency and creativity."
        )
    for name, run in runs.items():
        if text := notice(run.plan):
            yield text
        if run.plan.part:
            yield f"{name} is a run on {run.plan.part}."
        if run.refused:
            yield f"The server of {name} refused {', '.join(run.refused)}, and used its defaults."
        if len(versions := usage.served_by(run.samples)) > 1:
            yield f"The served version of {name} changed: {usage.versions_text(versions)}."
        if copied := list(copies(run.samples)):
            yield f"{name} copied a reference it was not shown: {count(len(copied), 'sample')}."
        if not run.complete:
            yield f"{name} is incomplete. Only what it judged is compared."
        if run.plan.shard and run.plan.shard[1] > 1:
            yield "{} is only shard {} of {}.".format(name, *run.plan.shard)


def _caveats(one: Run, other: Run, shared: Sequence[Run]) -> Iterator[str]:
    """What besides the model differs, worded as `one` against `other`."""
    plans = one.plan, other.plan
    if one.plan.suite != other.plan.suite:
        yield f"The suites differ: {one.plan.suite} against {other.plan.suite}."
    if one.plan.stimulus_seed != other.plan.stimulus_seed:
        yield "The stimulus seeds differ: {} against {}.".format(*(p.stimulus_seed for p in plans))
    # A tool that only one of the runs needed did no part of what is compared.
    tools = [
        {name: p.tools[name] for name in one.plan.tools if name in other.plan.tools} for p in plans
    ]
    if found := list(contrast(*tools)):
        yield f"The tools differ: {'; '.join(found)}."
    settings = [
        {k: v for k, v in {"turns": 1, **r.settings}.items() if not _NAMING.fullmatch(k)}
        for r in (one, other)
    ]
    if found := list(contrast(*settings)):
        yield f"The settings differ: {'; '.join(found)}."
    versions = {item.task_id: item.version for item in one.plan.items}
    changed = {
        i.task_id for i in other.plan.items if versions.get(i.task_id, i.version) != i.version
    }
    if changed:
        yield f"Changed between the runs, and so left out: {some(sorted(changed))}."
    items = zip(*(run.plan.items for run in shared), strict=True)
    if reworded := [a.name for a, b in items if a.prompt != b.prompt]:
        yield f"The prompts differ for {some(reworded)}."
    if not _same_sizes(shared):
        yield (
            "The numbers of samples differ. Creativity, which moves with them, is not compared, "
            "and the run with more is likelier to solve a problem at least once."
        )
    sizes = [len(series.scored(run)) for run in (one, other)]
    if max(sizes) > len(shared[0].results):
        yield (
            f"The runs scored {sizes[0]:,} and {count(sizes[1], 'item')}. Only the "
            f"{len(shared[0].results):,} that they share are compared."
        )
