import math
import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem

EDGES = [sign | n for sign in (0, 0x8000) for n in (0, 1, 0x3C00, 0x7BFF, 0x7C00, 0x7C01, 0x7FFF)]


def value(half: int) -> float:
    return float(struct.unpack(">e", half.to_bytes(2, "big"))[0])


def compare(a: int, b: int) -> dict[str, int]:
    numbers = [half for half in (a, b) if not math.isnan(value(half))]
    return {
        "less": value(a) < value(b),
        "equal": value(a) == value(b),
        "unordered": len(numbers) < 2,
        "minimum": min(numbers, key=lambda half: (value(half), -half), default=0x7E00),
    }


def pairs(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    a = rng.getrandbits(16)
    yield {"a": a, "b": a ^ rng.getrandbits(rng.randint(1, 16))}
    yield {"a": a, "b": a ^ 1 << rng.randrange(16)}
    edge = rng.choice(EDGES) ^ 1 << rng.randrange(16)
    yield dict(zip(rng.sample("ab", 2), (edge, rng.choice([a, *EDGES])), strict=True))


def any_pair(rng: Random) -> Iterator[dict[str, int]]:
    yield {}


test_half_compare = Problem(
    spec="""
    Compare two IEEE 754 half-precision values. Each has the sign in bit 15, the exponent in bits
    14:10 and the fraction in bits 9:0. A value is a NaN if its exponent is all ones and its
    fraction is not zero. Infinities and subnormals compare as the numbers that they stand for.

    - `unordered` is high when `a` or `b` is a NaN. Then `less` and `equal` are both low.
    - Otherwise `less` is high when `a` < `b`, and `equal` when `a` = `b`. Here -0 equals +0.
    - `minimum` is the smaller input, and here -0 is smaller than +0. If just one input is a NaN,
      `minimum` is the other. If both are, it is 0x7E00.
    """,
    bench=Combinational(
        compare,
        cases=[{"a": a, "b": b} for a in EDGES for b in EDGES],
        assume=True,
        stimulus=pairs,
        workload=any_pair,
    ),
    topics=["floating_point"],
)
