"""hwgen compare RUN..."""

import argparse
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from pytest_hwgen.cli import views
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.reports import (
    FILES,
    latex,
    markdown,
    page,
    parse_ks,
    spreadsheet,
    standings,
    terminal,
)
from pytest_hwgen.reports.blocks import one_line
from pytest_hwgen.reports.comparison import Comparison, compare
from pytest_hwgen.store import folder, rows
from pytest_hwgen.store.records import Run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        metavar="RUN",
        type=Path,
        nargs="+",
        help="runs' folders; each is compared with the first",
    )
    views.add_options(parser, "1")
    parser.add_argument(
        "--score",
        metavar="TASK.SCORE",
        action="append",
        default=[],
        help="compare only this score, which narrows its interval; repeatable",
    )
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write a page")
    parser.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit with status 1 if a run is worse than the first beyond the noise, or incomplete",
    )


def run(arguments: argparse.Namespace) -> int:
    paths, only = arguments.folders, arguments.score
    if len(paths) < 2:
        raise InputError("compare needs two runs or more. For one run, use `hwgen report`.")
    runs = [folder.load(path) for path in paths]
    view = views.chosen_view(arguments, paths[0])
    if only or arguments.k is None:
        named = [k for score in only if (k := score.partition("@")[2])]
        view = replace(view, ks=parse_ks(",".join(named) or "1"))
    named_runs = dict(zip(_names(paths, runs), runs, strict=True))
    comparison = compare(named_runs, view, only)
    if arguments.html:
        with rows.writing(arguments.html):
            _check_replaceable(arguments.html, paths)
            arguments.html.write_text(page.of_comparison(comparison, named_runs), encoding="utf-8")
    match arguments.format:
        case "markdown":
            print(markdown.show("Comparison", standings.blocks(comparison, limit=20)), end="")
        case "latex":
            print(latex.show(standings.blocks(comparison, limit=20)), end="")
        case "csv":
            print(spreadsheet.of_comparison(comparison), end="")
        case "json":
            print(json.dumps(msgspec.to_builtins(comparison), indent=1))
        case _:
            print(terminal.show(standings.blocks(comparison, limit=8), *views.screen()))
    return views.exit_status(list(_failures(comparison))) if arguments.fail_on_regression else 0


def _check_replaceable(path: Path, runs: Sequence[Path]) -> None:
    """A page may replace another page, but no other kind of file, and no file of any run."""
    target, names = Path(os.path.realpath(path)), (*folder.DATA_FILES, *FILES)
    inputs = [run / name for run in runs for name in names if (run / name).exists()]
    if (target.name in names and (target.parent / folder.PLAN_FILE).exists()) or (
        target.exists() and any(map(target.samefile, inputs))
    ):
        raise InputError(f"--html {path} is one of a run's own files. Name another file.")
    if target.is_file() and target.suffix.lower() not in (".html", ".htm"):
        with target.open("rb") as file:
            if file.read(14).lower() not in (b"", b"<!doctype html"):
                raise InputError(f"--html {path} exists and is not a web page. Name another file.")


def _names(paths: Sequence[Path], runs: Sequence[Run]) -> list[str]:
    """The first way of naming the runs that tells them apart."""
    ways = (
        [run.plan.name or run.plan.model for run in runs],
        [path.resolve().name for path in paths],
        [f"{number}: {'/'.join(path.parts[-2:])}" for number, path in enumerate(paths, 1)],
    )
    printable = ([one_line(name) for name in names] for names in ways)
    return next(names for names in printable if len(set(names)) == len(names))


def _failures(comparison: Comparison) -> Iterator[str]:
    for standing in comparison.leaderboard:
        if not standing.complete:
            yield f"{standing.run} is incomplete, so a regression can't be ruled out."
    for pair in comparison.pairs:
        if not pair.differences:
            yield f"{pair.run} and {pair.against} have nothing to compare."
        for difference in pair.differences:
            if difference.verdict == "worse":
                yield f"{pair.run} regressed on {difference.score} by {-difference.value:.3f}."
