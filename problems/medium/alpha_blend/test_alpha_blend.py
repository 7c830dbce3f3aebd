from collections.abc import Iterator
from fractions import Fraction
from random import Random

from pytest_hwgen import Clocked, Problem


def blend(in_valid: int, front: int, back: int, alpha: int) -> dict[str, int | None]:
    exact = back + (front - back) * Fraction(alpha, 63)
    return {"out_valid": in_valid, "blended": round(exact) if in_valid else None}


def close_calls(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1}
    while True:
        front, back, alpha = (rng.getrandbits(6) for _ in range(3))
        if (front - back) * alpha % 63 in (31, 32):
            yield {"in_valid": 1, "front": front, "back": back, "alpha": alpha}
            return


def pixels(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1}


test_alpha_blend = Problem(
    spec="""
    Blend one colour channel of two pixels. `out_valid` repeats `in_valid`. When `in_valid` is high,
    `blended` is (`alpha` * `front` + (63 - `alpha`) * `back`) / 63, rounded to the nearest integer;
    a tie can't occur. Otherwise `blended` may have any value. All values are unsigned.
    """,
    bench=Clocked(
        blend,
        latency=(1, 4),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=close_calls,
        workload=pixels,
    ),
    topics=["fixed_point"],
)
