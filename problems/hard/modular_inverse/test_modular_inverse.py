import math
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def invert(value: int, modulus: int) -> dict[str, int]:
    exists = math.gcd(value, modulus) == 1
    return {"exists": exists, "inverse": pow(value, -1, modulus) if exists else 0}


def operands(rng: Random) -> Iterator[dict[str, int]]:
    yield {"value": rng.getrandbits(6), "modulus": rng.randrange(3, 64, 2)}


def field_elements(rng: Random) -> Iterator[dict[str, int]]:
    prime = rng.choice([37, 41, 43, 47, 53, 59, 61])
    for _ in range(16):
        yield {"value": rng.randrange(1, prime), "modulus": prime}


test_modular_inverse = Problem(
    spec="""
    Find a modular inverse. All numbers are unsigned. `modulus` is odd and at least 3, need not be
    prime, and may differ from one input to the next. `value` can be anything, even 0 or more than
    `modulus`.

    If `value` and `modulus` have no common factor above 1, `exists` is 1, and `inverse` is the
    number below `modulus` whose product with `value` leaves the remainder 1 when divided by
    `modulus`. Otherwise both outputs are 0.
    """,
    bench=Stream(
        invert,
        assume=lambda value, modulus: modulus % 2 and modulus >= 3,
        cases=[
            {"value": v, "modulus": m}
            for m in (3, 33, 61, 63)
            for v in (0, 1, 2, 31, 32, 48, 61, 62, 63)
        ],
        stimulus=operands,
        workload=field_elements,
        max_latency=24,
        transfers=320,
    ),
    topics=["arithmetic"],
    free={
        "modulus[0] stuck at 1": "the modulus is odd",
        "if (u <= v) {u, v, x, y} = {v, u, y, x};": "when u equals v, x is as good as y",
        "x = x <= y ? x - y + modulus_q : x - y;": "the modulus stands in for 0, and is no inverse",
    },
)
