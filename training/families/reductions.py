"""Several operands joined by a few operators, one after another or side by side."""

import functools
import operator

from training import blocks
from training.families.base import Architectures, family
from training.families.parts import Binary, below, held
from training.nets import Net, cat, either, mux


def _chain_or_tree(join: Binary, terms: list[Net]) -> Architectures:
    orders = (terms, terms[::-1])
    return {
        "chain": either("direction", *(functools.reduce(join, order) for order in orders)),
        "tree": either("direction", *(blocks.tree(join, order) for order in orders)),
    }


@family((3,) * 4, (6,) * 4)
def product_of_four(*values: Net) -> Architectures:
    return _chain_or_tree(operator.mul, [value.wide(4 * value.width) for value in values])


@family((4,) * 4, (10,) * 4)
def mean_of_four(*values: Net) -> Architectures:
    sums = _chain_or_tree(operator.add, [value.wide(value.width + 2) for value in values])
    return {name: held(total[2:]) for name, total in sums.items()}


@family((4,) * 4, (7,) * 6)
def saturating_mixer(*values: Net) -> Architectures:
    def clipped(a: Net, b: Net) -> Net:
        total = a.wide(a.width + 1) + b
        return either(
            "clip", mux(total[-1], -1, total[:-1]), total[:-1] | total[-1].repeat(a.width)
        )

    return _chain_or_tree(clipped, list(values))


@family((3,) * 5, (6,) * 6)
def highest_bidder(*bids: Net) -> Architectures:
    """The later of two equal bids wins."""

    def winner(a: Net, b: Net) -> Net:
        return either("side", mux(below(b[3:], a[3:]), a, b), mux(~(b[3:] < a[3:]), b, a))

    entries = [cat(*(n >> place & 1 for place in range(3)), bid) for n, bid in enumerate(bids)]
    return {"chain": functools.reduce(winner, entries), "tree": blocks.tree(winner, entries)}


@family((4, 4, 4), (10, 10, 10))
def limiter(x: Net, low: Net, high: Net) -> Architectures:
    """Where the limits cross, the upper one holds."""
    raised = blocks.larger(x, low)
    return {
        "one after the other": either(
            "tie", mux(high < raised, high, raised), mux(raised < high, raised, high)
        ),
        "side by side": mux((high < x) | (high < low), high, raised),
    }
