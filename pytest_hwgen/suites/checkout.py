"""Suites that are read from the user's checkout of a public repository."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.suites import Suite


def checkout(name: str, what: str) -> Callable[[Callable[[Path], Sequence[BaseProblem]]], Suite]:
    """Turn a function of a folder into the suite `name:DIR`. `what` says which folder is meant."""
    fix = f"Give {name}:DIR, where DIR is {what}."

    def decorate(read: Callable[[Path], Sequence[BaseProblem]]) -> Suite:
        def suite(argument: str) -> Sequence[BaseProblem]:
            folder = Path(argument).expanduser()
            if not argument or not folder.is_dir():
                raise InputError(f"The suite '{name}:{argument}' names no folder. {fix}")
            if not (found := read(folder.absolute())):
                raise InputError(f"{argument} holds no {name} problems. {fix}")
            return found

        return suite

    return decorate
