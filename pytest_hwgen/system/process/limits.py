"""Budgets for a child process, and the ways in which a child ends early."""

from dataclasses import dataclass

from pytest_hwgen.core.errors import HarnessError


@dataclass(frozen=True)
class Limits:
    cpu_s: int
    memory_mb: int = 1900
    file_mb: int = 256
    """The size of any one file that the child writes, its output included."""

    @property
    def wall_s(self) -> float:
        """Only a child that is stuck without using CPU gets this far, however loaded the host."""
        return 300 + 30 * self.cpu_s


class LimitExceeded(HarnessError):
    """The child ran out of CPU time, memory or output; the message says which.

    A caller turns this into a verdict only after `confirmed` has shown the design to be the cause.
    """


class OutOfTime(LimitExceeded):
    """The child used all of its CPU time."""


class Crashed(HarnessError):
    """The child died without a result. The message ends with its last output."""


class Killed(HarnessError):
    """Something else on the machine ended the child. That is never a design's fault."""
