from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

NOT_REAL = 0x80
EDGES = [0, 1, 2, 0x3F, 0x40, 0x7E, 0x7F, 0x80, 0x81, 0xC0, 0xFF]


def magnitude(bits: str) -> float:
    """The value of the bits after a positive posit's sign, however many there are."""
    run = len(bits) - len(bits.lstrip(bits[0]))
    regime = run - 1 if bits[0] == "1" else -run
    rest = bits[run + 1 :].ljust(8, "0")
    return 2.0 ** (2 * regime + int(rest[0])) * (1 + int(rest[1:], 2) / 128)


def value(posit: int) -> float:
    return magnitude(f"{posit:07b}") if posit < 128 else -value(256 - posit)


# Rounding the bit string is the same as comparing with the posit that is one bit longer.
BORDERS = {code: magnitude(f"{code:07b}1") for code in range(1, 127)}


def nearest(number: float) -> int:
    size = abs(number)
    code = 1 + sum(
        size > border or (size == border and n % 2 == 1) for n, border in BORDERS.items()
    )
    return code if number > 0 else 256 - code


def multiply(in_valid: int, a: int, b: int) -> dict[str, int | None]:
    if not in_valid:
        return {"out_valid": 0, "product": None}
    if NOT_REAL in (a, b):
        return {"out_valid": 1, "product": NOT_REAL}
    return {"out_valid": 1, "product": nearest(value(a) * value(b)) if a and b else 0}


def operands(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1}
    yield {"in_valid": 1, "a": rng.getrandbits(8), "b": rng.getrandbits(8)}


def activations(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1, "a": nearest(rng.gauss(0, 2)), "b": nearest(rng.gauss(0, 0.5))}


test_posit_multiplier = Problem(
    spec="""
    Multiply two 8-bit posits that have one exponent bit. 0x00 is zero and 0x80 is NaR (not a real).
    Any other code with bit 7 set is minus the value of its two's complement. In a positive code,
    bits 6:0 hold, from the top:

    1. The regime: a run of n equal bits, and the opposite bit that ends it unless the run fills all
       seven. k is n - 1 for a run of ones, and -n for a run of zeros.
    2. The exponent bit e, which is 0 if there is no room for it.
    3. The bits that are left, if any: a binary fraction f, from 0 up to but not including 1.

    Its value is 2^(2k + e) * (1 + f). So 0x01 is 2^-12, 0x40 is 1, 0x58 is 3 and 0x7F is 2^12.

    For a cycle in which `in_valid` is high, `out_valid` is 1 and `product` is `a` * `b`:

    - If either operand is NaR, it is NaR. Otherwise, if either is zero, it is zero.
    - A magnitude of 2^12 or more has the code 0x7F, and one of 2^-12 or less has 0x01.
    - Any other magnitude is written as above with as many bits as it needs, and that bit string is
      rounded to its first seven bits: to the nearest, with a tie going to the even code. Where the
      exponent bit is cut off, this need not be the nearest value.
    - A negative product is the two's complement of its magnitude's code.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        multiply,
        latency=(1, 5),
        cases=[{"in_valid": 1, "a": a, "b": b} for a in EDGES for b in EDGES],
        assume=True,
        stimulus=operands,
        workload=activations,
        cycles=2500,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["floating_point"],
)
