"""Tells a failure that a design causes from one of the tools or the machine."""

from collections.abc import Callable
from typing import TypeVar

from pytest_hwgen.core.errors import HarnessError

T = TypeVar("T")


def confirmed(
    attempt: Callable[[], T],
    control: Callable[[], object],
    failures: tuple[type[Exception], ...],
) -> T:
    """Runs `attempt`, and lets one of `failures` through only if the design is its cause.

    That is so if it happens twice, and `control`, the same tool on a known-good design, then works.
    Otherwise the result is that of the second attempt, or a plain `HarnessError`.
    """
    try:
        return attempt()
    except failures:
        pass
    try:
        return attempt()
    except failures:
        try:
            control()
        except failures as failure:
            raise HarnessError(
                f"A tool fails on a design that is known to be good: {failure}. "
                "Run `hwgen doctor` to check the tools."
            ) from failure
        raise
