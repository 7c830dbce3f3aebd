"""Finds one problem by the name that a user gives."""

import difflib
from pathlib import Path

from pytest_hwgen import suites
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.suites import builtin


def find(name: str | Path, suite: str = "builtin") -> BaseProblem:
    if suite == "builtin":
        return builtin.find(name)
    known = {problem.id: problem for problem in suites.load(suite)}
    if str(name) not in known:
        close = difflib.get_close_matches(str(name), known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`hwgen list --suite` shows them."
        raise InputError(f"{suite} has no problem {name}. {hint}")
    return known[str(name)]
