from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


def encode(data: int) -> int:
    remainder = data << 8
    for i in reversed(range(7)):
        remainder ^= (0x1D1 << i) * (remainder >> 8 + i & 1)
    return data << 8 | remainder


CODE = [encode(data) for data in range(128)]


def decode(in_valid: int, word: int) -> dict[str, int | None]:
    if not in_valid:
        return {"out_valid": 0, "data": None, "errors": None}
    distance, nearest = min(((word ^ code).bit_count(), code) for code in CODE)
    if distance > 2:
        return {"out_valid": 1, "data": word >> 8, "errors": 3}
    return {"out_valid": 1, "data": nearest >> 8, "errors": distance}


def every_syndrome(rng: Random) -> Iterator[dict[str, int]]:
    for syndrome in rng.sample(range(256), 256):
        yield {"in_valid": 1, "word": rng.choice(CODE) ^ syndrome}


def noisy_channel(rng: Random) -> Iterator[dict[str, int]]:
    noise = sum(1 << i for i in range(15) if rng.random() < 0.03)
    yield {"in_valid": 1, "word": rng.choice(CODE) ^ noise}


test_bch_decoder = Problem(
    spec="""
    Decode the BCH (15, 7) code, which corrects two errors. Bit i of a word is the coefficient of
    x^i in a polynomial over GF(2). The codewords are the 15-bit multiples of x^8 + x^7 + x^6 + x^4
    + 1. That is the product of x^4 + x + 1 and x^4 + x^3 + x^2 + x + 1, so if r is a root of x^4 +
    x + 1, both r and r^3 are roots of every codeword. Bits 14:8 of a codeword are its data.

    For a cycle in which `in_valid` is high, `out_valid` is 1, and:

    - If a codeword differs from `word` in at most two of the 15 bits, `data` is its data, and
      `errors` is the number of bits that differ.
    - Otherwise `data` is `word[14:8]`, and `errors` is 3.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        decode,
        latency=(1, 4),
        assume=True,
        stimulus=every_syndrome,
        workload=noisy_channel,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["ecc"],
)
