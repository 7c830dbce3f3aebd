"""Finds problems by the names that a user gives."""

import difflib
import functools
import itertools
from collections.abc import Mapping
from pathlib import Path

from pytest_hwgen import suites
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.suites import builtin


def load(suite: str = "builtin") -> Mapping[str, BaseProblem]:
    """A suite's problems, by id and in a fixed order.

    Args:
        suite: Any value of `--hwgen-suite`, such as "generated:7:1000" or "verilogeval:DIR".

    Returns:
        Problems that `grade()` takes. Each has `id`, `difficulty`, `topics` and `tasks`, and
        `prompt(task).text` is the prompt for one of its tasks.

    Raises:
        InputError: There is no such suite, or its files can't be read.

    Example:
        prompts = {name: problem.prompt(problem.task()).text for name, problem in load().items()}
    """
    if not isinstance(suite, str):
        raise InputError(f"The suite is {suite!r}. Give text, such as 'builtin' or 'rtllm:DIR'.")
    return suites.by_id(suite)


_loaded = functools.lru_cache(maxsize=16)(load)


def find(name: str | Path, suite: str = "builtin") -> BaseProblem:
    """In `builtin`, a name may also be a problem's folder. Other suites are read only once."""
    if suite == "builtin":
        return builtin.find(name)
    known = _loaded(suite)
    if str(name) not in known:
        close = difflib.get_close_matches(str(name), itertools.islice(known, 2000), n=1)
        hint = f"Did you mean {close[0]}?" if close else "`hwgen list --suite` shows them."
        raise InputError(f"{suite} has no problem {name}. {hint}")
    return known[str(name)]
