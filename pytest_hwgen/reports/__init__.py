"""A run's scores, for people and for programs."""

from pathlib import Path

from pytest_hwgen.reports import markdown, page, spreadsheet
from pytest_hwgen.reports.report import Report, Score, as_json, build
from pytest_hwgen.reports.view import Threshold, View, parse_ks, parse_threshold
from pytest_hwgen.store.records import Run
from pytest_hwgen.store.rows import encode_document
from pytest_hwgen.system.files import write_atomically

__all__ = [
    "Report",
    "Score",
    "Threshold",
    "View",
    "as_json",
    "build",
    "parse_ks",
    "parse_threshold",
    "write",
]


def write(folder: Path, run: Run, report: Report) -> None:
    write_atomically(folder / "report.json", encode_document(as_json(report)))
    write_atomically(folder / "report.md", markdown.render(report).encode())
    write_atomically(folder / "report.csv", spreadsheet.render(report).encode())
    write_atomically(folder / "report.html", page.of_run(run, report).encode())
