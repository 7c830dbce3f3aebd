"""The result of synthesis."""

from dataclasses import dataclass

from pytest_hwgen.core.tasks import Metric

CLOCK_MHZ = 100
"""The clock at which power is measured, whatever the design's delay."""


@dataclass(frozen=True)
class Measurement:
    area: float | None = None
    """µm²"""
    delay: float | None = None
    """ns"""
    power: float | None = None
    """µW"""
    reason: str = ""
    """Why a figure is missing. A design earns no credit on a metric without a figure."""

    def __getitem__(self, metric: Metric) -> float | None:
        value: float | None = getattr(self, metric)
        return value
