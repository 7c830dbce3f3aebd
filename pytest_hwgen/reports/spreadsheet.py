"""A report's scores as CSV."""

import csv
import io

from pytest_hwgen.core.verdict import Evidence
from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import one_line
from pytest_hwgen.reports.report import Report

_HEADER = (
    "model,suite,task,score,value,low,high,problems,reason,note,name,"
    "depth,stimulus_seed,proved,searched,bench_only,caught_by_search,over_reference"
)


def render(report: Report) -> str:
    output = io.StringIO()
    # With all text quoted, a spreadsheet that splits at semicolons starts no cell in a name.
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_HEADER.split(","))
    note = " ".join(warning.text for warning in summary.warnings(report, limit=0))
    for group, scores in report.scores.items():
        rows = dict(scores)
        if group in report.baseline:
            rows["baseline eff"] = report.baseline[group]
            rows["reference gain"] = report.reference_gain[group]
        facts = [_text(report.name), report.depth, report.stimulus_seed, *_of_task(report, group)]
        for name, score in rows.items():
            figures = [score.value, score.low, score.high, score.problems]
            names = [_text(report.model), _text(report.suite), group, name]
            writer.writerow([*names, *figures, score.reason, note, *facts])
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
