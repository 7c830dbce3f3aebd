"""Tells a lookup table from a formula or a priority chain that has the same values."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from pytest_hwgen.similarity.canonical import truth
from pytest_hwgen.similarity.canonical.circuit import Circuit

_FEWEST_ROWS = 3
_SMALL_GATE = 3


def address(circuit: Circuit, conditions: Iterable[set[int]]) -> list[int]:
    """A lookup table's address bits, or none, given the nodes that each condition tests.

    A table's rows all test the same signals. In a priority chain, no two conditions do.
    """
    uses = Counter(map(frozenset, conditions))
    tested: set[int] = set().union(*uses)
    listed: set[int] = set().union(*(nodes for nodes, n in uses.items() if n >= _FEWEST_ROWS))
    if not listed or not tested.isdisjoint(circuit.machines):
        return []
    # A tree of two-way choices tests its first signals only once or twice.
    return [2 * number for number in (listed if max(map(len, uses)) > 1 else tested)]


def only_a_gate(controls: Sequence[int], table: int, listed: Collection[int]) -> bool:
    """Whether a lookup table is just a small AND, OR or XOR, or decodes a single address."""
    true = truth.ones(len(controls))
    halves = {s: truth.cofactors(table, index, len(controls)) for index, s in enumerate(controls)}
    used = {signal: pair for signal, pair in halves.items() if pair[0] != pair[1]}
    product = any(all(forced in pair for pair in used.values()) for forced in (0, true))
    if len(used) > _SMALL_GATE:
        return product and used.keys() >= set(listed)
    return product or all(low ^ high == true for low, high in used.values())
