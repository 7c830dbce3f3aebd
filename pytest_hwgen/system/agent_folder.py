"""An agent's folder, through whose files `hwgen try` asks the run for feedback.

Files work inside any sandbox, the agent's own included, and only that one sample can reach them.
"""

import json
import os
import shlex
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system.files import write_atomically

DESIGN = "design.sv"
PROMPT = "prompt.md"
USAGE = "usage.json"
PROGRAMS = ".hwgen-bin"
POLL_S = 0.05

_VARIABLE = "HWGEN_FOLDER"
_REQUEST, _REPLY = ".hwgen-try-", ".hwgen-feedback-"
_LARGEST_FILE = 8 << 20


def install_hwgen(folder: Path) -> None:
    """Puts an `hwgen` in `PROGRAMS`, since the run's own may not be on PATH."""
    start = "import sys; from pytest_hwgen.cli import main; sys.exit(main())"
    variables = f"{_VARIABLE}={shlex.quote(str(folder))} PYTHONPATH="
    variables += shlex.quote(str(Path(__file__).parents[2]))
    command = shlex.join([sys.executable, "-Pc", start])
    program = folder / PROGRAMS / "hwgen"
    write_atomically(program, os.fsencode(f'#!/bin/sh\n{variables} exec {command} "$@"\n'))
    program.chmod(0o755)


def read(folder: Path, name: str) -> str | None:
    """A plain file in the folder. A link could lead the run to what is hidden from the agent."""
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder):
        return None
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return None
            return file.read(_LARGEST_FILE).decode("utf-8-sig", "replace")
    except OSError:
        return None


def try_design() -> tuple[str, int]:
    """The agent's side: the feedback on its design, and an exit status."""
    folder = Path(os.environ.get(_VARIABLE, ".")).resolve()
    if not (folder / PROGRAMS).is_dir():
        raise InputError(
            "`hwgen try` works only for an agent that a run has started. "
            "To judge a file yourself, use `hwgen grade`."
        )
    design = read(folder, DESIGN)
    if design is None:
        raise InputError(f"There is no file {folder / DESIGN}. Write your design there first.")
    number = f"{time.time_ns()}-{os.getpid()}"
    write_atomically(folder / f"{_REQUEST}{number}", design.encode())
    while (reply := read(folder, f"{_REPLY}{number}")) is None:
        time.sleep(POLL_S)
    text, status = json.loads(reply)
    return text, status


def requests(folder: Path) -> Iterator[tuple[str, str]]:
    """The run's side: takes each waiting request, and gives its number and its design."""
    for path in sorted(folder.glob(f"{_REQUEST}*")):
        if not path.is_symlink() and (design := read(folder, path.name)) is not None:
            path.unlink(missing_ok=True)
            yield path.name.removeprefix(_REQUEST), design


def reply(folder: Path, number: str, text: str, status: int) -> None:
    write_atomically(folder / f"{_REPLY}{number}", json.dumps([text, status]).encode())
