from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def select(word: int, rank: int) -> dict[str, int | None]:
    places = [place for place in range(16) if word >> place & 1]
    return {"found": rank < len(places), "place": places[rank] if rank < len(places) else None}


def searches(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    for _ in range(3):
        ones = rng.randint(1, 16)
        word = sum(1 << place for place in rng.sample(range(16), ones))
        yield {"word": word, "rank": rng.choice([ones, ones - 1, *rng.choices(range(ones), k=3)])}


def mostly_found(rng: Random) -> Iterator[dict[str, int]]:
    yield {"rank": rng.randrange(8)}


test_nth_set_bit = Problem(
    spec="""
    Find the bit of `word` that is 1 and has exactly `rank` ones below it, so that a `rank` of 0
    asks for the lowest 1. If there is such a bit, `found` is 1 and `place` is its index. Otherwise
    `found` is 0 and `place` may have any value.
    """,
    bench=Stream(
        select,
        cases=[{"word": w, "rank": r} for w in (0, 1, 0x8000, 0x7FFF, 0xFFFF) for r in (0, 14, 15)],
        assume=True,
        stimulus=searches,
        workload=mostly_found,
        max_latency=17,
    ),
    topics=["bits"],
    free={"index = 4'd1;": "It shows only in `place`, and only when nothing is found."},
)
