from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Tracker:
    def __init__(self) -> None:
        self.orders = [[0, 1, 2, 3] for _ in range(4)]

    def step(self, access: int, demote: int, index: int, way: int) -> int | None:
        if not access:
            return None
        order = self.orders[index]
        victim = order[0]
        order.remove(way)
        order.insert(0 if demote else 3, way)
        return victim


def accesses(rng: Random) -> Iterator[dict[str, int]]:
    yield {"access": 1, "demote": rng.random() < 0.2}


def local_accesses(rng: Random) -> Iterator[dict[str, int]]:
    """A program uses a cache line a few times before it moves on."""
    line = {"access": 1, "index": rng.randrange(4), "way": rng.randrange(4)}
    for _ in range(rng.randint(1, 4)):
        yield {**line, "demote": rng.random() < 0.03}


test_lru_tracker = Problem(
    spec="""
    True least-recently-used replacement for a cache of four sets with four ways each. Every set
    keeps its ways in an order from least to most recently used. After reset that order is 0, 1, 2,
    3 in all sets.

    In a cycle with `access` high, `victim` is the least recently used way of set `index`, as of the
    start of the cycle. At the end of the cycle, way `way` of that set becomes its most recently
    used or, if `demote` is high, its least recently used. The other three ways keep their order
    among themselves, and the other sets do not change.

    With `access` low nothing changes, and `victim` may have any value.
    """,
    bench=Clocked(
        Tracker,
        latency=0,
        idle={"access": 0},
        assume=True,
        stimulus=accesses,
        workload=local_accesses,
    ),
    topics=["cache"],
)
