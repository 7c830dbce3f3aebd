"""The problems that come with the package, and problem files named on a command line."""

import difflib
import functools
import importlib.util
import sys
import traceback
from pathlib import Path

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.problem.definition import DIFFICULTIES, Problem

_PACKAGE = Path(__file__).parents[1]


def files() -> dict[str, Path]:
    # A wheel carries the problems inside the package; a checkout keeps them beside it.
    root = (
        _PACKAGE / "problems" if (_PACKAGE / "problems").is_dir() else _PACKAGE.parent / "problems"
    )
    return {
        path.parent.name: path
        for difficulty in DIFFICULTIES
        for path in sorted(root.glob(f"{difficulty}/*/test_*.py"))
    }


def problems(argument: str = "") -> list[Problem]:
    if argument:
        raise InputError(f"The suite builtin takes no argument. Remove ':{argument}'.")
    return [_load(path) for path in files().values()]


def find(name: str | Path) -> Problem:
    """A built-in problem by its id, or any problem by its folder or test file."""
    known, path = files(), Path(name)
    if isinstance(name, str) and name in known:
        return _load(known[name])
    candidates = [path] if path.is_file() else sorted(path.glob("test_*.py"))
    if len(candidates) == 1:
        return _load(candidates[0].absolute())
    close = difflib.get_close_matches(str(name), known, n=1)
    raise InputError(
        f"{name} is no built-in problem, and no folder with one test_*.py. "
        + (f"Did you mean {close[0]}?" if close else "`hwgen list` shows the problems.")
    )


@functools.cache
def _load(path: Path) -> Problem:
    spec = importlib.util.spec_from_file_location(f"hwgen_problem_{digest(str(path))}", path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path} is no Python file. Name a problem's folder or its test_*.py.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))  # as under pytest, it may import the files beside it
    try:
        spec.loader.exec_module(module)
    except HwgenError:
        raise
    except Exception as error:
        raise InputError(_fault(path, error)) from error
    finally:
        sys.path.remove(str(path.parent))
    found = [
        value
        for name, value in vars(module).items()
        if name.startswith("test_") and isinstance(value, Problem)
    ]
    if len(found) != 1:
        raise InputError(
            f"{path} defines {len(found)} problems. "
            "A problem's file assigns exactly one to a name that starts with test_."
        )
    return found[0]


def _fault(path: Path, error: Exception) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    where = f"{path} line {lines[-1]}" if lines else path
    return f"{where}: {type(error).__name__}: {cause}"
