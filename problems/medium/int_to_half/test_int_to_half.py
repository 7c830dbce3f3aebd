import struct
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def convert(number: int) -> dict[str, int]:
    raw = struct.pack(">e", number)
    return {"half": int.from_bytes(raw, "big"), "inexact": struct.unpack(">e", raw)[0] != number}


def numbers(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    sign = rng.choice([1, -1])
    yield {"number": sign * rng.getrandbits(rng.randint(1, 15))}
    tie = (2 * rng.choice([rng.randrange(1024, 2048), 2047]) + 1) << rng.randrange(4)
    yield {"number": sign * (tie + rng.choice([0, 0, 0, -1, 1, 2, 4]))}


def any_number(rng: Random) -> Iterator[dict[str, int]]:
    yield {}


test_int_to_half = Problem(
    spec="""
    Convert a two's complement integer to IEEE 754 half precision. `half` has the sign in bit 15, an
    exponent e in bits 14:10 and a fraction f in bits 9:0; its magnitude is (1 + f / 1024) times
    2^(e - 15). Zero gives all zeros.

    Round to the nearest such value; of two that are equally near, take the one with an even f.
    `inexact` is high when the rounded value differs from `number`.
    """,
    bench=Stream(
        convert,
        cases=[{"number": n} for n in (0, 1, -1, 2047, 2049, 2051, 4095, 32767, -32767, -32768)],
        assume=True,
        stimulus=numbers,
        workload=any_number,
        max_latency=4,
        max_interval=1,
        transfers=360,
    ),
    topics=["floating_point"],
)
