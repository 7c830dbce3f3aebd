from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Clock:
    def __init__(self) -> None:
        self.hour, self.minute = 0, 0

    def step(self, tick: int, set_hour: int, set_minute: int) -> dict[str, int]:
        shown = {
            "hours": int(str(self.hour % 12 or 12), 16),
            "minutes": int(str(self.minute), 16),
            "pm": self.hour >= 12,
        }
        if set_hour or set_minute:
            self.hour, self.minute = (self.hour + set_hour) % 24, (self.minute + set_minute) % 60
        elif tick:
            self.hour, self.minute = divmod((60 * self.hour + self.minute + 1) % 1440, 60)
        return shown


def running_and_setting(rng: Random) -> Iterator[dict[str, int]]:
    pressing = rng.choice([0.0, 0.0, 0.2, 0.6])
    for _ in range(rng.randint(5, 60)):
        yield {
            "tick": rng.random() < 0.8,
            "set_hour": rng.random() < pressing,
            "set_minute": rng.random() < pressing,
        }


def press(button: str, times: int) -> list[dict[str, int]]:
    return [{"tick": 0, "set_hour": 0, "set_minute": 0, button: 1}] * times


# Set to 11:59, then tick across noon and one o'clock; and the same again across midnight.
ROLLOVERS = [*press("set_hour", 11), *press("set_minute", 59), *press("tick", 62)]
ROLLOVERS += [*press("set_hour", 10), *press("set_minute", 58), *press("tick", 62)]

test_twelve_hour_clock = Problem(
    spec="""
    A twelve-hour clock. `hours` (01 to 12) and `minutes` (00 to 59) each have two decimal digits,
    with the tens in bits 7:4. `pm` is high from 12:00 noon to 11:59 at night. After reset it is
    12:00 midnight. The outputs show the time at the start of the cycle.

    The inputs take effect at the end of the cycle:

    - `set_hour` advances the time by one hour.
    - `set_minute` advances the minutes by one, from 59 to 00 without a carry into the hours. It may
      come together with `set_hour`.
    - `tick` advances the time by one minute, but is ignored if either of the others is high.
    """,
    bench=Clocked(
        Clock, latency=0, cases=ROLLOVERS, assume=True, stimulus=running_and_setting, cycles=3000
    ),
    topics=["counter"],
)
