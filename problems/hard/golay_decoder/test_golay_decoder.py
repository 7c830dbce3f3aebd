from collections.abc import Iterator
from itertools import combinations
from random import Random

from pytest_hwgen import Problem, Stream

FIRST = "11011100010"
ROWS = [int(FIRST[i:] + FIRST[:i] + "1", 2) for i in range(11)] + [0b111111111110]

CODE = [0]
for bit, row in enumerate(reversed(ROWS)):
    CODE += [code ^ 1 << 12 + bit ^ row for code in CODE]


def syndrome(word: int) -> int:
    return word ^ CODE[word >> 12]


PATTERNS = [sum(1 << i for i in some) for n in range(4) for some in combinations(range(24), n)]
LEADERS = {syndrome(pattern): pattern for pattern in PATTERNS}


def decode(word: int) -> dict[str, int]:
    pattern = LEADERS.get(syndrome(word))
    if pattern is None:
        return {"data": word >> 12, "errors": 4}
    return {"data": (word ^ pattern) >> 12, "errors": pattern.bit_count()}


def damaged(rng: Random) -> Iterator[dict[str, int]]:
    """Every way to share up to four errors between the halves, and every place for a lone one."""
    splits = [(m, n) for m in range(5) for n in range(5 - m)]
    for lone in rng.sample(range(12), 12):
        for split in rng.sample(splits, len(splits)):
            high, low = ([lone] if n == 1 else rng.sample(range(12), n) for n in split)
            noise = sum(1 << 12 + i for i in high) + sum(1 << i for i in low)
            yield {"word": rng.choice(CODE) ^ noise}


def noisy_channel(rng: Random) -> Iterator[dict[str, int]]:
    yield {"word": rng.choice(CODE) ^ sum(1 << i for i in range(24) if rng.random() < 0.03)}


test_golay_decoder = Problem(
    spec="""
    Decode the extended Golay (24, 12) code. Bits 23:12 of a codeword are its data. Bits 11:0 are
    the XOR of the rows below for all the data bits that are 1. This matrix is symmetric and its own
    inverse, and any two codewords differ in at least eight bits.

    | Data bit | Row | Data bit | Row |
    |---|---|---|---|
    | 11 | 110111000101 | 5 | 000101101111 |
    | 10 | 101110001011 | 4 | 001011011101 |
    | 9 | 011100010111 | 3 | 010110111001 |
    | 8 | 111000101101 | 2 | 101101110001 |
    | 7 | 110001011011 | 1 | 011011100011 |
    | 6 | 100010110111 | 0 | 111111111110 |

    If a codeword differs from `word` in at most three of the 24 bits, `data` is its data, and
    `errors` is the number of bits that differ. Otherwise `errors` is 4, and `data` is
    `word[23:12]`.
    """,
    bench=Stream(
        decode,
        assume=True,
        stimulus=damaged,
        workload=noisy_channel,
        max_latency=25,
        transfers=360,
    ),
    topics=["ecc"],
)
