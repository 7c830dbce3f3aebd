"""The verdict on a design that stopped a simulation in which it was alone."""

import re

from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation.icarus import CompileError
from pytest_hwgen.system import process

FAILURES = (CompileError, process.LimitExceeded)


def verdict_of(failure: Exception) -> Verdict:
    if isinstance(failure, CompileError):
        # Icarus's file, line and module names are those of our copy, not of the answer.
        message = re.sub(r"^\S+\.sv:\d+: *|lane\d+__", "", str(failure))
        return Verdict(Status.COMPILE_ERROR, message)
    return Verdict(
        Status.TIMEOUT, f"the simulation passed its {failure}: is there an endless loop?"
    )
