"""How well a similarity tells restyled designs from other architectures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Scored = Sequence[tuple[float, bool]]
"""For each pair, its similarity, and whether it is one architecture restyled."""

_FALSE_ALARM = 4
"""Its cost against a miss. Scores take the least similar sample, so one false alarm is enough."""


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
    """The threshold whose errors cost least, smoothed so that no one pair decides it."""
    same, other = _split(scored)
    candidates = np.quantile(np.concatenate([same, other]), np.linspace(0, 1, 401))
    below = [(values < candidates[:, None]).mean(axis=1) for values in (same, other)]
    costs = np.pad(_FALSE_ALARM * below[0] - below[1], 5, mode="edge")
    return round(float(candidates[np.convolve(costs, np.ones(11), "valid").argmin()]), 4)


def _split(scored: Scored) -> list[np.ndarray]:
    return [np.array([value for value, same in scored if same is label]) for label in (True, False)]
