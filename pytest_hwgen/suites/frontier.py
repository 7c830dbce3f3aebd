"""The frontier suite: blocks at their real size, which come with the package."""

from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.figures import SHIPPED
from pytest_hwgen.suites import builtin


def files() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(SHIPPED.glob("frontier/*/test_*.py"))}


def problems(argument: str = "") -> list[Problem]:
    if argument:
        raise InputError(f"The suite frontier takes no argument. Remove ':{argument}'.")
    return [builtin.load_once(path) for path in files().values()]
