import math
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

SLOW = [(255, 1), (255, 128), (255, 254), (255, 248), (235, 236), (233, 144)]
PLAIN = [(0, 0), (0, 1), (0, 128), (0, 255), (128, 128), (192, 64), (255, 255)]


def pairs(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    factor = rng.randint(1, 1 << rng.randint(1, 7))
    yield {name: factor * rng.randint(1, 255 // factor) for name in "ab"}


test_gcd = Problem(
    spec="""
    `divisor` is the greatest common divisor of the unsigned numbers `a` and `b`. If either of them
    is zero, `divisor` is the other.
    """,
    bench=Stream(
        lambda a, b: math.gcd(a, b),
        cases=[{"a": a, "b": b} for pair in SLOW + PLAIN for a, b in (pair, pair[::-1])],
        assume=True,
        stimulus=pairs,
        max_latency=25,
    ),
    topics=["arithmetic"],
    free={
        "if (x_q > y_q) x_q <= (x_q - y_q) >> 0;": "Halving a cycle later is still in time.",
        "else y_q <= (y_q - x_q) >> 0;": "Halving a cycle later is still in time.",
    },
)
