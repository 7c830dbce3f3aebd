from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class MovingAverage:
    def __init__(self) -> None:
        self.samples: list[int] = []

    def step(self, in_valid: int, sample: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "average": None}
        self.samples = [*self.samples[-7:], sample]
        return {"out_valid": 1, "average": sum(self.samples) // 8}


def runs(rng: Random) -> Iterator[dict[str, int]]:
    level = rng.choice([{}, {}, {}, {"sample": 0}, {"sample": 255}])
    for _ in range(rng.randint(1, 12)):
        yield {"in_valid": 1, **level}


def noisy_signal(rng: Random) -> Iterator[dict[str, int]]:
    level = 128
    while True:
        level = min(max(level + rng.randint(-20, 20), 0), 255)
        yield {"in_valid": 1, "sample": level}


test_moving_average = Problem(
    spec="""
    An unsigned `sample` arrives in each cycle in which `in_valid` is high. The outputs for such a
    cycle are `out_valid` = 1 and `average`: the sum of this sample and the seven before it, divided
    by 8 and rounded down. Until eight samples have arrived since reset, the missing ones count
    as 0.

    For any other cycle, `out_valid` is 0 and `average` may have any value.
    """,
    bench=Clocked(
        MovingAverage,
        latency=(1, 4),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=runs,
        workload=noisy_signal,
    ),
    topics=["filter"],
)
