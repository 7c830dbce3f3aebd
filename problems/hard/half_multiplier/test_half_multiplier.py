import math
import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

EDGES = [0, 1, 0x3FF, 0x400, 0x3800, 0x3BFF, 0x3C00, 0x3C01, 0x7BFF, 0x7C00, 0x7C01, 0x7E00]


def value(half: int) -> float:
    return float(struct.unpack(">e", half.to_bytes(2))[0])


def nearest_half(number: float) -> int:
    if abs(number) >= 65520:
        number = math.copysign(math.inf, number)
    return int.from_bytes(struct.pack(">e", number))


def multiply(in_valid: int, a: int, b: int) -> dict[str, int | None]:
    if not in_valid:
        return {"out_valid": 0, "product": None, "inexact": None}
    true = value(a) * value(b)  # a double holds it exactly
    if math.isnan(true):
        return {"out_valid": 1, "product": 0x7E00, "inexact": 0}
    product = nearest_half(true)
    return {"out_valid": 1, "product": product, "inexact": value(product) != true}


def corners(rng: Random) -> Iterator[dict[str, int]]:
    """Short fractions make ties, and the exponents aim at both ends of the range."""

    def half(exponent: int) -> int:
        bits, place = rng.getrandbits(10), rng.randrange(11)
        fraction = rng.choice([bits, bits << place, bits >> place, 1 << place, -1 << place])
        magnitude = min(max(exponent, 0), 31) << 10 | fraction % 1024
        return rng.getrandbits(1) << 15 | (rng.choice(EDGES) if rng.random() < 0.08 else magnitude)

    exponent = rng.choice([0, rng.randrange(32), rng.randrange(32)])
    total = rng.choice([rng.randint(2, 17), rng.randint(43, 47), exponent + rng.randrange(32)])
    a, b = half(exponent), half(total - exponent)
    if 0 < abs(value(a)) < math.inf and rng.random() < 0.15:  # rounding may carry into the exponent
        b = nearest_half(2.0 ** rng.choice([-25, -14, 0, 16]) / value(a))
    a, b = rng.sample([a, b], 2)
    yield {"in_valid": 1, "a": a, "b": b}


def activations(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1, "a": nearest_half(rng.gauss(0, 2)), "b": nearest_half(rng.gauss(0, 0.1))}


test_half_multiplier = Problem(
    spec="""
    Multiply two IEEE 754 half-precision numbers. Bit 15 is the sign, bits 14:10 are the exponent e,
    and bits 9:0 are the fraction f.

    | e | Magnitude |
    |---|---|
    | 0 | f * 2^-24: zero or subnormal |
    | 1 to 30 | (1024 + f) * 2^(e - 25) |
    | 31 | infinity if f is 0, otherwise NaN |

    For a cycle in which `in_valid` is high, `out_valid` is 1 and `product` is `a` * `b`:

    - If either operand is NaN, or one is infinite and the other zero, `product` is 0x7E00.
    - Otherwise its sign is the XOR of the operands' signs, even when it is zero or infinite. An
      infinite operand gives infinity.
    - A finite product is rounded to the nearest number, subnormals included, and a tie goes to the
      even fraction. A magnitude of 65520 or more becomes infinity.
    - `inexact` is 1 when both operands are finite and `product` differs from their true product.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        multiply,
        latency=(1, 5),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        cases=[{"in_valid": 1, "a": a, "b": b} for a in EDGES for b in EDGES],
        assume=True,
        stimulus=corners,
        workload=activations,
        cycles=3000,
    ),
    topics=["floating_point"],
)
