from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem

LIT = ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"]


def show(digits: int, place: int) -> int:
    numeral = f"{digits:x}"[::-1]
    lit = LIT[int(numeral[place])] if place < len(numeral) else ""
    return sum(1 << "abcdefg".index(segment) for segment in lit)


def numbers(rng: Random) -> Iterator[dict[str, int]]:
    shown = [rng.choice([0, rng.randrange(10), rng.randrange(10)]) for _ in range(4)]
    yield {"digits": int("".join(map(str, shown)), 16)}


test_seven_segment = Problem(
    spec="""
    Drive one place of a four-digit, seven-segment display. `digits` holds four decimal digits, with
    place 0, the units, in bits 3:0 and place 3 in bits 15:12. No digit is above 9.

    `segments` shows the digit that `place` selects. Bits 0 to 6 are the segments a to g, and a 1
    lights a segment. The digits 0 to 9 light, in order: abcdef, bc, abdeg, abcdg, bcfg, acdfg,
    acdefg, abc, abcdefg and abcdfg.

    Leading zeros are dark: if the selected digit and all those in higher places are 0, no segment
    is lit, except that place 0 always shows its digit.
    """,
    bench=Combinational(
        show, assume=lambda digits, place: f"{digits:x}".isdigit(), stimulus=numbers
    ),
    topics=["encoding"],
    shared={"power": "area"},
)
