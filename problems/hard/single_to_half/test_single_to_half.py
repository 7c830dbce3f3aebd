import math
import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

NEAREST, TO_ZERO, DOWN, UP = range(4)
EDGES = [0, 1, 0x33000000, 0x387FE000, 0x387FEFFF, 0x387FF000, 0x387FF001, 0x38800000]
EDGES += [0x477FE000, 0x477FEFFF, 0x477FF000, 0x47800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001]
EDGES += [0x387FE000 + (1 << place) for place in range(12)]  # one bit decides the tininess


def rounded(number: float, mode: int, least_exponent: int) -> float:
    unit = 2.0 ** max(math.frexp(number)[1] - 11, least_exponent)
    rounders = (round, math.trunc, math.floor, math.ceil)
    return math.copysign(rounders[mode](number / unit) * unit, number)


def convert(in_valid: int, single: int, mode: int) -> dict[str, int | None]:
    flags = dict.fromkeys(["overflow", "underflow", "inexact"], 0)
    if not in_valid:
        return {"out_valid": 0, "half": None, **dict.fromkeys(flags)}
    [number] = struct.unpack(">f", single.to_bytes(4))
    if math.isnan(number):
        return {"out_valid": 1, "half": single >> 31 << 15 | 0x7E00 | single >> 13 & 0x1FF, **flags}
    result = number
    if math.isfinite(number):
        result = rounded(number, mode, -24)
        if abs(result) > 65504:
            flags["overflow"] = 1
            outwards = mode in (NEAREST, UP if number > 0 else DOWN)
            result = math.copysign(math.inf if outwards else 65504, number)
        flags["inexact"] = result != number
        flags["underflow"] = result != number and abs(rounded(number, mode, -200)) < 2**-14
    return {"out_valid": 1, "half": int.from_bytes(struct.pack(">e", result)), **flags}


def corners(rng: Random) -> Iterator[dict[str, int]]:
    """Short fractions make ties, and the exponents aim at both ends of the range."""
    some, place = rng.getrandbits(23), rng.randrange(24)
    fraction = rng.choice([some, some << place, 1 << place, -1 << place, ~(some >> place), 0])
    ends = rng.choice([0, 112, 113, 142, 143, 255])
    exponent = rng.choice([ends, rng.randint(98, 114), rng.randint(96, 145), rng.randrange(256)])
    yield {"in_valid": 1, "single": rng.getrandbits(1) << 31 | exponent << 23 | fraction % 2**23}


def weights(rng: Random) -> Iterator[dict[str, int]]:
    single = int.from_bytes(struct.pack(">f", rng.gauss(0, 0.1)))
    yield {"in_valid": 1, "single": single, "mode": NEAREST}


test_single_to_half = Problem(
    spec="""
    Convert an IEEE 754 single-precision number to half precision. Each has its sign at the top,
    then an exponent e, then a fraction f.

    | | Bits of e, f | e is 0 | e is all ones | Any other e |
    |---|---|---|---|---|
    | `single` | 8, 23 | f * 2^-149 | infinity if f is 0, or NaN | (2^23 + f) * 2^(e - 150) |
    | `half` | 5, 10 | f * 2^-24 | infinity if f is 0, or NaN | (2^10 + f) * 2^(e - 25) |

    `mode` says how to round: 0 to the nearest, with a tie going to the even fraction; 1 towards
    zero; 2 towards minus infinity; 3 towards plus infinity.

    For a cycle in which `in_valid` is high, `out_valid` is 1 and `half` has the sign of `single`:

    - Infinity gives infinity. NaN gives the NaN whose fraction is a 1 followed by `single[21:13]`.
      All three flags are 0 for both.
    - A finite number is rounded once, subnormals included. Let R be its magnitude if it were
      instead rounded, in the same mode, to 11 significant bits with no limits on the exponent.
    - `overflow` is 1 when R is above 65504. The magnitude is then infinity in mode 0 and in the
      mode that rounds this number away from zero, and 65504 in the other two.
    - `inexact` is 1 when the value of `half` differs from that of `single`.
    - `underflow` is 1 when `inexact` is 1 and R is below 2^-14.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        convert,
        latency=(1, 4),
        cases=[
            {"in_valid": 1, "single": n | sign << 31, "mode": mode}
            for n in EDGES
            for sign in (0, 1)
            for mode in range(4)
        ],
        assume=True,
        stimulus=corners,
        workload=weights,
        cycles=2500,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["floating_point"],
)
