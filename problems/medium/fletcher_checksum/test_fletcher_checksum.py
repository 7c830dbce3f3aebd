from collections.abc import Iterator
from itertools import accumulate
from random import Random

from pytest_hwgen import Problem, Stream


class Fletcher:
    def __init__(self) -> None:
        self.started, self.a, self.b = False, 0, 0

    def allows(self, first: int, data: int) -> bool:
        return bool(first or self.started)

    def step(self, first: int, data: int) -> int:
        if first:
            self.started, self.a, self.b = True, 0, 0
        self.a = (self.a + data) % 255
        self.b = (self.b + self.a) % 255
        return self.b << 8 | self.a


def close_calls(rng: Random) -> Iterator[dict[str, int]]:
    """A message in which the sums often land on the modulus, or beside it."""
    message: list[int] = []
    for place in range(rng.choice([1, 2, rng.randint(3, 20)])):
        low, high = sum(message), sum(accumulate(message))
        aimed = (rng.choice([0, 0, 1, -1]) - rng.choice([low, low + high])) % 255
        message.append(rng.choice([aimed, aimed, 0, 255, *rng.randbytes(3)]))
        yield {"first": place == 0, "data": message[-1]}


def any_message(rng: Random) -> Iterator[dict[str, int]]:
    for place in range(rng.randint(4, 32)):
        yield {"first": place == 0}


test_fletcher_checksum = Problem(
    spec="""
    Compute the Fletcher-16 checksum of messages that arrive a byte at a time on `data`. `first` is
    high with the first byte of each message, and the first byte after a reset always has it.

    Two sums, A and B, are 0 before each message. For each byte, A becomes (A + `data`) mod 255, and
    then B becomes (B + A) mod 255, with the new A. So neither is ever 255, though `data` can be.
    The result for the byte, `checksum`, has the new B in bits 15:8 and the new A in bits 7:0.
    """,
    bench=Stream(Fletcher, stimulus=close_calls, workload=any_message, max_latency=5),
    topics=["crc", "arithmetic"],
)
