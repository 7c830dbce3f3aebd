from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Modulator:
    def __init__(self) -> None:
        self.duty = self.cycle = 0
        self.commands: list[str] = []

    def step(self, duty: int, dead_time: int, enable: int) -> dict[str, bool]:
        place = self.cycle % 16
        self.cycle += 1
        side = "high" if 8 - self.duty <= place < 8 + self.duty else "low"
        self.commands = [*self.commands[-7:], side if enable else "neither"]
        if place == 15:
            self.duty = duty
        recent = self.commands[-1 - dead_time :]
        return {f"{name}_side": recent == [name] * (dead_time + 1) for name in ("high", "low")}


def settings(rng: Random) -> Iterator[dict[str, int]]:
    steady = rng.choice([{}, {"dead_time": rng.randrange(8)}])
    faults = rng.choice([0.0, 0.0, 0.15])
    for _ in range(rng.randint(4, 40)):
        yield {"enable": rng.random() >= faults, **steady}


test_dead_time_pwm = Problem(
    spec="""
    Drive the two switches of a half bridge with centred pulses.

    Time is divided into periods of 16 cycles, numbered 0 to 15, and the first cycle after a reset
    is cycle 0. A period's setting D is the value that `duty` had in cycle 15 of the period before,
    or 0 for the first period.

    In cycle n of a period, the high side is commanded if 8 - D <= n < 8 + D, and otherwise the low
    side is. So any D of 8 or more commands the high side throughout. While `enable` is low, neither
    is commanded, but the periods go on.

    `high_side` is 1 if the high side is commanded in this cycle and was in each of the `dead_time`
    cycles before it, for the present value of `dead_time`. `low_side` is the same for the low side.
    Nothing was commanded before the first cycle after a reset.
    """,
    bench=Clocked(Modulator, latency=0, assume=True, stimulus=settings, cycles=2000),
    topics=["counter"],
)
