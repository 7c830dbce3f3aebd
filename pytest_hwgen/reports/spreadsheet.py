"""The scores of a report or a comparison as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from pytest_hwgen.core.verdict import Evidence
from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import one_line
from pytest_hwgen.reports.breakdown import Breakdown
from pytest_hwgen.reports.comparison import Comparison
from pytest_hwgen.reports.report import Report, Stage
from pytest_hwgen.reports.series import Score, count

_HEADER = (
    "model,suite,task,score,value,low,high,problems,reason,note,name,"
    "depth,stimulus_seed,proved,searched,bench_only,caught_by_search,over_reference,"
    "turns,feedback,prompt_tokens,completion_tokens,reasoning_tokens,cached_tokens,cost,served_by,"
    "settings"
)
_COMPARISON_HEADER = "run,against,score,kind,label,value,low,high,problems,verdict,note"
_TOKENS = ("prompt", "completion", "reasoning", "cached")


def render(report: Report) -> str:
    return _table(_HEADER, _report_rows(report))


def of_comparison(comparison: Comparison) -> str:
    """A row without `against` is a run's own score. One with it is a paired difference."""
    return _table(_COMPARISON_HEADER, _comparison_rows(comparison))


def _table(header: str, rows: Iterable[list[object]]) -> str:
    output = io.StringIO()
    # With all text quoted, a spreadsheet that splits at semicolons starts no cell in a name.
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([header.split(","), *rows])
    return output.getvalue()


def _report_rows(report: Report) -> Iterator[list[object]]:
    note = _text(" ".join(warning.text for warning in summary.warnings(report, limit=0)))
    model = [_text(", ".join(report.served_by)), json.dumps(report.settings)]

    def row(group: str, name: str, score: Score, so_far: Report | Stage = report) -> list[object]:
        names = [_text(report.model), _text(report.suite), group, name]
        figures = [score.value, score.low, score.high, score.problems]
        facts = [_text(report.name), report.depth, report.stimulus_seed, *_of_task(report, group)]
        spent = [*map(so_far.tokens.get, _TOKENS), so_far.cost and so_far.cost.total]
        turns = [so_far.turns, report.feedback]
        return [*names, *figures, score.reason, note, *facts, *turns, *spent, *model]

    for group, scores in report.scores.items():
        yield from (row(group, name, score) for name, score in scores.items())
        if group in report.baseline:
            yield row(group, "baseline eff", report.baseline[group])
            yield row(group, "reference gain", report.reference_gain[group])
        for stage in report.by_turn:
            for name, score in stage.scores[group].items():
                yield row(group, f"{name} after {count(stage.turns, 'turn')}", score, stage)
    for kind, label, full_name, score in _flat(report.breakdown):
        group, _, name = full_name.partition(".")
        yield row(group, f"{name} for {kind} {one_line(label)}", score)


def _comparison_rows(comparison: Comparison) -> Iterator[list[object]]:
    for standing in comparison.leaderboard:
        whole = [("", "", name, score) for name, score in standing.scores.items()]
        for kind, label, name, s in (*whole, *_flat(standing.breakdown)):
            names = [_text(standing.run), "", name, kind, _text(label)]
            note = _text(" ".join(comparison.notices))
            yield [*names, s.value, s.low, s.high, s.problems, "", note]
    for pair in comparison.pairs:
        for d in pair.differences:
            names = [_text(pair.run), _text(pair.against), d.score, "", ""]
            note = _text(" ".join([*comparison.notices, *pair.caveats]))
            yield [*names, d.value, d.low, d.high, d.problems, d.verdict, note]


def _flat(breakdown: Breakdown) -> Iterator[tuple[str, str, str, Score]]:
    for kind, labels in breakdown.items():
        for label, scores in labels.items():
            yield from ((kind, label, name, score) for name, score in scores.items())


def _of_task(report: Report, group: str) -> list[float | None]:
    task = report.tasks.get(group)
    if task is None:
        return [None] * (len(Evidence) + 2)
    return [*(task.evidence[kind] for kind in Evidence), task.caught_by_search, task.over_reference]


def _text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even a quoted one."""
    line = one_line(text)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
