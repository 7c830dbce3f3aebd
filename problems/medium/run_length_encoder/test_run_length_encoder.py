from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Encoder:
    def __init__(self) -> None:
        self.run: list[int] = []

    def step(self, valid: int, data: int, flush: int) -> dict[str, int | None]:
        ended: list[int] = []
        if flush or (valid and (data not in self.run or len(self.run) == 16)):
            ended, self.run = self.run, []
        if valid:
            self.run.append(data)
        if not ended:
            return {"run_valid": 0, "run_value": None, "run_repeats": None}
        return {"run_valid": 1, "run_value": ended[0], "run_repeats": len(ended) - 1}


def similar_runs(rng: Random) -> Iterator[dict[str, int]]:
    data = rng.getrandbits(8)
    for _ in range(8):
        data ^= 1 << rng.randrange(8)
        flushes = rng.choice([0.0, 0.0, 0.3])
        for _ in range(rng.choice([1, 1, 2, 3, rng.randint(4, 14), rng.randint(15, 35)])):
            yield {"valid": 1, "data": data, "flush": rng.random() < flushes}
            if rng.random() < flushes:
                yield {"valid": 0}


def image_row(rng: Random) -> Iterator[dict[str, int]]:
    for _ in range(10):
        pixel = {"valid": 1, "data": rng.getrandbits(8), "flush": 0}
        yield from [pixel] * rng.choice([1, 3, rng.randint(4, 24)])
    yield {"valid": 0, "flush": 1}


test_run_length_encoder = Problem(
    spec="""
    A run-length encoder. It gathers equal bytes into an open run of 1 to 16 bytes. After reset no
    run is open. `data` is a byte in cycles with `valid` high, and is ignored in others.

    The open run, if there is one, ends in a cycle in which any of these holds:

    - `flush` is high, with or without `valid`.
    - A byte arrives that differs from the run's.
    - A byte arrives and the run already has 16.

    A cycle's byte is never part of a run that ends in that cycle. It joins the open run if that
    goes on, and otherwise opens a new one.

    For a cycle in which a run ends, `run_valid` is high, `run_value` is the run's byte, and
    `run_repeats` is its length minus one. For other cycles `run_valid` is low, and the other two
    may have any value.
    """,
    bench=Clocked(
        Encoder,
        latency=(0, 2),
        after_reset={"run_valid": 0},
        idle={"valid": 0, "flush": 0},
        assume=True,
        stimulus=similar_runs,
        workload=image_row,
        cycles=2000,
    ),
    topics=["encoding"],
)
