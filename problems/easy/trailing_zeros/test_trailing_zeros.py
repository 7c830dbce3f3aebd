from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem


def trailing_zeros(word: int) -> int:
    return (word & -word).bit_length() - 1 if word else 32


def every_count(rng: Random) -> Iterator[dict[str, int]]:
    for count in range(33):
        above = rng.choice([0, 1 << rng.randrange(32), rng.getrandbits(32), -1])
        yield {"word": (above | 1) << count}


def random_words(rng: Random) -> Iterator[dict[str, int]]:
    yield {"word": rng.getrandbits(32) << rng.choice([0, 0, 2, rng.randrange(32)])}


test_trailing_zeros = Problem(
    spec="`count` is the number of 0 bits below the lowest 1 bit of `word`, or 32 if it has none.",
    bench=Combinational(trailing_zeros, assume=True, stimulus=every_count, workload=random_words),
    topics=["bits"],
)
