"""The result of synthesis."""

from dataclasses import dataclass

from pytest_hwgen.core.tasks import Metric

USUAL_CLOCK_NS = 10
"""100 MHz. A problem whose baseline can't run that fast has a longer period."""


@dataclass(frozen=True)
class Measurement:
    area: float | None = None
    """µm²"""
    delay: float | None = None
    """The shortest clock period, or the longest path, in ns."""
    power: float | None = None
    """µW, at `clock`."""
    reason: str = ""
    """Why a figure is missing. A design earns no credit on a metric without a figure."""
    interval: float = 1.0
    """Cycles between the results of back-to-back inputs."""
    clock: float | None = None
    """The period in ns at which area and power are scored. None sets no limit on delay."""

    def __getitem__(self, metric: Metric) -> float | None:
        value: float | None = getattr(self, metric)
        return value

    @property
    def missed_clock(self) -> str:
        """Why the design can't be said to run at `clock`, or nothing."""
        if self.clock is None or (self.delay is not None and self.delay <= self.clock):
            return ""
        own = "can't be timed" if self.delay is None else f"needs {self.delay:g} ns"
        return f"No credit for area or power: the clock period is {self.clock:g} ns, and it {own}."
