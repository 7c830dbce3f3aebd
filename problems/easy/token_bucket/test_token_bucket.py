from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Bucket:
    def __init__(self) -> None:
        self.tokens = 200

    def step(self, refill: int, request: int, cost: int) -> dict[str, int]:
        held = self.tokens
        grant = request and cost <= held
        self.tokens = min(200, held - cost * grant + 8 * refill)
        return {"grant": grant, "tokens": held}


def moods(rng: Random) -> Iterator[dict[str, int]]:
    refills, requests = rng.choice([(0.9, 0.05), (0.9, 0.3), (0.5, 0.9), (0.1, 0.9)])
    for _ in range(rng.randint(5, 50)):
        yield {"refill": rng.random() < refills, "request": rng.random() < requests}


def packets(rng: Random) -> Iterator[dict[str, int]]:
    for cycle in range(4):
        yield {"refill": cycle == 0, "request": rng.random() < 0.1}


test_token_bucket = Problem(
    spec="""
    Limit a rate with a bucket that holds at most 200 tokens, and is full after a reset.

    `tokens` is the number in the bucket at the start of the cycle. `grant` is high if `request` is
    high and the unsigned `cost` is no more than `tokens`. A cost of 0 is allowed.

    At the end of the cycle, a granted cost is taken out. Then, if `refill` is high, 8 tokens are
    put in, and any beyond 200 are lost. A request that is not granted is not remembered.
    """,
    bench=Clocked(Bucket, latency=0, assume=True, stimulus=moods, workload=packets, cycles=2000),
    topics=["counter", "arbiter"],
)
