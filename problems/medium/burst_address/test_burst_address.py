from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

FIXED, INCREMENT, WRAP = range(3)


class Generator:
    def __init__(self) -> None:
        self.beats: list[int] = []

    def allows(
        self, start: int, first: int, length: int, size: int, burst: int, advance: int
    ) -> bool:
        if self.beats or not start:
            return True
        can_wrap = length in (1, 3, 7, 15) and first % (1 << size) == 0
        return size <= 2 and (burst in (FIXED, INCREMENT) or (burst == WRAP and can_wrap))

    def step(
        self, start: int, first: int, length: int, size: int, burst: int, advance: int
    ) -> dict[str, int | None]:
        if self.beats:
            outputs = {"busy": 1, "address": self.beats[0], "last": len(self.beats) == 1}
            del self.beats[:advance]
            return {**outputs}
        if start:
            step = 1 << size
            span = step * (length + 1) if burst == WRAP else 4096
            base, aligned = first - first % span, first - first % step
            later = [base + (aligned + step * beat) % span for beat in range(1, length + 1)]
            self.beats = [first, *([first] * length if burst == FIXED else later)]
        return {"busy": 0, "address": None, "last": None}


def request(rng: Random, first: int) -> dict[str, int]:
    burst, size = rng.choice([FIXED, INCREMENT, INCREMENT, WRAP, WRAP]), rng.randrange(3)
    length = rng.choice([1, 3, 7, 15]) if burst == WRAP else rng.getrandbits(rng.randint(1, 4))
    first = first >> size << size if burst == WRAP else first
    return {"first": first, "length": length, "size": size, "burst": burst}


def near_boundaries(rng: Random) -> Iterator[dict[str, int]]:
    first = (rng.getrandbits(12) | (1 << rng.randrange(13)) - 1) ^ rng.getrandbits(3)
    yield {"start": 1, **request(rng, first), "advance": rng.random() < 0.8}
    yield from [{"start": 0}] * rng.choice([0, 0, 1])


def traffic(rng: Random) -> Iterator[dict[str, int]]:
    wanted = request(rng, rng.getrandbits(12))
    yield {"start": 1, "advance": 0, **wanted}
    for _ in range(wanted["length"] + 1):
        yield from [{"start": 0, "advance": 0, **wanted}] * rng.choice([0, 0, 0, 1])
        yield {"start": 0, "advance": 1, **wanted}
    yield from [{"start": 0, "advance": 0, **wanted}] * rng.randrange(16)


test_burst_address = Problem(
    spec="""
    Generate the byte addresses of an AXI burst, one beat at a time. After reset `busy` is low.

    If `start` is high while `busy` is low, it takes a burst of `length` + 1 beats, and `busy` is
    high from the next cycle. In all other cycles `first`, `length`, `size` and `burst` are
    arbitrary. While `busy` is high, `start` is ignored, `address` is the present beat's, and `last`
    says that this is the final beat. `advance` ends the beat: the next cycle shows the next one or,
    after the final beat, has `busy` low. While `busy` is low, `advance` is ignored, and `address`
    and `last` may have any value.

    A beat has B = 2^`size` bytes, and `size` is 0, 1 or 2. The first beat's address is `first`.
    Each later one follows from the one before, according to `burst`, which is never 3:

    - 0, fixed: it stays the same.
    - 1, incrementing: it is rounded down to a multiple of B, and B is added, modulo 4096.
    - 2, wrapping: B is added, but if that gives a multiple of W = B * (`length` + 1), W is
      subtracted. For these bursts `length` is 1, 3, 7 or 15, and `first` is a multiple of B.
    """,
    bench=Clocked(Generator, latency=0, stimulus=near_boundaries, workload=traffic, cycles=3000),
    topics=["bus", "counter"],
    free={
        "assign last = beat_q >= length_q;": "The count passes the length only once `busy` is low.",
    },
)
