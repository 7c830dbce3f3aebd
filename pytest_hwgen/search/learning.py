"""Learns, from examples that the Python model labelled, a condition on a machine's signals."""

from dataclasses import dataclass

import numpy as np

from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search.logic import Logic, Word
from pytest_hwgen.search.stepper import Words

_MAX_SPLITS = 48
_MIN_EXAMPLES = 3


@dataclass(frozen=True)
class Condition:
    literal: int
    exact: bool
    """It agrees with every example."""


def learn(logic: Logic, signals: Word, waves: Words, true: Words, false: Words) -> Condition:
    """A decision tree that holds for no `false` example, and for as many `true` ones as it can.

    `waves` has a row of bits for each signal, with one bit for each example. Of signals that
    serve equally well, the first is taken.
    """
    splits, exact = 0, True

    def tree(true: Words, false: Words, waves: Words) -> int:
        nonlocal splits, exact
        trues, falses = _count(true), _count(false)
        if trues >= _MIN_EXAMPLES and not falses:
            return TRUE
        if trues >= _MIN_EXAMPLES and splits < _MAX_SPLITS and len(signals):
            if 2 * len(used := np.flatnonzero(true | false)) < len(true):
                true, false, waves = true[used], false[used], waves[:, used]
            high_true, high_false = _count(waves & true), _count(waves & false)
            cost = _entropy(high_true, high_false)
            cost += _entropy(trues - high_true, falses - high_false)
            best = int(cost.argmin())
            if cost[best] < _entropy(trues, falses):
                splits += 1
                high = tree(true & waves[best], false & waves[best], waves)
                low = tree(true & ~waves[best], false & ~waves[best], waves)
                return logic.mux(signals[best], high, low)
        exact &= not trues
        return FALSE

    return Condition(tree(true, false, waves), exact)


def _count(bits: Words) -> Words:
    counts: Words = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts


def _entropy(trues: Words, falses: Words) -> Words:
    """Rounded, so that the last bits of a logarithm never decide between two signals."""
    total, first, second = (n * np.log(np.maximum(n, 1)) for n in (trues + falses, trues, falses))
    entropy: Words = np.round(total - first - second, 4)
    return entropy
