from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

BIT_CYCLES = 6


class Transmitter:
    def __init__(self) -> None:
        self.line: list[int] = []

    def step(self, valid: int, data: int, parity_enable: int, parity_odd: int) -> dict[str, int]:
        tx = self.line.pop(0) if self.line else 1
        ready = not self.line
        if valid and ready:
            parity = [(data.bit_count() + parity_odd) % 2] * parity_enable
            frame = [0, *(data >> i & 1 for i in range(8)), *parity, 1]
            self.line = [bit for bit in frame for _ in range(BIT_CYCLES)]
        return {"ready": ready, "tx": tx}


def offers(rng: Random) -> Iterator[dict[str, int]]:
    rate = rng.choice([0.1, 0.5, 1.0])
    for _ in range(80):
        yield {"valid": rng.random() < rate, "data": rng.getrandbits(8)}


def occasional_bytes(rng: Random) -> Iterator[dict[str, int]]:
    steady = {"data": rng.getrandbits(8), "parity_enable": 1, "parity_odd": 0}
    for cycle in range(11 * BIT_CYCLES + rng.choice([0, rng.randint(20, 200)])):
        yield {"valid": cycle == 0, **steady}


test_uart_transmitter = Problem(
    spec="""
    A UART transmitter on which every bit lasts six cycles. After reset it is idle, and while it is
    idle `tx` is 1.

    `ready` is high while it is idle, and also in the last cycle of a stop bit, so that frames can
    follow each other without a gap. In a cycle with `valid` and `ready` both high it takes `data`,
    `parity_enable` and `parity_odd`. In all other cycles these three are ignored, and may change.
    The frame begins on `tx` in the next cycle:

    1. A start bit, 0.
    2. The eight bits of `data`, least significant first.
    3. Only if `parity_enable` was high, a parity bit. It makes the number of ones among the data
       bits and itself odd if `parity_odd` was high, and even otherwise.
    4. A stop bit, 1. After it the transmitter is idle, unless it has taken another byte.
    """,
    bench=Clocked(
        Transmitter, latency=0, assume=True, stimulus=offers, workload=occasional_bytes, cycles=2000
    ),
    topics=["serial"],
)
