"""What `report`, `compare` and `merge` have in common."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from pytest_hwgen import reports
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.reports import floors, latex, markdown, spreadsheet, summary, terminal
from pytest_hwgen.reports.blocks import plain
from pytest_hwgen.store import rows
from pytest_hwgen.store.records import Run


@dataclass(frozen=True)
class _StoredView:
    k: tuple[int, ...]
    threshold: str


def add_options(parser: argparse.ArgumentParser, default_k: str) -> None:
    formats = ["text", "markdown", "latex", "csv", "json"]
    parser.add_argument("--k", metavar="K,K", help=f"the values of k (default: {default_k})")
    parser.add_argument(
        "--threshold",
        metavar="T",
        help="where e reaches 0: baseline, or a multiple such as 2R (default: the run's)",
    )
    parser.add_argument("--format", choices=formats, default="text", help="what to print")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="--format json"
    )


def add_report_options(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "the run's")
    parser.add_argument(
        "--fail-under",
        metavar="TASK.SCORE=X",
        action="append",
        default=[],
        help="exit with status 1 if the score is lower; repeatable",
    )


def chosen_view(arguments: argparse.Namespace, folder: Path) -> reports.View:
    """The k and threshold from the options, or else from the folder's last report."""
    view, file = reports.View(), folder / "report.json"
    try:
        stored = rows.decode(file.read_bytes(), _StoredView, str(file))
        stored_ks = reports.parse_ks(",".join(map(str, stored.k)))
        view = reports.View(stored_ks, reports.parse_threshold(stored.threshold))
    except (OSError, InputError):
        pass  # a missing or damaged report is about to be rebuilt
    ks, threshold = arguments.k, arguments.threshold
    return reports.View(
        view.ks if ks is None else reports.parse_ks(ks),
        view.threshold if threshold is None else reports.parse_threshold(threshold),
    )


def screen() -> tuple[int, bool]:
    """The width of the terminal, and whether to use colour."""
    console = Console()
    return console.width, console.is_terminal and not console.no_color


def write(run: Run, view: reports.View, out: Path) -> reports.Report:
    report = reports.build(run, view)
    with rows.writing(out):
        reports.write(out, run, report)
    return report


def show(report: reports.Report, out: Path, style: str, least: Sequence[floors.Floor]) -> int:
    """Print the report and any missed floor. Returns the exit status."""
    match style:
        case "markdown":
            print(markdown.render(report), end="")
        case "latex":
            print(latex.show(summary.blocks(report, limit=20)), end="")
        case "csv":
            print(spreadsheet.render(report), end="")
        case "json":
            print(json.dumps(reports.as_json(report), indent=1))
        case _:
            print(terminal.render(report, *screen()))
            print(f"\nReport: {plain(str(out / 'report.html'))}")
    failures = floors.missed(least, report)
    if not report.complete:
        failures.append("The run is incomplete.")
    return exit_status(failures)


def exit_status(failures: Sequence[str]) -> int:
    """Print each failure. Returns 1 if there is any."""
    for failure in failures:
        print(f"hwgen: {failure}", file=sys.stderr)
    return 1 if failures else 0
