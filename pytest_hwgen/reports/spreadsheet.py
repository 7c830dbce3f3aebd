"""A report's scores as CSV."""

import csv
import io

from pytest_hwgen.reports import summary
from pytest_hwgen.reports.blocks import one_line
from pytest_hwgen.reports.report import Report

_HEADER = "model,suite,task,score,value,low,high,problems,reason,note,name"


def render(report: Report) -> str:
    output = io.StringIO()
    # With all text quoted, a spreadsheet that splits at semicolons starts no cell in a name.
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_HEADER.split(","))
    note = " ".join(warning.text for warning in summary.warnings(report, limit=0))
    for group, scores in report.scores.items():
        baseline = {"baseline eff": report.baseline[group]} if group in report.baseline else {}
        for name, score in {**scores, **baseline}.items():
            figures = [score.value, score.low, score.high, score.problems]
            names = [_text(report.model), _text(report.suite), group, name]
            writer.writerow([*names, *figures, score.reason, note, _text(report.name)])
    return output.getvalue()


def _text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even a quoted one."""
    line = one_line(text)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
