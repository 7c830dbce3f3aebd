"""Keeps a failure while judging one design from costing the others their grades."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Status, Verdict

R = TypeVar("R")

_log = logging.getLogger(__name__)


def isolated(
    work: Callable[[Sequence[Design]], list[R]],
    designs: Sequence[Design],
    control: Callable[[], object],
) -> list[R | Verdict]:
    """`work(designs)`, but with an `error` verdict for each design on which it keeps raising.

    `control` does the same work on a known-good design. If that raises too, the tools or the
    machine are at fault, no design can be graded, and the `HarnessError` is passed on.
    """
    try:
        return [*work(designs)]
    except HarnessError as error:
        _log.info("judging %d designs failed, trying each alone: %s", len(designs), error)
    results: list[R | Verdict] = []
    for design in designs:
        try:
            results += work([design])
        except HarnessError as error:
            control()
            results.append(Verdict(Status.ERROR, str(error).partition("\n")[0].rstrip(":")))
    return results
