from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


def times(a: int, b: int) -> int:
    product = 0
    for i in reversed(range(8)):
        product = product << 1 ^ 0x11B * (product >> 7) ^ a * (b >> i & 1)
    return product


def affine(byte: int) -> int:
    bits = [sum(byte >> (i + k) % 8 & 1 for k in (0, 4, 5, 6, 7)) % 2 for i in range(8)]
    return sum(bit << i for i, bit in enumerate(bits)) ^ 0x63


POWERS = [1]  # of 3, which generates the field
while len(POWERS) < 255:
    POWERS.append(times(POWERS[-1], 3))
FORWARD = [affine(POWERS[-POWERS.index(byte)] if byte else 0) for byte in range(256)]


def substitute(in_valid: int, decrypt: int, data: int) -> dict[str, int | None]:
    result = FORWARD.index(data) if decrypt else FORWARD[data]
    return {"out_valid": in_valid, "result": result if in_valid else None}


def busy(rng: Random) -> Iterator[dict[str, int]]:
    yield {"in_valid": 1}


def blocks(rng: Random) -> Iterator[dict[str, int]]:
    yield from [{"in_valid": 1, "decrypt": rng.getrandbits(1)}] * 160


test_aes_sbox = Problem(
    spec="""
    The AES S-box S, and its inverse. A byte is a polynomial over GF(2), with bit i as the
    coefficient of x^i. To find S(n):

    1. Let b be the multiplicative inverse of n modulo x^8 + x^4 + x^3 + x + 1, or 0 if n is 0.
    2. Bit i of S(n) is the XOR of bits i, i + 4, i + 5, i + 6 and i + 7 of b, counted modulo 8, and
       bit i of 0x63.

    So S(0x00) is 0x63, and S(0x53) is 0xED.

    For a cycle in which `in_valid` is high, `out_valid` is 1. `result` is S(`data`) if `decrypt` is
    low, and the byte n with S(n) = `data` if it is high.

    For any other cycle, `out_valid` is 0 and the other outputs may have any value.
    """,
    bench=Clocked(
        substitute,
        latency=(1, 6),
        cases=[{"in_valid": 1, "decrypt": d, "data": n} for n in range(256) for d in (0, 1)],
        assume=True,
        stimulus=busy,
        workload=blocks,
        cycles=300,
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
    ),
    topics=["cipher"],
)
