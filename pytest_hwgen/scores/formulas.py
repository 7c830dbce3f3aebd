"""What one problem scores. A run's score is the mean of these over its problems."""

import math
from collections.abc import Hashable, Iterable

DEFAULT_THRESHOLD_FACTOR = 2.0


def pass_at_k(samples: int, correct: int, k: int) -> float:
    """Chance that k samples, drawn without replacement, include a correct one."""
    _check_k(samples, k)
    draws = math.comb(samples, k)
    return (draws - math.comb(samples - correct, k)) / draws


def default_threshold(reference: float) -> float:
    """T, the worst acceptable value, where the best reference has the value R."""
    return DEFAULT_THRESHOLD_FACTOR * reference


def efficiency(measured: float | None, reference: float, threshold: float) -> float:
    """e: 1 at the reference or better, 0 at the threshold or worse, and 0 without a figure.

    The ends come first, so that a design of wires alone, where R = T = 0, needs no division.
    """
    if measured is None:
        return 0.0
    if measured <= reference:
        return 1.0
    if measured >= threshold:
        return 0.0
    return (threshold - measured) / (threshold - reference)


def gain(measured: float | None, baseline: float | None) -> float:
    """g: the share of the baseline's value that is saved. 0 for a loss, or without a figure."""
    if measured is None or baseline is None or measured >= baseline:
        return 0.0
    return 1 - measured / baseline


def eff_at_k(efficiencies: Iterable[float], k: int) -> float:
    """Expected best e, or best gain, among k samples, drawn without replacement."""
    ascending = sorted(efficiencies)
    _check_k(len(ascending), k)
    draws = math.comb(len(ascending), k)
    # Summed by parts: each step up in e counts with the chance that a draw gets past it. Unlike a
    # sum of weights, this gives exactly e when every sample scores e.
    steps = zip([0.0, *ascending], ascending, strict=False)
    return math.fsum(
        (upper - lower) * ((draws - math.comb(worse, k)) / draws)
        for worse, (lower, upper) in enumerate(steps)
        if upper > lower
    )


def fluency(correct_designs: Iterable[Hashable], samples: int) -> float:
    """Distinct correct designs for each sample taken."""
    return len(set(correct_designs)) / samples


def flexibility(similarities: Iterable[float]) -> float:
    """Whether a correct rewrite is another architecture than the baseline's."""
    return float(min(similarities) < 0)


def originality(similarities: Iterable[float]) -> float:
    """How far from the baseline the furthest correct sample is."""
    return (1 - min(similarities)) / 2


def elaboration(uses_given: Iterable[bool]) -> float:
    """Whether any of the correct samples is really built from the given modules."""
    return float(any(uses_given))


def _check_k(samples: int, k: int) -> None:
    if not 1 <= k <= samples:
        raise ValueError(f"k must be from 1 to the number of samples, {samples}, and is {k}")
