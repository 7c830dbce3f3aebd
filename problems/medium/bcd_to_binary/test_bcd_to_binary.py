from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


def convert(digits: int) -> dict[str, int | None]:
    text = f"{digits:x}"
    return {"value": int(text) if text.isdigit() else None, "invalid": not text.isdigit()}


def decimal(rng: Random) -> Iterator[dict[str, int]]:
    yield {"digits": int(str(rng.randrange(10**6)), 16)}


def mostly_decimal(rng: Random) -> Iterator[dict[str, int]]:
    yield from decimal(rng)
    text = rng.choices("001234567899", k=6)
    yield {"digits": int("".join(text), 16)}
    text[rng.randrange(6)] = rng.choice("abcdef")
    yield {"digits": int("".join(text), 16)}


test_bcd_to_binary = Problem(
    spec="""
    Convert a six-digit decimal number to binary. `digits` holds four bits for each digit, with the
    units in bits 3:0 and the hundred thousands in bits 23:20.

    If every digit is 9 or less, `invalid` is 0 and `value` is the number. Otherwise `invalid` is 1
    and `value` may have any value.
    """,
    bench=Stream(
        convert,
        cases=[{"digits": n} for n in (0, 1, 0x999999, 0x524287, 0x524288, 0xFFFFFF)],
        assume=True,
        stimulus=mostly_decimal,
        workload=decimal,
        max_latency=22,
    ),
    topics=["encoding", "arithmetic"],
)
