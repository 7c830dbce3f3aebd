from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Decoder:
    def __init__(self) -> None:
        self.level = 1
        self.recent = ""

    def step(self, in_valid: int, level: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "data": None, "error": 0}
        bit, self.level = int(level == self.level), level
        if self.recent == "111111":
            self.recent = ""
            return {"out_valid": 0, "data": None, "error": bit}
        self.recent = self.recent[-5:] + str(bit)
        return {"out_valid": 1, "data": bit, "error": 0}


def runs(rng: Random) -> Iterator[dict[str, int]]:
    level = rng.getrandbits(1)
    for _ in range(rng.choice([1, 1, 2, 6, 7, 7, 8, rng.randint(1, 16)])):
        yield {"in_valid": 1, "level": level}


test_nrzi_decoder = Problem(
    spec="""
    Decode a line as USB does, and remove its stuffed bits. Each cycle in which `in_valid` is high
    brings one `level`. It stands for a 1 if it equals the previous level, and for a 0 if not. After
    a reset, the previous level counts as 1 and no bits have been seen.

    The bit that follows six 1s in a row is a stuffed bit. For it, `out_valid` is low, and `error`
    is high if the bit is a 1. Whatever its value, the count of 1s starts again from none after it.

    For every other bit, `out_valid` is high, `data` is the bit and `error` is low. For a cycle in
    which `in_valid` is low, `out_valid` and `error` are low. While `out_valid` is low, `data` may
    have any value.
    """,
    bench=Clocked(
        Decoder,
        latency=(1, 3),
        after_reset={"out_valid": 0, "error": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=runs,
        workload=lambda rng: [{"in_valid": 1}],
    ),
    topics=["serial", "encoding"],
)
