"""hwgen report RUN"""

import argparse
from pathlib import Path

from pytest_hwgen.cli import views
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.reports import floors
from pytest_hwgen.store import folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", type=Path, help="a run's folder")
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to write (default: RUN)")
    views.add_report_options(parser)


def run(arguments: argparse.Namespace) -> int:
    least = [floors.parse(text) for text in arguments.fail_under]
    loaded = folder.load(arguments.folder)
    view = views.chosen_view(arguments, arguments.folder)
    floors.check_possible(least, loaded.plan, view)
    most = max((item.samples for item in loaded.plan.items), default=0)
    if arguments.k and view.ks[0] > most:  # or empty reports would replace the run's
        raise InputError(f"--k {arguments.k}: this run has scores only for k up to {most}.")
    out = arguments.out or arguments.folder
    if (out / folder.PLAN_FILE).exists() and not out.samefile(arguments.folder):
        raise InputError(f"{out} holds another run. Name a different folder with --out.")
    return views.show(views.write(loaded, view, out), out, arguments.format, least)
