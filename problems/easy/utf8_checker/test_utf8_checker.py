from functools import cache
from random import Random

from pytest_hwgen import Clocked, Problem


@cache
def beginnings() -> frozenset[bytes]:
    """Every unfinished character, according to Python's own encoder."""
    points = [*range(0x80, 0xD800, 64), *range(0xE000, 0x110000, 64)]
    codes = [chr(point).encode() for point in points]
    return frozenset(code[:size] for code in codes for size in range(1, len(code)))


class Checker:
    def __init__(self) -> None:
        self.seen = b""

    def step(self, in_valid: int, data: int) -> dict[str, int]:
        if not in_valid:
            return {"complete": 0, "error": 0}
        self.seen += bytes([data])
        if self.seen in beginnings():
            return {"complete": 0, "error": 0}
        seen, self.seen = self.seen, b""
        whole = seen.decode(errors="ignore").encode() == seen
        return {"complete": whole, "error": not whole}


def feed(*data: int) -> list[dict[str, int]]:
    return [{"in_valid": 1, "data": byte} for byte in data]


def text(rng: Random) -> list[dict[str, int]]:
    ranges = [(0x20, 0x7F)] * 6 + [(0x80, 0x800), (0x800, 0xD800), (0x10000, 0x110000)]
    return feed(*chr(rng.randrange(*rng.choice(ranges))).encode())


LEADS = [0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xEC, 0xED, 0xEE, 0xEF, 0xF0, 0xF1, 0xF3, 0xF4, 0xF5]
EDGES = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]


def damaged(rng: Random) -> list[dict[str, int]]:
    tail = [rng.choice([*EDGES, rng.getrandbits(8)]) for _ in range(rng.randint(0, 3))]
    return feed(rng.choice(LEADS), *tail) + text(rng)


CASES = [step for byte in range(256) for step in feed(byte, 0x90, 0xBF, 0x80)]
CASES += [step for lead in LEADS for edge in EDGES for step in feed(lead, edge, 0xBF, 0x80)]

test_utf8_checker = Problem(
    spec="""
    Check that a stream of bytes is well-formed UTF-8. A byte arrives in `data` in each cycle in
    which `in_valid` is high. A character is one of these sequences, in hexadecimal:

    | First byte | Second | Third | Fourth |
    |---|---|---|---|
    | 00-7F | | | |
    | C2-DF | 80-BF | | |
    | E0 | A0-BF | 80-BF | |
    | E1-EC, EE, EF | 80-BF | 80-BF | |
    | ED | 80-9F | 80-BF | |
    | F0 | 90-BF | 80-BF | 80-BF |
    | F1-F3 | 80-BF | 80-BF | 80-BF |
    | F4 | 80-8F | 80-BF | 80-BF |

    `complete` is high for the byte that ends a character. `error` is high for a byte that the table
    doesn't allow in its place. That byte is dropped, with any unfinished character: it does not
    start a new one. After a reset, a complete character or an error, the next byte is a first byte.
    For all other bytes, and for cycles without a byte, both outputs are low.
    """,
    bench=Clocked(
        Checker,
        latency=(1, 3),
        after_reset={"complete": 0, "error": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=damaged,
        workload=text,
        cases=CASES,
    ),
    topics=["fsm", "encoding"],
)
