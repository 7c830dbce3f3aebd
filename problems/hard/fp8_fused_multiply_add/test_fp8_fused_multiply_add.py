import math
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

MAGNITUDES = [(n % 8 + 8 * (n >= 8)) * 2.0 ** (max(n // 8, 1) - 10) for n in range(127)]
EDGES = [0, 0x80, 1, 0x87, 0x38, 0x7E, 0xFE, 0x7F]


def value(code: int) -> float:
    magnitude = math.nan if code % 128 == 127 else MAGNITUDES[code % 128]
    return -magnitude if code >= 128 else magnitude


def nearest(number: float) -> int:
    if math.isnan(number):
        return 0x7F
    code = min(range(127), key=lambda n: (abs(MAGNITUDES[n] - abs(number)), n % 2))
    return code + 128 * (math.copysign(1, number) < 0)


def multiply_add(in_valid: int, a: int, b: int, c: int) -> dict[str, int | None]:
    true = value(a) * value(b) + value(c)  # a double holds it exactly
    return {"out_valid": in_valid, "result": nearest(true) if in_valid else None}


def corners(rng: Random) -> Iterator[dict[str, int]]:
    """The addend nearly cancels the product, or is just large enough to break a tie."""
    a, b = (rng.getrandbits(8) & rng.choice([0xFF, 0xFF, 0xFC, 0x9F]) for _ in range(2))
    opposite = nearest(-value(a) * value(b))
    tiny = rng.getrandbits(8) & 0x83
    c = rng.choice([rng.getrandbits(8), tiny, opposite, opposite ^ rng.getrandbits(8) & 0x9F])
    yield {"in_valid": 1, "a": a, "b": b, "c": c}


def dot_products(rng: Random) -> Iterator[dict[str, int]]:
    a, b, c = (nearest(rng.gauss(0, spread)) for spread in (2, 0.5, 4))
    yield {"in_valid": 1, "a": a, "b": b, "c": c}


test_fp8_fused_multiply_add = Problem(
    spec="""
    A fused multiply-add for 8-bit floating-point numbers (E4M3). Bit 7 is the sign, bits 6:3 are
    the exponent e, and bits 2:0 are the fraction f. The magnitude is f * 2^-9 if e is 0, and
    otherwise (8 + f) * 2^(e - 10), except that 0x7F and 0xFF are NaN. There is no infinity, and the
    largest magnitude is 448.

    For a cycle in which `in_valid` is high, `out_valid` is 1 and `result` is `a` * `b` + `c`:

    - If any operand is NaN, `result` is 0x7F.
    - Otherwise the exact value is rounded once, to the nearest number, and a tie goes to the even
      fraction. A magnitude above 448 becomes 448. The product alone is neither rounded nor limited.
    - A value that is not zero keeps its sign, even if it rounds to zero. An exact zero is +0,
      unless the product and `c` are both -0. The product's sign is the XOR of the signs of `a` and
      `b`.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        multiply_add,
        latency=(1, 6),
        cases=[
            {"in_valid": 1, "a": a, "b": b, "c": c} for a in EDGES for b in EDGES for c in EDGES
        ],
        assume=True,
        stimulus=corners,
        workload=dot_products,
        cycles=2500,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["floating_point"],
)
