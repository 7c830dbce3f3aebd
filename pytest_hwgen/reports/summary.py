"""Turns a report into the tables and notes that every output format shows."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.verdict import Depth, Evidence, Status
from pytest_hwgen.reports.blocks import Element, Note, Table, TableCell, one_line
from pytest_hwgen.reports.report import Remark, Report
from pytest_hwgen.reports.series import CREATIVITY, POOLED, Score, count, describe
from pytest_hwgen.reports.usage import versions_text
from pytest_hwgen.store.plans import brief, some

BENCH_ALONE = "By the testbench alone"
BY_TURN = "By turn"
_DETAIL_CHARACTERS = 240
_MOST_TURNS_SHOWN = 6
_ASKING = {
    "system": "system message",
    "prompt": "prompt template",
    "reasoning_effort": "reasoning effort",
    "extra_body": "extra body",
}


def blocks(report: Report, limit: int) -> list[Element]:
    """The whole report, with at most `limit` entries in a list."""
    heading = Note(f"{report.title} on {extent(report)}")
    asked = [Note(f"Asked with {how}.")] if (how := asking(report.settings)) else []
    return [heading, *asked, *warnings(report, limit), *tables(report), *remarks(report, limit)]


def extent(report: Report) -> str:
    sizes = f"{report.part or count(report.problems, 'problem')}, {count(report.samples, 'sample')}"
    return f"{report.suite} (version {report.suite_version}): {sizes}"


def checking(depth: Depth, seed: int) -> str:
    return f"depth {depth}, stimulus seed {seed}"


def asking(settings: Mapping[str, Any]) -> str:
    """How the model was asked, where that is not the default."""
    parts = [
        f"{label} {brief(json.dumps(settings[name], ensure_ascii=False))}"
        for name, label in _ASKING.items()
        if settings.get(name) is not None
    ]
    if "turns" in settings:
        parts.insert(0, f"up to {settings['turns']} turns, feedback: {settings['feedback']}")
    return "; ".join(parts)


def outwards(low: float, high: float) -> tuple[float, float]:
    """Rounded so that the interval shown holds the value shown."""
    return math.floor(low * 100) / 100, math.ceil(high * 100) / 100


def score_cell(score: Score, tone: str = "", stated: int = 0) -> TableCell:
    """If the table states a number of problems, a score over another number says so."""
    if score.value is None or score.low is None or score.high is None:
        return TableCell("n/a", tone="quiet")
    low, high = outwards(score.low, score.high)
    return TableCell(
        f"{score.value:.3f}",
        f"{low:.2f}\N{EN DASH}{high:.2f}" + f" over {score.problems:,}" * (score.problems < stated),
        tone,
        (score.low, score.value, score.high),
    )


def warnings(report: Report, limit: int) -> Iterator[Note]:
    """The notes that go above the scores, because they change what the scores mean."""
    if report.notice:
        yield Note(report.notice, tone="warning")
    if report.refused:
        fewest, most = min(report.refused.values()), max(report.refused.values())
        yield Note(
            f"The server refused {', '.join(report.refused)}, and used its own defaults for "
            f"{'up to ' * (fewest < most)}{count(most, 'answer')}.",
            tone="warning",
        )
    if len(report.served_by) > 1:
        text = f"The served version changed during the run: {versions_text(report.served_by)}."
        yield Note(text, tone="warning")
    if report.copied:
        yield Note(
            f"Copied: {count(len(report.copied), 'sample')} repeated, token for token, a reference "
            "that the model was not shown. Such a design earns no efficiency credit.",
            _by_reason(map(_named, report.copied), limit),
            "bad",
        )
    if report.shard and report.shard[1] > 1:
        yield Note(
            "This is shard {} of {}, so its scores cover only its own items. Join the shards with "
            "`hwgen merge`.".format(*report.shard),
            tone="warning",
        )
    if not report.complete:
        yield Note(
            f"Incomplete: {len(report.unjudged):,} of {count(report.items, 'item')} could not be "
            "judged in full. The scores cover only what was judged. Run the same pytest command "
            "again to finish. For a merged run, give it that folder as --hwgen-out, and no shard.",
            _by_reason(map(_named, report.unjudged), limit),
            "bad",
        )


def tables(report: Report) -> Iterator[Table]:
    tasks = {task: report.scores[task] for task in report.tasks}
    if columns := _columns(tasks.values(), "pass", report.k):
        rows = [score_row(task, scores, columns) for task, scores in tasks.items()]
        yield Table(
            "Correctness", ["task", "problems", *columns], rows, "each score with its 95% interval"
        )
        if caught := [name for name, task in report.tasks.items() if task.departs_from_bench]:
            columns = _columns(tasks.values(), "bench-pass", report.k)
            rows = [score_row(task, tasks[task], columns) for task in caught]
            caption = "for the tasks in which the search or an erratum changed a verdict"
            yield Table(BENCH_ALONE, ["task", "problems", *columns], rows, caption)
    if columns := _columns(tasks.values(), "eff", report.k):
        rows = list(_metric_rows(report, columns, "untouched baseline", report.baseline))
        caption = f"1 at the best reference R, 0 at T = {report.threshold}"
        yield Table("Efficiency", ["task", "problems", *columns], rows, caption)
    if columns := _columns(tasks.values(), "gain", report.k):
        rows = list(_metric_rows(report, columns, "best reference", report.reference_gain))
        yield Table("Gain", ["task", "problems", *columns], rows, "the saving over the baseline")
    creative = report.scores.get(CREATIVITY, {})
    if any(score.value is not None for score in creative.values()):
        rows = [score_row(name, creative, [name]) for name in creative]
        yield Table("Creativity", ["score", "problems", "value"], rows)
    if scores_by_turn(report):
        yield _by_turn(report)
    for kind, labels in report.breakdown.items():
        names = list(dict.fromkeys(name for scores in labels.values() for name in scores))
        columns = headline(names)
        rows = [score_row(label, scores, columns) for label, scores in labels.items()]
        pooled = any(name.startswith(f"{POOLED}.") for name in columns)
        caption = f"{POOLED}.* takes each problem's mean over its tasks" * pooled
        yield Table(f"By {kind}", [kind, "problems", *columns], rows, caption)


def headline(names: Sequence[str]) -> list[str]:
    """The scores to show where there is no room for all: a pooled one stands for its tasks."""
    return [
        name
        for name in names
        if name.startswith(f"{POOLED}.")
        or (f"{POOLED}.{name.partition('.')[2]}" not in names and not name.startswith(CREATIVITY))
        or name == f"{CREATIVITY}.overall"
    ] or list(names)


def remarks(report: Report, limit: int) -> Iterator[Note]:
    yield from _samples(report)
    yield from _usage(report)
    yield from _coverage(report)
    if report.broken:
        fate = "kept in the scores, as asked" if report.keep_broken else "left out of the scores"
        yield Note(
            f"Broken, and {fate}: {count(len(report.broken), 'problem')}.",
            _by_reason(report.broken.items(), limit),
        )
    if report.no_graph:
        yield Note(
            f"Correct but without a graph, so adding nothing to creativity: "
            f"{count(len(report.no_graph), 'sample')}.",
            _by_reason(map(_named, report.no_graph), limit),
        )
    if report.beat_reference:
        lines = [
            f"{r.task_id}[{r.task}] #{r.index}: {r.measured:.5g} against {r.reference:.5g} "
            f"{Metric(r.task.partition('-')[2]).unit} (-{1 - r.measured / r.reference:.1%})"
            for r in sorted(report.beat_reference, key=lambda r: r.measured / r.reference)
        ]
        yield Note(
            f"Better than the best reference: {count(len(lines), 'sample')}.", first(lines, limit)
        )


def first(lines: Sequence[str], limit: int, where: str = "in report.json") -> list[str]:
    rest = [f"and {len(lines) - limit:,} more, {where}"] if len(lines) > limit else []
    return [*lines[:limit], *rest]


def _columns(groups: Iterable[Mapping[str, Score]], kind: str, ks: Sequence[int]) -> list[str]:
    given = {name for group in groups for name, score in group.items() if score.value is not None}
    return [name for k in ks if (name := f"{kind}@{k}") in given]


def score_row(
    label: str, scores: Mapping[str, Score], columns: Sequence[str], tone: str = ""
) -> list[TableCell]:
    """The label, the number of problems, and the scores."""
    shown = [scores.get(name, Score()) for name in columns]
    most = max(score.problems for score in shown)
    cells = [score_cell(score, tone, most) for score in shown]
    return [TableCell(label, tone=tone), TableCell(str(most), tone="quiet"), *cells]


def _metric_rows(
    report: Report, columns: Sequence[str], label: str, anchors: Mapping[str, Score]
) -> Iterator[list[TableCell]]:
    """The tasks of each metric, followed by the score of a design to compare them with."""
    for metric in Metric:
        tasks = [task for task in anchors if Task(task).metric is metric]
        for task in tasks:
            yield score_row(task, report.scores[task], columns)
            if task == tasks[-1] or anchors[task] != anchors[tasks[-1]]:
                yield score_row(label, dict.fromkeys(columns, anchors[task]), columns, "quiet")


def scores_by_turn(report: Report) -> list[tuple[str, str]]:
    """The group and name of each score that is shown against turns: those at the lowest k."""
    wanted = [f"{kind}@{report.k[0]}" for kind in ("pass", "eff", "gain")]
    return [
        (group, name)
        for group, scores in report.scores.items()
        for name in (scores if group == CREATIVITY else wanted)
        if name in scores and any(s.scores[group][name].value is not None for s in report.by_turn)
    ]


def _by_turn(report: Report) -> Table:
    stages = list(report.by_turn)
    if len(stages) > _MOST_TURNS_SHOWN:
        stages = [s for s in stages if s.turns.bit_count() == 1 or s is stages[-1]]
    rows = [
        [TableCell(f"{group}.{name}"), *(score_cell(s.scores[group][name]) for s in stages)]
        for group, name in scores_by_turn(report)
    ]
    if tokens := [s.tokens.get("completion", 0) for s in stages if "completion" in report.tokens]:
        rows.append(
            [TableCell(t, tone="quiet") for t in ("completion tokens", *map("{:,}".format, tokens))]
        )
    header = ["score", *(count(stage.turns, "turn") for stage in stages)]
    return Table(BY_TURN, header, rows, f"had the run stopped there; feedback: {report.feedback}")


def _usage(report: Report) -> Iterator[Note]:
    facts = {
        "Tokens": ", ".join(f"{number:,} {kind}" for kind, number in report.tokens.items()),
        "Cost": report.cost.text(report.samples) if report.cost else "",
        "Served by": next(iter(report.served_by)) if len(report.served_by) == 1 else "",
    }
    if text := " ".join(f"{name}: {fact}." for name, fact in facts.items() if fact):
        yield Note(text)
    for note, samples in report.turn_notes.items():
        yield Note(f"{note.removesuffix('.')}: {count(samples, 'sample')}.")


def _evidence(report: Report) -> Note:
    tasks = report.tasks.values()
    proved, searched, bench = (sum(task.evidence[kind] for task in tasks) for kind in Evidence)
    text = (
        f"Passes at {checking(report.depth, report.stimulus_seed)}: {proved:,} proved, "
        f"{searched:,} searched, {bench:,} bench only."
    )
    if report.depth is Depth.DEEP:
        caught = sum(task.caught_by_search for task in tasks)
        text += f" Caught only by the search: {count(caught, 'answer')}."
    if excused := sum(task.excused_by_errata for task in tasks):
        text += f" Passed only by an erratum: {count(excused, 'answer')}."
    return Note(text)


def _samples(report: Report) -> Iterator[Note]:
    tasks = report.tasks.values()
    statuses: Counter[str] = sum((Counter(task.statuses) for task in tasks), Counter())
    errors = statuses.pop(Status.ERROR, 0)
    total, passes = statuses.total(), statuses.pop(Status.PASS, 0)
    if not total:
        return
    text = f"Correct: {passes:,} of {count(total, 'sample')}."
    if statuses:
        failures = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
        text += f" Failed: {failures}."
    if errors:
        text += f" Not judged, and not counted against the model: {errors:,}."
    yield Note(text)
    yield _evidence(report)
    measured = [task for task in tasks if task.synthesis_rate is not None]
    if measured:
        done = sum(task.synthesised or 0 for task in measured)
        tried = sum(task.statuses[Status.PASS] for task in measured)
        yield Note(
            f"Synthesis rate: {done:,} of {count(tried, 'correct sample')} ({done / tried:.1%})."
            + (" The rest keep their pass, and get e = 0." if done < tried else "")
        )
    if ratios := [
        f"{name} {task.over_reference:.2f}"
        for name, task in report.tasks.items()
        if task.over_reference is not None
    ]:
        yield Note(f"Measured over best reference (geometric mean): {', '.join(ratios)}.")
    if via_netlist := sum(task.via_netlist for task in tasks):
        yield Note(
            "Judged through Yosys's netlist, as Icarus could not run the source: "
            f"{count(via_netlist, 'sample')}."
        )


def _coverage(report: Report) -> Iterator[Note]:
    """Why a score is missing or covers fewer problems, said once for each cause."""
    causes: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for group, scores in report.scores.items():
        for name, score in scores.items():
            if name.startswith("bench-"):  # it covers the same problems as pass@k
                continue
            # Broken and unjudged problems have notes of their own.
            own = {why: n for why, n in score.left_out.items() if why.startswith(("with", "whose"))}
            if score.reason:
                causes["No {}: {}.", score.reason][name].append(group)
            elif own:
                causes["Left out of {}: {}.", describe(own)][name].append(group)
    for (sentence, cause), groups_by_name in causes.items():
        names_by_groups = defaultdict(list)
        for name, groups in groups_by_name.items():
            everywhere = groups == [
                group for group in report.scores if name in report.scores[group]
            ]
            names_by_groups["" if everywhere else f" of {', '.join(groups)}"].append(name)
        subject = "; ".join(", ".join(names) + of for of, names in names_by_groups.items())
        yield Note(sentence.format(subject, cause), tone="quiet")


def _named(remark: Remark) -> tuple[str, str]:
    sample = "" if remark.index is None else f" #{remark.index}"
    return f"{remark.task_id}[{remark.task}]{sample}", remark.reason


def _by_reason(entries: Iterable[tuple[str, str]], limit: int) -> list[str]:
    names = defaultdict(list)
    for name, reason in entries:
        text = one_line(reason)
        names[text[:_DETAIL_CHARACTERS] + "..." * (len(text) > _DETAIL_CHARACTERS)].append(name)
    return first([f"{some(group)}: {reason}" for reason, group in names.items()], limit)
