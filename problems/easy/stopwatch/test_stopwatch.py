from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Stopwatch:
    def __init__(self) -> None:
        self.running = 0
        self.time = 0

    def step(self, tick: int, start_stop: int, clear: int) -> dict[str, int]:
        self.time = 0 if clear else (self.time + tick * self.running) % 600
        self.running ^= start_stop
        tens, ones, tenths = map(int, f"{self.time:03}")
        return {"running": self.running, "tens": tens, "ones": ones, "tenths": tenths}


def use(rng: Random, ticks: float, buttons: float) -> Iterator[dict[str, int]]:
    yield {"start_stop": 1, "clear": 0}
    while True:
        yield {
            "tick": rng.random() < ticks,
            "start_stop": rng.random() < buttons,
            "clear": rng.random() < buttons / 2,
        }


# Past the wrap, with a pause before every carry out of the tenths.
LAP = [{"tick": 1, "start_stop": 1, "clear": 0}]
LAP += [{"tick": tick, "start_stop": 0, "clear": 0} for tick in [*[1] * 9, 0, 1] * 117]
LAP += [{"clear": 1}]

test_stopwatch = Problem(
    spec="""
    Build a stopwatch that counts from 00.0 to 59.9 seconds and then wraps to 00.0. Its three
    decimal digits are `tens`, `ones` and `tenths`. A reset stops it and sets it to 00.0.

    In each cycle:

    - If `clear` is high, the time becomes 00.0. That does not start or stop the watch.
    - Otherwise, if `tick` is high and the watch was already running, the time advances by 0.1.
    - If `start_stop` is high, `running` inverts. This affects only the ticks of later cycles.
    """,
    bench=Clocked(
        Stopwatch,
        after_reset={"running": 0, "tens": 0, "ones": 0, "tenths": 0},
        assume=True,
        stimulus=lambda rng: use(rng, 0.8, 0.06),
        workload=lambda rng: use(rng, 0.25, 0.003),
        cases=LAP,
    ),
    topics=["counter"],
)
