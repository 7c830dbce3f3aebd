from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def any_count(rng: Random) -> Iterator[dict[str, int]]:
    yield {"word": sum(1 << place for place in rng.sample(range(32), rng.randint(0, 32)))}


test_popcount = Problem(
    spec="`count` is the number of 1 bits in `word`.",
    bench=Stream(
        lambda word: word.bit_count(),
        cases=[{"word": 2**32 - 1}, {"word": 0}, {"word": 2**32 - 1}],
        assume=True,
        stimulus=any_count,
        max_latency=16,
    ),
    topics=["bits"],
)
