from collections.abc import Iterator
from fractions import Fraction
from random import Random

from pytest_hwgen import Combinational, Problem


def narrow(value: int) -> dict[str, int]:
    nearest = round(Fraction(value, 256))
    result = max(-2048, min(2047, nearest))
    return {"result": result, "clamped": result != nearest}


def any_size(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    yield {"value": rng.randrange(-(2**19), 2**19)}


def seldom_too_large(rng: Random) -> Iterator[dict[str, int]]:
    yield {"value": round(rng.gauss(0, 2**18))}


WHOLES = [sign * 2**bit + step for bit in range(15) for sign in (1, -1) for step in (-2, -1, 0)]
FRACTIONS = [0, 127, 128, 255, *(128 + 2**bit for bit in range(7))]

test_round_and_clamp = Problem(
    spec="""
    Narrow a signed fixed-point number. Round `value` / 256 to the nearest integer; if it lies
    halfway between two, take the even one.

    If that integer is from -2048 to 2047, it is the `result` and `clamped` is low. Otherwise
    `result` is the nearer of those two limits and `clamped` is high.
    """,
    bench=Combinational(
        narrow,
        assume=True,
        stimulus=any_size,
        workload=seldom_too_large,
        cases=[
            {"value": 256 * whole + part}
            for whole in [*WHOLES, 2**15 - 1, -(2**15)]
            for part in FRACTIONS
        ],
    ),
    topics=["fixed_point"],
)
