import math
import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

ROUNDINGS = (round, math.trunc, math.floor, math.ceil)


def convert(half: int, mode: int) -> dict[str, int]:
    [value] = struct.unpack(">e", half.to_bytes(2, "big"))
    if math.isfinite(value) and -32768 <= (whole := ROUNDINGS[mode](value)) <= 32767:
        return {"number": whole, "invalid": 0, "inexact": whole != value}
    return {"number": -32768 if value < 0 else 32767, "invalid": 1, "inexact": 0}


def in_range(rng: Random) -> Iterator[dict[str, int]]:
    yield {"half": rng.getrandbits(1) << 15 | rng.randrange(12 << 10, 30 << 10), "mode": 0}


def halves(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    for exponent in (rng.randrange(32), rng.randint(13, 25), rng.randint(13, 25)):
        low = 1 << rng.randrange(11)
        fraction = rng.choice([0, low, -low, rng.getrandbits(10) & -low, rng.getrandbits(10)])
        yield {"half": rng.getrandbits(1) << 15 | exponent << 10 | fraction % 1024}


EDGES = (0, 1, 0x3800, 0x3801, 0x3E00, 0x4100, 0x77FF, 0x7800, 0x7801, 0x7C00, 0x7C01, 0x7E00)

test_half_to_int = Problem(
    spec="""
    Convert an IEEE 754 half-precision value to a two's complement integer. `half` has the sign in
    bit 15, an exponent e in bits 14:10 and a fraction f in bits 9:0. Its magnitude is
    (f / 1024) * 2^-14 when e is 0, and (1 + f / 1024) * 2^(e - 15) when e is 1 to 30. When e is 31
    it is an infinity if f is 0, and otherwise a NaN.

    `mode` says how to round: 0 to the nearest, with ties to even; 1 toward zero; 2 toward minus
    infinity; 3 toward plus infinity.

    If the rounded value lies from -32768 to 32767, it is `number`, `invalid` is low, and `inexact`
    is high when rounding changed the value. Otherwise `invalid` is high, `inexact` is low, and
    `number` is the nearer end of that range; a NaN of either sign counts as plus infinity.
    """,
    bench=Stream(
        convert,
        cases=[{"half": s | h, "mode": m} for h in EDGES for s in (0, 0x8000) for m in range(4)],
        assume=True,
        stimulus=halves,
        workload=in_range,
        max_latency=4,
        max_interval=1,
        transfers=480,
    ),
    topics=["floating_point"],
)
