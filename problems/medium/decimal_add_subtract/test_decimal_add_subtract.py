from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

LIMIT = 10**6


def packed(number: int) -> int:
    return int(str(number % LIMIT), 16)


def calculate(a: int, b: int, subtract: int) -> dict[str, int]:
    x, y = int(f"{a:x}"), int(f"{b:x}")
    total = x - y if subtract else x + y
    return {"result": packed(abs(total)), "carry": total >= LIMIT, "negative": total < 0}


def any_pair(rng: Random) -> Iterator[dict[str, int]]:
    yield {"a": packed(rng.randrange(LIMIT)), "b": packed(rng.randrange(LIMIT))}


def long_carries(rng: Random) -> Iterator[dict[str, int]]:
    yield from any_pair(rng)
    x = rng.randrange(LIMIT)
    offset = rng.randint(-3, 3) * 10 ** rng.randrange(6) + rng.choice([0, 0, 1, -1])
    yield {"a": packed(x), "b": packed(x + offset), "subtract": 1}
    yield {"a": packed(x), "b": packed(offset - x), "subtract": 0}


test_decimal_add_subtract = Problem(
    spec="""
    Add or subtract two unsigned six-digit decimal numbers. `a`, `b` and `result` hold four bits for
    each digit, with the units in bits 3:0. No input digit is ever above 9.

    - When `subtract` is 0, `result` is the last six digits of `a` + `b`. `carry` is high if the sum
      has a seventh digit, and `negative` is low.
    - When `subtract` is 1, `result` is the magnitude of `a` - `b`, not a ten's complement.
      `negative` is high if `a` is less than `b`, and `carry` is low.
    """,
    bench=Stream(
        calculate,
        assume=lambda a, b, subtract: f"{a:x}{b:x}".isdigit(),
        cases=[
            {"a": a, "b": b, "subtract": subtract}
            for a in (0, 1, 0x999999)
            for b in (0, 1, 0x999999)
            for subtract in (0, 1)
        ],
        stimulus=long_carries,
        workload=any_pair,
        max_latency=14,
    ),
    topics=["arithmetic"],
)
