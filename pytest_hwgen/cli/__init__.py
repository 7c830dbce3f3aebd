"""The hwgen command. Each sub-command is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import metadata

from pytest_hwgen.core.errors import HwgenError, InputError

_COMMANDS = {
    "list": "list the problems",
    "export": "print a suite's prompts as JSON Lines, for a trainer",
    "grade": "judge Verilog files or replies as answers to a problem",
    "try": "for an agent in a run: get feedback on its design.sv",
    "replay": "run one sample of a run again, and keep its waveform",
    "synth": "measure the area, delay and power of a design",
    "similarity": "say how alike two designs are",
    "check": "certify that problems pass right designs and fail wrong ones",
    "new": "make a working problem to edit",
    "report": "rebuild a run's reports from its folder",
    "compare": "rank runs, and say which differences are more than noise",
    "merge": "join the shards of a run",
    "doctor": "check that every tool is installed and works",
    "cache": "show where the cache is and how large, or empty it",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = [*(sys.argv[1:] if argv is None else argv)]  # here `list` may be the sub-command
    parser = argparse.ArgumentParser(
        prog="hwgen", epilog="To score a model, run `pytest --hwgen-model=...`."
    )
    parser.add_argument("--version", action="version", version=metadata.version("pytest-hwgen"))
    _add_verbose(parser)
    named = next((word for word in words if not word.startswith("-")), None)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        _add_verbose(subparser)
        if name == named:  # the others' imports would only slow this one down
            command = importlib.import_module(f"{__name__}.{name}")
            command.configure(subparser)
            subparser.set_defaults(command=command.run)
    arguments = parser.parse_args(words or ["--help"])
    if "verbose" in arguments:
        logging.basicConfig(format="%(name)s: %(message)s")
        logging.getLogger("pytest_hwgen").setLevel(logging.DEBUG)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every locale has µ or ²
    try:
        status: int = arguments.command(arguments)
        sys.stdout.flush()
    except HwgenError as error:
        print(f"hwgen: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:  # or Python would fail to flush it once more, at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # as under `| head`
            return 141
        print(f"hwgen: {error}. Fix that, and run the same command again.", file=sys.stderr)
        return 3
    return status


def _add_verbose(parser: argparse.ArgumentParser) -> None:
    # Without a default, or the sub-command's would overwrite a -v that came before it.
    parser.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        default=argparse.SUPPRESS,
        help="show the log, with each tool that is run, on stderr",
    )
