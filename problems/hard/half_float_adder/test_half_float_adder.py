import math
import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

NEAREST, TO_ZERO, DOWN, UP = range(4)
EDGES = [0, 1, 0x3FF, 0x400, 0x3C00, 0x4C00, 0x7BFF, 0x7C00, 0x7C01]


def value(half: int) -> float:
    return float(struct.unpack(">e", half.to_bytes(2))[0])


def bits(number: float) -> int:
    return int.from_bytes(struct.pack(">e", number))


def rounded_sum(a: int, b: int, mode: int) -> int:
    true = value(a) + value(b)  # a double holds it exactly
    if math.isnan(true):
        return 0x7E00
    if true == 0 and a != b:
        return 0x8000 if mode == DOWN else 0
    if true == 0 or math.isinf(true):
        return bits(true)
    unit = 2.0 ** max(math.frexp(true)[1] - 11, -24)
    rounders = (round, math.trunc, math.floor, math.ceil)
    result = rounders[mode](true / unit) * unit
    if abs(result) > 65504:
        outwards = mode in (NEAREST, UP if true > 0 else DOWN)
        result = math.copysign(math.inf if outwards else 65504, true)
    return bits(result)


def add(in_valid: int, a: int, b: int, mode: int) -> dict[str, int | None]:
    return {"out_valid": in_valid, "sum": rounded_sum(a, b, mode) if in_valid else None}


def corners(rng: Random) -> Iterator[dict[str, int]]:
    """Short fractions make ties, and near neighbours cancel."""

    def half(exponent: int) -> int:
        some, place = rng.getrandbits(10), rng.randrange(11)
        fraction = rng.choice([some, some << place, some >> place, 1 << place, -1 << place])
        return (
            rng.choice(EDGES) if rng.random() < 0.06 else max(exponent, 0) << 10 | fraction % 1024
        )

    exponent = rng.choice([rng.randrange(12), 30, rng.randrange(32), rng.randrange(32)])
    a = half(exponent)
    near = abs(a - (rng.getrandbits(10) >> rng.randrange(11)))
    others = [half(exponent - rng.randrange(span)) for span in (3, 15, 31)]
    a, b = (n | rng.getrandbits(1) << 15 for n in rng.sample([a, rng.choice([near, *others])], 2))
    yield {"in_valid": 1, "a": a, "b": b}


def partial_sums(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1, "a": bits(rng.gauss(0, 8)), "b": bits(rng.gauss(0, 1)), "mode": NEAREST}


test_half_float_adder = Problem(
    spec="""
    Add two IEEE 754 half-precision numbers. Bit 15 is the sign, bits 14:10 are the exponent e, and
    bits 9:0 are the fraction f.

    | e | Magnitude |
    |---|---|
    | 0 | f * 2^-24: zero or subnormal |
    | 1 to 30 | (1024 + f) * 2^(e - 25) |
    | 31 | infinity if f is 0, otherwise NaN |

    `mode` says how to round: 0 to the nearest, with a tie going to the even fraction; 1 towards
    zero; 2 towards minus infinity; 3 towards plus infinity.

    For a cycle in which `in_valid` is high, `out_valid` is 1 and `sum` is `a` + `b`:

    - If either operand is NaN, or they are infinities of opposite signs, `sum` is 0x7E00. Otherwise
      an infinite operand is the result.
    - A finite sum is rounded once, subnormals included, as if the exponent had no upper limit. If
      the magnitude is then above 65504, it becomes infinity in mode 0 and in the mode that rounds
      this sum away from zero, and 65504 in the other two.
    - Two zeros of the same sign give that zero. Any other sum of exactly zero is -0 in mode 2, and
      +0 in the other modes.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        add,
        latency=(1, 5),
        cases=[
            {"in_valid": 1, "a": a | s, "b": b | t}
            for a in EDGES
            for b in EDGES
            for s in (0, 0x8000)
            for t in (0, 0x8000)
        ],
        assume=True,
        stimulus=corners,
        workload=partial_sums,
        cycles=2500,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["floating_point"],
)
