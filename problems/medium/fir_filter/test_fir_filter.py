from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

TAPS = (-3, 7, 28, 28, 7, -3)


class Filter:
    def __init__(self) -> None:
        self.samples: list[int] = []

    def step(self, in_valid: int, sample: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "filtered": None}
        self.samples = [sample, *self.samples[:5]]
        total = sum(tap * value for tap, value in zip(TAPS, self.samples, strict=False))
        return {"out_valid": 1, "filtered": min(max((total + 32) // 64, -128), 127)}


def edges(rng: Random) -> Iterator[dict[str, int]]:
    """Noise, and steps near full scale, which overshoot."""
    side, spread = rng.choice([None, 127, -128]), rng.choice([0, 2, 4])
    for _ in range(rng.randint(1, 7)):
        level = {} if side is None else {"sample": side ^ rng.randrange(1 << spread)}
        yield {"in_valid": 1, **level}


def noisy_signal(rng: Random) -> Iterator[dict[str, int]]:
    level = 0
    while True:
        level = min(max(level + rng.randint(-30, 30), -128), 127)
        yield {"in_valid": 1, "sample": level}


test_fir_filter = Problem(
    spec="""
    A low-pass filter with six taps. A signed `sample` arrives in each cycle in which `in_valid` is
    high. Call it x0, and the five before it x1 to x5, the newest first; any that would precede the
    last reset count as 0. The outputs for such a cycle are `out_valid` = 1 and `filtered`:

    1. Form -3 * x0 + 7 * x1 + 28 * x2 + 28 * x3 + 7 * x4 - 3 * x5 exactly.
    2. Divide by 64 and round to the nearest integer, with ties toward plus infinity.
    3. Clamp to the range -128 to 127.

    For any other cycle, `out_valid` is 0 and `filtered` may have any value.
    """,
    bench=Clocked(
        Filter,
        latency=(1, 5),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        cases=[{"in_valid": 1, "sample": 32}],  # a tie, which any history left by reset would tip
        assume=True,
        stimulus=edges,
        workload=noisy_signal,
    ),
    topics=["filter", "fixed_point"],
)
