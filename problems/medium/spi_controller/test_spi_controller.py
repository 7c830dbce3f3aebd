from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

TRANSFER_CYCLES = 34


class Controller:
    def __init__(self) -> None:
        self.age: int | None = None
        self.sent = self.received = 0
        self.mode = (0, 0)

    def allows(self, start: int, tx_data: int, cpol: int, cpha: int, miso: int) -> bool:
        return self.age in (None, TRANSFER_CYCLES) or (cpol, cpha) == self.mode

    def step(
        self, start: int, tx_data: int, cpol: int, cpha: int, miso: int
    ) -> dict[str, int | None]:
        if self.age is None or self.age == TRANSFER_CYCLES:
            done = self.age is not None
            rx_data = self.received if done else None
            self.age, self.sent, self.received = 0 if start else None, tx_data, 0
            self.mode = (cpol, cpha)
            return {"cs_n": 1, "sclk": cpol, "mosi": None, "done": done, "rx_data": rx_data}
        sclk, mosi = cpol ^ self.age // 2 % 2, None
        bit, cycle = divmod(self.age - 2 * cpha, 4)
        if 0 <= bit < 8:
            mosi = self.sent >> 7 - bit & 1
            if cycle == 1:
                self.received |= miso << 7 - bit
        self.age += 1
        return {"cs_n": 0, "sclk": sclk, "mosi": mosi, "done": 0, "rx_data": None}


def transfer(rng: Random) -> Iterator[dict[str, int]]:
    yield from [{"start": 0}] * rng.choice([0, 0, 1, 4])
    mode = {"cpol": rng.getrandbits(1), "cpha": rng.getrandbits(1)}
    yield {"start": 1, "tx_data": rng.getrandbits(8), **mode}
    yield from [mode] * TRANSFER_CYCLES


def occasional_transfer(rng: Random) -> Iterator[dict[str, int]]:
    steady = {"cpol": 0, "cpha": 0, "tx_data": rng.getrandbits(8)}
    reply = rng.getrandbits(9)
    for cycle in range(TRANSFER_CYCLES + 1 + rng.choice([0, rng.randint(10, 100)])):
        yield {"start": cycle == 0, "miso": reply >> (cycle + 3) // 4 & 1, **steady}


test_spi_controller = Problem(
    spec="""
    An SPI controller that exchanges one byte, in any of the four modes. After reset it is idle.
    While it is idle, `cs_n` is 1 and `sclk` equals the present value of `cpol`.

    If `start` is high in an idle cycle t, it takes `tx_data`, and a transfer fills cycles t + 1 to
    t + 34. During these, `cs_n` is 0, `start` and `tx_data` are ignored, and `cpol` and `cpha` are
    guaranteed to keep the values that they had in cycle t.

    A transfer has 17 slots of two cycles each, numbered from 0. `sclk` equals `cpol` in the even
    slots, and its complement in the odd ones. For i from 0 to 7, with s = 2i + `cpha`:

    - `mosi` is bit 7 - i of the byte taken, throughout slots s and s + 1. At all other times it may
      have any value.
    - `miso` in the second cycle of slot s becomes bit 7 - i of `rx_data`. In other cycles `miso`
      is arbitrary.

    In cycle t + 35 the controller is idle again, and `done` is high for that one cycle. While
    `done` is low, `rx_data` may have any value.
    """,
    bench=Clocked(Controller, latency=0, stimulus=transfer, workload=occasional_transfer),
    topics=["serial"],
)
