from collections import Counter
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Histogram:
    def __init__(self) -> None:
        self.totals: Counter[int] = Counter()

    def step(self, clear: int, add: int, bucket: int) -> int:
        if clear:
            self.totals.clear()
        self.totals[bucket] += add
        return min(self.totals[bucket], 15)


def clusters(rng: Random) -> Iterator[dict[str, int]]:
    buckets, clearing = rng.sample(range(8), rng.choice([1, 2, 3, 8])), rng.choice([0, 0, 0.15])
    for _ in range(rng.randint(4, 40)):
        yield {
            "bucket": rng.choice(buckets),
            "add": rng.random() < 0.7,
            "clear": rng.random() < clearing,
        }


test_histogram = Problem(
    spec="""
    Keep a count for each of eight buckets. All are 0 after reset. In each cycle, in this order:

    1. If `clear` is high, all the counts become 0.
    2. If `add` is high, the count of `bucket` goes up by one, unless it is already 15.
    3. The output `count` for the cycle is the count of `bucket`.

    The same bucket may come in any number of cycles in a row.
    """,
    bench=Clocked(Histogram, latency=(1, 2), assume=True, stimulus=clusters),
    topics=["memory", "counter"],
)
