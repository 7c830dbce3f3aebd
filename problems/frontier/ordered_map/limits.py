"""The specification's limits on time."""

from collections import deque
from typing import NamedTuple

from domain import fail
from model import Op

FLUSH_EDGES = 16
ANY_RUN, END_RUN = 16, 64


class Limits(NamedTuple):
    wake_up: int
    lookup: int
    update: int
    at_an_end: int
    any_run: int
    end_run: int
    random_mean: int


LIMITS = {
    1024: Limits(64, 58, 270, 40, any_run=2800, end_run=768, random_mean=132),
    512: Limits(48, 32, 180, 28, any_run=2080, end_run=640, random_mean=100),
}


class Stopwatch:
    """Checks the sums of the commands' times, from one reset to the next."""

    def __init__(self, limits):
        self.total, self._limits = 0, limits
        self.allowance = limits.wake_up
        """The cycles of the next command that are not counted."""
        self._any, self._ends = deque(maxlen=ANY_RUN), deque(maxlen=END_RUN)

    def limit(self, command, at_an_end):
        if at_an_end:
            return self._limits.at_an_end
        return self._limits.lookup if command.op in (Op.GET, Op.NEXT) else self._limits.update

    def add(self, time, at_an_end):
        time, self.allowance = max(time - self.allowance, 0), 0
        self.total += time
        self._any.append(time)
        if at_an_end:
            self._ends.append(time)
        else:
            self._ends.clear()
        for what, times, limit in (
            ("commands", self._any, self._limits.any_run),
            ("end commands", self._ends, self._limits.end_run),
        ):
            if sum(times) > limit:
                fail(
                    f"{len(times)} {what} in a row took {sum(times)} cycles, "
                    f"but the limit for up to {times.maxlen} is {limit}"
                )
