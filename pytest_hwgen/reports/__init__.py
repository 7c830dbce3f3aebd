"""A run's scores, for people and for programs."""

from collections.abc import Iterable
from pathlib import Path

from pytest_hwgen.reports import markdown, page, spreadsheet
from pytest_hwgen.reports.report import Report, as_json, build
from pytest_hwgen.reports.view import View, parse_ks, parse_threshold
from pytest_hwgen.store.folder import PLAN_FILE
from pytest_hwgen.store.records import Run
from pytest_hwgen.store.rows import encode_document
from pytest_hwgen.system.files import write_atomically

__all__ = ["FILES", "Report", "View", "as_json", "build", "parse_ks", "parse_threshold", "write"]

FILES = ("report.json", "report.md", "report.csv", "report.html")


def write(folder: Path, run: Run, report: Report) -> None:
    contents: tuple[bytes | Iterable[bytes], ...] = (
        encode_document(as_json(report)),
        markdown.render(report).encode(),
        spreadsheet.render(report).encode(),
        map(str.encode, page.of_run(run, report, (folder / PLAN_FILE).exists())),
    )
    for name, content in zip(FILES, contents, strict=True):
        write_atomically(folder / name, content)
