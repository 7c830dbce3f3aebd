from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Crc:
    def __init__(self) -> None:
        self.crc = 0

    def step(self, in_valid: int, first: int, data: int) -> dict[str, int]:
        if in_valid:
            rest = (0 if first else self.crc << 1) ^ (data << 8)
            self.crc = rest ^ 0x107 if rest >= 256 else rest
        return {"crc": self.crc, "intact": self.crc == 0}


def frames(rng: Random) -> Iterator[dict[str, int]]:
    model = Crc()
    for place in range(8 * rng.randint(1, 4)):
        inputs = {"in_valid": 1, "first": place == 0, "data": rng.getrandbits(1)}
        crc = model.step(**inputs)["crc"]
        yield inputs
    for place in reversed(range(8)):
        yield {"in_valid": 1, "first": 0, "data": crc >> place & 1}


def frames_and_noise(rng: Random) -> Iterator[dict[str, int]]:
    yield from [{}] * rng.randint(0, 8)
    yield from frames(rng)


test_crc8_serial = Problem(
    spec="""
    Compute a CRC one bit at a time, with the polynomial x^8 + x^2 + x + 1. A reset sets `crc` to 0.

    When `in_valid` is low, `crc` keeps its value. When it is high, let c be 0 if `first` is high
    and the present CRC otherwise. The new `crc` is c shifted left by one bit, and XORed with 0x07
    if `data` differs from bit 7 of c.

    `intact` is high exactly when `crc` is 0.
    """,
    bench=Clocked(
        Crc,
        after_reset={"crc": 0, "intact": 1},
        idle={"in_valid": 0},
        assume=True,
        stimulus=frames_and_noise,
        workload=frames,
    ),
    topics=["crc", "serial"],
)
