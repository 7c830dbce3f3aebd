from collections.abc import Iterator
from fractions import Fraction
from random import Random

from pytest_hwgen import Problem, Stream

EDGES = [0, 0x7F, 0x80, 0x3F80, 0x3FFF, 0x7F7F, 0x7F80, 0x7F81, 0x7FC0]
INFINITY, NAN = 0x7F80, 0x7FC0


def divide(a: int, b: int) -> int:
    sign = (a ^ b) & 0x8000
    a, b = (n % 0x8000 if n & INFINITY else 0 for n in (a, b))
    if max(a, b) > INFINITY or (a == b and a in (0, INFINITY)):
        return NAN
    if a == INFINITY or b == 0:
        return sign | INFINITY
    if a == 0 or b == INFINITY:
        return sign
    ratio, exponent = Fraction(128 + a % 128, 128 + b % 128), a // 128 - b // 128 + 127
    if ratio < 1:
        ratio, exponent = 2 * ratio, exponent - 1
    magnitude = 128 * exponent + round(128 * ratio) - 128
    return sign | (min(magnitude, INFINITY) if magnitude >= 128 else 0)


def corners(rng: Random) -> Iterator[dict[str, int]]:
    """The exponents aim at both ends of the range."""
    gap = rng.choice([rng.randint(-128, -124), rng.randint(126, 129), rng.randint(-254, 254)])
    exponent = rng.randint(max(0, -gap), min(255, 255 - gap))
    a, b = (rng.getrandbits(16) & 0x807F | e << 7 for e in (exponent + gap, exponent))
    yield {"a": a, "b": b}
    yield rng.choice([{}, {"a": a, "b": b & 0xFF80 | (a + rng.randint(-1, 1)) % 128}])


def moderate(rng: Random) -> Iterator[dict[str, int]]:
    yield {name: rng.getrandbits(16) & 0x807F | rng.randint(122, 132) << 7 for name in "ab"}


test_bfloat_divider = Problem(
    spec="""
    Divide `a` by `b`. All three numbers are bfloat16 without subnormals: bit 15 is the sign, bits
    14:7 are the exponent e, and bits 6:0 are the fraction f.

    | e | Magnitude |
    |---|---|
    | 0 | zero, whatever f is |
    | 1 to 254 | (128 + f) * 2^(e - 134) |
    | 255 | infinity if f is 0, otherwise NaN |

    - If either operand is NaN, or both are zero, or both are infinite, `quotient` is 0x7FC0. In
      every other case its sign is the XOR of the operands' signs.
    - Otherwise, an infinite `a` or a zero `b` gives infinity, and a zero `a` or an infinite `b`
      gives zero. A zero result always has f = 0.
    - Any other quotient is rounded to the nearest number with eight significant bits, as if the
      exponent had no limits. A magnitude that is then below 2^-126 becomes zero, and one of 2^128
      or more becomes infinity.
    """,
    bench=Stream(
        divide,
        cases=[{"a": a, "b": b} for a in EDGES for b in EDGES],
        assume=True,
        stimulus=corners,
        workload=moderate,
        max_latency=24,
        transfers=320,
    ),
    topics=["floating_point"],
)
