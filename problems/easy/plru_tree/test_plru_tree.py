from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Tree:
    def __init__(self) -> None:
        self.used: list[int] = []

    def step(self, touch: int, way: int) -> int:
        # Each split leads away from the side that was used last.
        ways = range(16)
        while len(ways) > 1:
            lower, upper = ways[: len(ways) // 2], ways[len(ways) // 2 :]
            latest = next((used for used in reversed(self.used) if used in ways), None)
            ways = upper if latest in lower else lower
        if touch:
            self.used = [*(used for used in self.used if used != way), way]
        return ways[0]


def hits_and_misses(rng: Random) -> Iterator[dict[str, int]]:
    tree = Tree()
    misses = rng.choice([0.2, 0.6, 1.0])
    while True:
        way = tree.step(0, 0) if rng.random() < misses else rng.randrange(16)
        tree.step(1, way)
        yield {"touch": 1, "way": way}


test_plru_tree = Problem(
    spec="""
    Choose which of a cache set's 16 ways to replace, by tree pseudo-LRU. The ways, 0 to 15 in
    order, are the leaves of a full binary tree. Each of its 15 inner nodes points to its lower half
    or its upper half. After a reset, all point to the lower half.

    `victim` is the way that is reached from the root by following the pointers, as they are at the
    start of the cycle.

    If `touch` is high, then at the end of the cycle each of the four nodes above `way` is made to
    point to the half that does not hold `way`. The other nodes are unchanged.
    """,
    bench=Clocked(
        Tree,
        latency=0,
        idle={"touch": 0},
        assume=True,
        stimulus=hits_and_misses,
        workload=lambda rng: [{"touch": 1}],
    ),
    topics=["cache"],
)
