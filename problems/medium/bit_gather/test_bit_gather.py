from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def gather(word: int, mask: int) -> int:
    kept = [bit for bit, keep in zip(f"{word:016b}", f"{mask:016b}", strict=True) if keep == "1"]
    return int("".join(kept) or "0", 2)


def masks(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    density = rng.random()
    mask = sum((rng.random() < density) << place for place in range(16))
    yield {"word": rng.getrandbits(16), "mask": mask}


def any_mask(rng: Random) -> Iterator[dict[str, int]]:
    yield {}


test_bit_gather = Problem(
    spec="""
    Take the bits of `word` at the places where `mask` has a 1, and pack them into the low end of
    `gathered`, in the same order. The rest of `gathered` is 0. For example, `word` = 0x12B4 and
    `mask` = 0x0F0C give 0x0009.
    """,
    bench=Stream(
        gather,
        cases=[
            {"word": 0x12B4, "mask": 0x0F0C},
            *({"word": 0xFFFF, "mask": mask} for mask in (0, 1, 0x8000, 0xFFFF)),
        ],
        assume=True,
        stimulus=masks,
        workload=any_mask,
        max_latency=17,
    ),
    topics=["bits"],
)
