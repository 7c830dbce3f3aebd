"""A report's scores as CSV."""

import csv
import io
import json

from pytest_hwgen.core.verdict import Evidence
from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import one_line
from pytest_hwgen.reports.report import Report, Score, Stage
from pytest_hwgen.reports.series import count

_HEADER = (
    "model,suite,task,score,value,low,high,problems,reason,note,name,"
    "depth,stimulus_seed,proved,searched,bench_only,caught_by_search,over_reference,"
    "turns,feedback,prompt_tokens,completion_tokens,reasoning_tokens,cached_tokens,cost,served_by,"
    "settings"
)
_TOKENS = ("prompt", "completion", "reasoning", "cached")


def render(report: Report) -> str:
    output = io.StringIO()
    # With all text quoted, a spreadsheet that splits at semicolons starts no cell in a name.
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_HEADER.split(","))
    note = _text(" ".join(warning.text for warning in summary.warnings(report, limit=0)))
    model = [_text(", ".join(report.served_by)), json.dumps(report.settings)]
    for group, scores in report.scores.items():
        rows = dict(scores)
        if group in report.baseline:
            rows["baseline eff"] = report.baseline[group]
            rows["reference gain"] = report.reference_gain[group]
        facts = [_text(report.name), report.depth, report.stimulus_seed, *_of_task(report, group)]
        staged: list[tuple[str, Score, Report | Stage]] = [(*row, report) for row in rows.items()]
        for stage in report.by_turn:
            after = f"after {count(stage.turns, 'turn')}"
            staged += [(f"{name} {after}", s, stage) for name, s in stage.scores[group].items()]
        for name, score, so_far in staged:
            figures = [score.value, score.low, score.high, score.problems]
            names = [_text(report.model), _text(report.suite), group, name]
            spent = [*map(so_far.tokens.get, _TOKENS), so_far.cost and so_far.cost.total]
            turns = [so_far.turns, report.feedback]
            writer.writerow([*names, *figures, score.reason, note, *facts, *turns, *spent, *model])
    return output.getvalue()


def _of_task(report: Report, group: str) -> list[float | None]:
    task = report.tasks.get(group)
    if task is None:
        return [None] * (len(Evidence) + 2)
    return [*(task.evidence[kind] for kind in Evidence), task.caught_by_search, task.over_reference]


def _text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even a quoted one."""
    line = one_line(text)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
