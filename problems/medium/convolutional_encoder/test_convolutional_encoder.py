from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Encoder:
    def __init__(self) -> None:
        self.bits: list[int] = []

    def allows(self, valid: int, first: int, puncture: int, data: int) -> bool:
        return bool(not valid or first or self.bits)

    def step(self, valid: int, first: int, puncture: int, data: int) -> dict[str, int | None]:
        if not valid:
            return {"code_valid": 0, "code": None}
        self.bits = [0] * 6 if first else self.bits[-6:]
        coded = []
        for i in range(8):
            self.bits.append(data >> i & 1)
            coded.append(sum(self.bits[-1 - age] for age in (0, 2, 3, 5, 6)) % 2)
            if not (puncture and i % 2):
                coded.append(sum(self.bits[-1 - age] for age in (0, 1, 2, 3, 6)) % 2)
        return {"code_valid": 1, "code": sum(bit << i for i, bit in enumerate(coded))}


def message(rng: Random) -> Iterator[dict[str, int]]:
    for place in range(rng.randint(1, 8)):
        yield {"valid": 1, "first": place == 0}


def steady_message(rng: Random) -> Iterator[dict[str, int]]:
    puncture = rng.getrandbits(1)
    for place in range(rng.randint(8, 40)):
        yield {"valid": 1, "first": place == 0, "puncture": puncture}


test_convolutional_encoder = Problem(
    spec="""
    A convolutional encoder of constraint length 7 that takes a byte at a time. In a cycle with
    `valid` high, `data` is the next eight bits of a message, least significant first. `first` is
    high with the first byte of each message, and the first byte after a reset always has it. With
    `valid` low, the other inputs are ignored.

    Each message bit u[n] gives two coded bits. Bits before the start of the message count as 0.

    - A[n] = u[n] ^ u[n-2] ^ u[n-3] ^ u[n-5] ^ u[n-6]
    - B[n] = u[n] ^ u[n-1] ^ u[n-2] ^ u[n-3] ^ u[n-6]

    `code` lists the coded bits of the byte from bit 0 upwards. Numbering them by the bit of `data`
    that they belong to, the order is A0, B0, A1, B1, ... A7, B7. If `puncture` is high with the
    byte, B1, B3, B5 and B7 are left out: the other twelve close up, and the top four bits are 0.

    `code_valid` repeats `valid`. While it is low, `code` may have any value.
    """,
    bench=Clocked(
        Encoder,
        latency=(1, 3),
        after_reset={"code_valid": 0},
        idle={"valid": 0},
        stimulus=message,
        workload=steady_message,
    ),
    topics=["ecc"],
)
