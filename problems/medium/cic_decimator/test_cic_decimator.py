from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Decimator:
    def __init__(self) -> None:
        self.pulses, self.count = [0] * 22, 0

    def step(self, in_valid: int, pulse: int) -> dict[str, int | None]:
        if in_valid:
            self.pulses, self.count = [*self.pulses[1:], pulse], self.count + 1
        if not in_valid or self.count % 8:
            return {"out_valid": 0, "level": None}
        values = self.pulses
        for _ in range(3):
            values = [sum(values[start : start + 8]) for start in range(len(values) - 7)]
        return {"out_valid": 1, "level": values[0]}


def densities(rng: Random) -> Iterator[dict[str, int]]:
    density = rng.choice([0, 1, 0.5, rng.random()])
    for _ in range(rng.randint(4, 40)):
        yield {"in_valid": 1, "pulse": rng.random() < density}


def modulator(rng: Random) -> Iterator[dict[str, int]]:
    level, error = 128, 0
    while True:
        level = min(max(level + rng.randint(-6, 6), 16), 240)
        pulse, error = divmod(error + level, 256)
        yield {"in_valid": 1, "pulse": pulse}


test_cic_decimator = Problem(
    spec="""
    Decimate the bits of a sigma-delta modulator by 8, with a third-order CIC (sinc cubed) filter.
    A bit, worth 0 or 1, arrives on `pulse` in each cycle in which `in_valid` is high. Number these
    bits x[1], x[2], ... from the last reset, take all earlier ones as 0, and define:

    - u[n] = x[n] + x[n-1] + ... + x[n-7]
    - v[n] = u[n] + u[n-1] + ... + u[n-7]
    - w[n] = v[n] + v[n-1] + ... + v[n-7], which lies from 0 to 512

    For a cycle that brings an x[n] whose n is a multiple of 8, the outputs are `out_valid` = 1 and
    `level` = w[n]. For any other cycle, `out_valid` is 0 and `level` may have any value.
    """,
    bench=Clocked(
        Decimator,
        latency=(1, 4),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=densities,
        workload=modulator,
    ),
    topics=["filter"],
)
