from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

PATTERN = "101101001011"


class Detector:
    def __init__(self) -> None:
        self.received = ""

    def step(self, valid: int, data: int) -> bool:
        if valid:
            self.received = (self.received + str(data))[-len(PATTERN) :]
        return bool(valid) and self.received == PATTERN


def near_misses(rng: Random) -> Iterator[dict[str, int]]:
    place = rng.randrange(len(PATTERN))
    flipped = PATTERN[:place] + "10"[int(PATTERN[place])] + PATTERN[place + 1 :]
    overlapping = PATTERN + PATTERN[rng.choice([1, 4]) :]
    for bit in rng.choice([PATTERN[:place] + PATTERN, PATTERN[place:], flipped, overlapping]):
        yield {"valid": 1, "data": int(bit)}


def frames(rng: Random) -> Iterator[dict[str, int]]:
    for bit in f"{PATTERN}{rng.getrandbits(48):048b}":
        yield {"valid": 1, "data": int(bit)}


test_sequence_detector = Problem(
    spec=f"""
    One bit arrives on `data` in each cycle in which `valid` is high. Find the 12-bit sequence
    {PATTERN}, whose leftmost bit arrives first.

    The output `found` for a cycle is 1 if a bit arrives in it and completes the sequence, and
    otherwise 0. Occurrences may overlap, and cycles without `valid` may fall anywhere within one.
    Bits from before a reset don't count.
    """,
    bench=Clocked(
        Detector,
        latency=(1, 3),
        after_reset={"found": 0},
        idle={"valid": 0},
        assume=True,
        stimulus=near_misses,
        workload=frames,
        cycles=2000,
    ),
    topics=["fsm"],
)
