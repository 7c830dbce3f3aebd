from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Debouncer:
    def __init__(self) -> None:
        self.level = 0
        self.history: list[int] = []

    def step(self, button: int) -> dict[str, int]:
        self.history = [*self.history[-59:], button]
        flips = self.history == [1 - self.level] * 60
        self.level ^= flips
        return {"level": self.level, "pressed": flips and self.level}


def near_misses(rng: Random) -> Iterator[dict[str, int]]:
    for button in (1, 0):
        length = rng.choice([1, 2, 59, 60, 61, rng.randint(1, 59), rng.randint(60, 130)])
        yield from [{"button": button}] * length


def presses(rng: Random) -> Iterator[dict[str, int]]:
    for button in (1, 0):
        for _ in range(rng.randint(4, 20)):
            yield {"button": rng.getrandbits(1)}
        yield from [{"button": button}] * rng.randint(100, 300)


test_debouncer = Problem(
    spec="""
    Debounce a push button, whose signal `button` is already synchronous to `clk`.

    `level` is 0 after a reset. In the cycle that is the 60th in a row in which `button` differs
    from the level, the level takes the value of `button`. A cycle in which they agree starts the
    count afresh, and so does a change of level. `pressed` is high for the one cycle in which
    `level` rises.
    """,
    bench=Clocked(
        Debouncer,
        after_reset={"level": 0, "pressed": 0},
        assume=True,
        stimulus=near_misses,
        workload=presses,
        cases=[{"button": button} for button in (1, 0, 1) for _ in range(60)],
        cycles=2000,
    ),
    topics=["counter"],
)
