"""95% intervals, from a seeded bootstrap over problems.

Each resample gives every problem a random weight (Rubin's form of the bootstrap), and adds half a
problem at each end of the score's range. Without those, a model that fails all of 14 problems
would get the interval [0, 0]. For scores of 0 or 1 the result is Jeffreys' interval.

Generated problems of one family tend to pass or fail together, so a family gets one weight, and
the halves at the ends are then halves of an average family.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

ByProblem = Mapping[str, float]
"""A value for each problem, by its id."""

Parts = Sequence[ByProblem]
"""A score: the mean of its parts' means. Most have one part, and overall creativity has four."""

Families = Mapping[str, str]
"""The family of each problem that has one, by its id."""

_Units = Mapping[tuple[bool, str], tuple[float, float]]
"""For each family or lone problem, its mean value, and its size as a multiple of the mean size."""

RESAMPLES = 4_000
JOINT_RESAMPLES = 20_000  # intervals that hold together reach further into the tails
RISK = 0.05
_END_WEIGHT = 0.5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def mean(parts: Parts) -> float:
    """The same to the last bit, whatever the order of the problems."""
    return math.fsum(math.fsum(part.values()) / len(part) for part in parts) / len(parts)


def estimate(parts: Parts, families: Families | None = None) -> Estimate:
    """A score in [0, 1] with its interval."""
    units = [_units(part, families or {}) for part in parts]
    (resampled,) = _resample([units], [(0.0, 1.0)] * len(parts), RESAMPLES)
    return _between(mean(parts), units, resampled, RISK / 2, 0.0)


def joint_differences(
    scores: Sequence[Parts], risk: float = RISK, families: Families | None = None
) -> list[Estimate]:
    """Paired differences in [-1, 1], with intervals that all hold at once but for `risk`.

    Among twenty separate 95% intervals, one would usually miss, and call a model worse than itself.
    """
    # The ends are as far out as the largest change seen. At -1 and 1 they would outweigh the
    # changes themselves, which are small, and hide a loss that shows on nearly every problem.
    units = [[_units(part, families or {}) for part in score] for score in scores]
    reaches = [max(abs(v) for v, _ in part.values()) or 1.0 for score in units for part in score]
    resampled = _resample(units, [(-reach, reach) for reach in reaches], JOINT_RESAMPLES)
    ranks = resampled.argsort(axis=1).argsort(axis=1)
    nearest_end = np.minimum(ranks, JOINT_RESAMPLES - 1 - ranks).min(axis=0)
    tail = float(np.quantile(nearest_end, risk)) / JOINT_RESAMPLES
    return [
        _between(mean(parts), own, row, tail, -1.0)
        for parts, own, row in zip(scores, units, resampled, strict=True)
    ]


def _units(part: ByProblem, families: Families) -> _Units:
    members = defaultdict(list)
    for problem, value in part.items():
        members[problem in families, families.get(problem, problem)].append(value)
    return {
        unit: (math.fsum(values) / len(values), len(values) * len(members) / len(part))
        for unit, values in members.items()
    }


def _between(
    value: float, parts: Sequence[_Units], resampled: NDArray[np.float64], tail: float, least: float
) -> Estimate:
    if all(len(part) == 1 for part in parts):  # one problem says nothing about the next
        return Estimate(value, least, 1.0)
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return Estimate(value, min(float(low), value), max(float(high), value))


def _resample(
    scores: Sequence[Sequence[_Units]], ends: Sequence[tuple[float, float]], count: int
) -> NDArray[np.float64]:
    """A row of resampled values for each score. A unit has one weight in all of them."""
    parts = [part for score in scores for part in score]
    absent = (-2.0, 0.0)
    # Units with equal values share one draw, taken in the order of the values. So neither the
    # problems' names nor their order can move an interval.
    alike = Counter(tuple(part.get(unit, absent) for part in parts) for unit in set().union(*parts))
    halves = [
        (tuple((value, 1.0) for value in end), _END_WEIGHT) for end in zip(*ends, strict=True)
    ]
    groups = [*halves, *sorted(alike.items())]
    # NumPy promises this generator's stream for all versions, and not that of `default_rng`.
    generator = np.random.RandomState(0)
    totals, weights = np.zeros((2, len(parts), count))
    for start in range(0, len(groups), 64):  # to bound the memory
        batch = groups[start : start + 64]
        drawn = np.array([generator.standard_gamma(size, count) for _, size in batch])
        table = np.array([row for row, _ in batch])
        values, sizes = table[..., 0].copy().T, table[..., 1].copy().T
        # einsum, since a BLAS product rounds differently from one machine to the next
        totals += np.einsum("pg,gr->pr", values * sizes, drawn)
        weights += np.einsum("pg,gr->pr", sizes, drawn)
    by_score = np.split(totals / weights, np.cumsum([len(score) for score in scores])[:-1])
    return np.array([rows.mean(axis=0) for rows in by_score])
