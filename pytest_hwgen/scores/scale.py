"""From a design's measurement to its efficiency and gain on one problem."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.scores import formulas


def scored_value(measurement: Measurement, metric: Metric) -> float | None:
    """The value by which a sample or a reference is scored. None earns no credit.

    Delay is the time for each result. Area and power count only if the design meets its clock.
    """
    value = measurement[metric]
    if metric is Metric.DELAY:
        return value and value * measurement.interval
    return None if measurement.missed_clock else value


def best_reference(references: Mapping[str, Measurement], metric: Metric) -> float | None:
    """R: the lowest value among a problem's own designs, or None if none was measured."""
    values = (scored_value(design, metric) for design in references.values())
    return min((value for value in values if value is not None), default=None)


@dataclass(frozen=True)
class Scale:
    """One problem's scale for one metric: e is 1 at the reference and 0 at the threshold."""

    metric: Metric
    reference: float
    threshold: float
    baseline: float | None

    @classmethod
    def of(cls, references: Mapping[str, Measurement], metric: Metric) -> Self | None:
        """With the default threshold. None if none of the problem's own designs was measured."""
        best = best_reference(references, metric)
        if best is None:
            return None
        baseline = scored_value(references.get("baseline", Measurement()), metric)
        return cls(metric, best, formulas.default_threshold(best), baseline)

    def value(self, measurement: Measurement) -> float | None:
        return scored_value(measurement, self.metric)

    def e(self, measurement: Measurement) -> float:
        return formulas.efficiency(self.value(measurement), self.reference, self.threshold)

    def gain(self, measurement: Measurement) -> float:
        return formulas.gain(self.value(measurement), self.baseline)
