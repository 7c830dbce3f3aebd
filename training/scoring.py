"""How well a similarity tells restyled designs from other architectures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Scored = Sequence[tuple[float, bool]]
"""For each pair, its similarity, and whether it is one architecture restyled."""

_FOUND = 0.9


@dataclass(frozen=True)
class Quality:
    auc: float
    false_alarms: float
    """The share of restyled pairs below zero."""
    found: float
    """The share of true alternatives below zero."""

    def __str__(self) -> str:
        return (
            f"AUC {self.auc:.3f}, restyled below 0: {self.false_alarms:.1%}, "
            f"alternatives below 0: {self.found:.1%}"
        )


def quality(scored: Scored, zero: float = 0.0) -> Quality:
    same, other = _split(scored)
    auc = (np.sign(same[:, None] - other).mean() + 1) / 2
    return Quality(float(auc), float((same < zero).mean()), float((other < zero).mean()))


def best_zero(scored: Scored) -> float:
    """The lowest threshold that still finds nine alternatives in ten.

    Scores take the least similar sample, so one false alarm is enough to spoil them. A rule that
    weighs false alarms against misses rests on a few rare pairs, and moves with them.
    """
    _, other = _split(scored)
    return round(float(np.quantile(other, _FOUND)), 4)


def _split(scored: Scored) -> list[np.ndarray]:
    return [np.array([value for value, same in scored if same is label]) for label in (True, False)]
