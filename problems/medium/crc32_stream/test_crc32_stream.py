import zlib
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


class Crc32:
    def __init__(self) -> None:
        self.started, self.crc = False, 0

    def allows(self, first: int, data: int) -> bool:
        return bool(first or self.started)

    def step(self, first: int, data: int) -> int:
        self.started = True
        self.crc = zlib.crc32(bytes([data]), 0 if first else self.crc)
        return self.crc


def message(rng: Random) -> Iterator[dict[str, int]]:
    for place in range(rng.choice([1, 2, rng.randint(3, 24)])):
        yield {"first": place == 0}


test_crc32_stream = Problem(
    spec="""
    Compute the CRC-32 of Ethernet over messages that arrive a byte at a time on `data`. `first` is
    high with the first byte of each message, and the first byte after a reset always has it. The
    result for each byte, `crc`, is the CRC of its message up to and including that byte.

    To find the CRC of some bytes, start a 32-bit value at 0xFFFFFFFF. Then take each bit of each
    byte, least significant first: shift the value right by one, filling with 0, and if the bit that
    fell out differs from the message's bit, XOR the value with 0xEDB88320. The CRC is the
    complement of the final value. For the ASCII bytes "123456789" it is 0xCBF43926.
    """,
    bench=Stream(
        Crc32,
        cases=[{"first": place == 0, "data": byte} for place, byte in enumerate(b"123456789")],
        stimulus=message,
        max_latency=10,
    ),
    topics=["crc"],
)
