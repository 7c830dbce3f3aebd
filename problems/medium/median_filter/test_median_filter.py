from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class MedianFilter:
    def __init__(self) -> None:
        self.window = [0] * 5

    def step(self, in_valid: int, sample: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "median": None}
        self.window = [*self.window[1:], sample]
        return {"out_valid": 1, "median": sorted(self.window)[2]}


def clusters(rng: Random) -> Iterator[dict[str, int]]:
    base, spread = rng.getrandbits(8), rng.choice([1, 2, 3, 5, 8, 8])
    for _ in range(rng.randint(2, 12)):
        yield {"in_valid": 1, "sample": base ^ rng.getrandbits(spread)}


def spiky_signal(rng: Random) -> Iterator[dict[str, int]]:
    level = 128
    while True:
        level = min(max(level + rng.randint(-12, 12), 0), 255)
        yield {"in_valid": 1, "sample": rng.getrandbits(8) if rng.random() < 0.1 else level}


test_median_filter = Problem(
    spec="""
    An unsigned `sample` arrives in each cycle in which `in_valid` is high. The outputs for such a
    cycle are `out_valid` = 1 and `median`: the third smallest of this sample and the four before
    it. Equal samples each count. Until five samples have arrived since reset, the missing ones
    count as 0.

    For any other cycle, `out_valid` is 0 and `median` may have any value.
    """,
    bench=Clocked(
        MedianFilter,
        latency=(1, 3),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=clusters,
        workload=spiky_signal,
    ),
    topics=["filter"],
)
