"""Truth tables as integers: bit m holds the value where variable i is bit i of m."""

import functools
from collections.abc import Sequence


@functools.cache
def ones(size: int) -> int:
    return (1 << (1 << size)) - 1


@functools.cache
def variable(index: int, size: int) -> int:
    half = 1 << index
    return ones(size) // ((1 << half) + 1) << half


def cofactors(table: int, index: int, size: int) -> tuple[int, int]:
    """The table with a variable held low, and held high."""
    mask, half = variable(index, size), 1 << index
    low, high = table & ~mask, table & mask
    return low | low << half, high | high >> half


def compose(table: int, arguments: Sequence[int], true: int) -> int:
    """Applies `table` to each bit of the `arguments`. `true` is all ones at their width."""
    values = [0, true]
    steps, root = diagram(table, len(arguments))
    for index, low, high in steps:
        values.append(values[high] & arguments[index] | values[low] & ~arguments[index])
    return values[root]


@functools.lru_cache(maxsize=1 << 14)
def diagram(table: int, size: int) -> tuple[list[tuple[int, int, int]], int]:
    """A BDD as (variable, low, high) steps, and its root. 0 and 1 are constants; i + 2, step i."""
    steps: list[tuple[int, int, int]] = []

    @functools.cache
    def build(part: int, size: int) -> int:
        if part in (0, ones(size)):
            return part & 1
        low = build(part & ones(size - 1), size - 1)
        high = build(part >> (1 << size - 1), size - 1)
        if low == high:
            return low
        steps.append((size - 1, low, high))
        return len(steps) + 1

    return steps, build(table, size)
