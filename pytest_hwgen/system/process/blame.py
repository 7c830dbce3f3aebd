"""Tells a failure that a design causes from one of the tools or the machine."""

import logging
from collections.abc import Callable
from typing import TypeVar

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system.process import machine
from pytest_hwgen.system.process.limits import Killed, Limits, OutOfTime

T = TypeVar("T")

_log = logging.getLogger(__name__)


def confirmed(
    attempt: Callable[[], T],
    control: Callable[[], object],
    failures: tuple[type[Exception], ...],
) -> T:
    """Runs `attempt`, and lets one of `failures` through only if the design is its cause.

    That is so if it fails twice, `control` (the same tool on a known-good design) then works, and
    it fails once more. The last attempt rules out a fault that ended just before the control.
    A tool that used up its CPU time is not run again: no passing fault makes it compute for that
    long, so the control is enough. A killed tool is run again, but never blamed.

    Returns the result of the first attempt that works. A fault of a tool or the machine raises a
    `HarnessError` that is none of `failures`.
    """
    retried: tuple[type[Exception], ...] = (Killed, *failures)
    for attempts in (1, 2):
        try:
            return attempt()
        except retried as failure:
            if isinstance(failure, OutOfTime):
                _check_tool(control, failures)
                raise
            _log.info("attempt %d failed, trying again: %s", attempts, _last_line(failure))
    _check_tool(control, failures)
    return attempt()


def _check_tool(control: Callable[[], object], failures: tuple[type[Exception], ...]) -> None:
    machine.require_limits(Limits(cpu_s=1))
    try:
        control()
    except failures as failure:
        raise HarnessError(
            f"A tool fails on a design that is known to be good: {_last_line(failure)}. "
            "Run `hwgen doctor` to check the tools."
        ) from failure


def _last_line(failure: Exception) -> str:
    return str(failure).strip().rpartition("\n")[2].rstrip(".")
