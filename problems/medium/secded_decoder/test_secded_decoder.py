from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

DATA_PLACES = [place for place in range(22) if place.bit_count() > 1]


def encode(data: int) -> int:
    code = sum((data >> bit & 1) << place for bit, place in enumerate(DATA_PLACES))
    for check in (1, 2, 4, 8, 16):
        code |= sum(code >> place & 1 for place in DATA_PLACES if place & check) % 2 << check
    return code | code.bit_count() % 2


def decode(code: int) -> dict[str, int | None]:
    for error in (0, *(1 << place for place in range(22))):
        word = code ^ error
        data = sum((word >> place & 1) << bit for bit, place in enumerate(DATA_PLACES))
        if encode(data) == word:
            return {"data": data, "corrected": error != 0, "uncorrectable": 0}
    return {"data": None, "corrected": 0, "uncorrectable": 1}


def damaged(rng: Random, errors: int) -> dict[str, int]:
    flips = sum(1 << place for place in rng.sample(range(22), errors))
    return {"code": encode(rng.getrandbits(16)) ^ flips}


def any_errors(rng: Random) -> Iterator[dict[str, int]]:
    yield damaged(rng, rng.choice([0, 1, 1, 1, 2, 3, 3]))


def rare_errors(rng: Random) -> Iterator[dict[str, int]]:
    yield damaged(rng, int(rng.random() < 0.05))


# Every syndrome, with each overall parity.
SYNDROMES = [sum((n >> k & 1) << p for k, p in enumerate((0, 1, 2, 4, 8, 16))) for n in range(64)]

test_secded_decoder = Problem(
    spec="""
    Decode an extended Hamming code that protects 16 bits. In a valid word, bits 1, 2, 4, 8 and 16
    are check bits and bit 0 is an overall parity bit. The other bits (3, 5, 6, 7, 9 and so on up
    to 21) hold data bits 0 to 15, in that order. A word is valid when it has an even number of ones
    and the XOR of the positions of all its ones is 0.

    `code` can be any 22-bit word:

    | `code` is                      | `data`             | `corrected` | `uncorrectable` |
    |--------------------------------|--------------------|-------------|-----------------|
    | valid                          | its data           | 0           | 0               |
    | one bit away from a valid word | that word's data   | 1           | 0               |
    | anything else                  | may have any value | 0           | 1               |
    """,
    bench=Stream(
        decode,
        cases=[{"code": encode(0xB5C3) ^ flips} for flips in SYNDROMES],
        assume=True,
        stimulus=any_errors,
        workload=rare_errors,
        max_latency=4,
    ),
    topics=["ecc"],
)
