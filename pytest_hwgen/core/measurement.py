"""The result of synthesis."""

from dataclasses import dataclass, field

from pytest_hwgen.core.tasks import Metric

USUAL_CLOCK_NS = 10
"""100 MHz. A problem whose baseline can't run that fast has a longer period."""


@dataclass(frozen=True)
class PathCell:
    cell: str
    arrival_ns: float
    """When its output changes, from the clock edge that launched the path."""
    fanout: int


@dataclass(frozen=True)
class CriticalPath:
    """The path that sets the period, in whichever of a design's netlists has the middle delay."""

    start: str
    """Such as `input a (bit 3)` or `register core.count_q (bit 0)`."""
    end: str
    cells: tuple[PathCell, ...]

    def __str__(self) -> str:
        count = len(self.cells)
        return f"from {self.start} to {self.end}, through {count} cell{'s' * (count != 1)}"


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
    critical_path: CriticalPath | None = field(default=None, compare=False)
    area_by_kind: dict[str, float] = field(default_factory=dict, compare=False)
    """µm² of each kind of cell that the design has, such as `flops` and `logic`."""
    black_boxes: tuple[str, ...] = ()
    """The modules of a user's own project that were left out."""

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
