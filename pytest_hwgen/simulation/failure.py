"""The ways in which a design can stop a simulator, and the verdict for each."""

import re
from collections.abc import Callable
from typing import TypeVar

from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.system import process

T = TypeVar("T")


class CompileError(Exception):
    """The simulator refused the source. The message is its first complaint."""


class SimulatorCrashed(Exception):
    """The simulator accepted the source, and then gave no result."""


class EndedEarly(Exception):
    """The testbench failed the design without reaching its end.

    The design may have left it waiting, but vvp also ends that way when it gets a SIGTERM.
    """

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


FAILURES = (CompileError, SimulatorCrashed, EndedEarly, process.LimitExceeded)


def confirmed(attempt: Callable[[], T], self_test: Callable[[bool], object]) -> T:
    """`process.confirmed` for an attempt that compiles a design and then simulates it.

    `self_test(simulate)` tries a known-good design. After a compile error it need only compile,
    which takes a thirtieth of the time.
    """
    compiled = True

    def watched() -> T:
        nonlocal compiled
        compiled = True
        try:
            return attempt()
        except CompileError:
            compiled = False
            raise

    return process.confirmed(watched, lambda: self_test(compiled), FAILURES)


def verdict_of(failure: Exception) -> Verdict:
    """For one of `FAILURES` that `confirmed` let through."""
    if isinstance(failure, EndedEarly):
        return failure.verdict
    if isinstance(failure, process.LimitExceeded):
        message = f"the simulation passed its {failure}: is there an endless loop?"
        return Verdict(Status.TIMEOUT, message)
    # The simulator's file, line and module names are those of our copy, not of the answer.
    message = re.sub(r"^\S+\.sv:\d+: *|lane\d+__", "", str(failure))
    return Verdict(Status.COMPILE_ERROR, message)
