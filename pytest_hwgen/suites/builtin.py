"""The problems that come with the package, and problem files named on a command line."""

import difflib
import functools
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.definition import DIFFICULTIES, Problem
from pytest_hwgen.problem.figures import SHIPPED
from pytest_hwgen.problem.loading import load_file


def files() -> dict[str, Path]:
    return {
        path.parent.name: path
        for difficulty in DIFFICULTIES
        for path in sorted(SHIPPED.glob(f"{difficulty}/*/test_*.py"))
    }


def problems(argument: str = "") -> list[Problem]:
    if argument:
        raise InputError(f"The suite builtin takes no argument. Remove ':{argument}'.")
    return [load_once(path) for path in files().values()]


def find(name: str | Path) -> Problem:
    """A built-in problem by its id, or the one problem in a folder or test file."""
    first, *others = find_all(name)
    if others:
        raise InputError(
            f"{name} defines {1 + len(others)} problems. Give each a folder of its own, "
            "or import the one that you mean and pass it to grade()."
        )
    return first


def find_all(name: str | Path) -> list[Problem]:
    """As `find`, but a file may define several. The user's files are read again each time."""
    known, path = files(), Path(name)
    if isinstance(name, str) and name in known:
        return [load_once(known[name])]
    candidates = [path] if path.is_file() else sorted(path.glob("test_*.py"))
    if len(candidates) == 1:
        return load_file(candidates[0].absolute())
    close = difflib.get_close_matches(str(name), known, n=1)
    raise InputError(
        f"{name} is no built-in problem, and no folder with one test_*.py. "
        + (f"Did you mean {close[0]}?" if close else "`hwgen list` shows the problems.")
    )


@functools.cache
def load_once(path: Path) -> Problem:
    return load_file(path)[0]
