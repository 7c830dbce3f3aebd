"""hwgen merge RUN... --out DIR"""

import argparse
from pathlib import Path

from pytest_hwgen.cli import views
from pytest_hwgen.reports import floors
from pytest_hwgen.store import merge, rows


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", metavar="RUN", type=Path, nargs="+", help="each shard's folder")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new folder")
    views.add_report_options(parser)


def run(arguments: argparse.Namespace) -> int:
    least = [floors.parse(text) for text in arguments.fail_under]
    view = views.chosen_view(arguments, arguments.folders[0])
    floors.check_possible(least, merge.whole_plan(arguments.folders), view)
    with rows.writing(arguments.out), merge.merging(arguments.folders, arguments.out) as merged:
        report = views.write(merged, view, arguments.out)
    return views.show(report, arguments.out, arguments.format, least)
