"""What the parser and the framer share: a frame's check symbol, and its escaping."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Self

from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Level


def remainder(dividend: int, divisor: int) -> int:
    """The remainder of a division of polynomials over GF(2)."""
    while (excess := dividend.bit_length() - divisor.bit_length()) >= 0:
        dividend ^= divisor << excess
    return dividend


@dataclass(frozen=True)
class Check:
    width: int
    kind: str
    start: int
    taps: int

    @classmethod
    def drawn(cls, dice: Dice, width: int, level: Level) -> Self:
        kind = dice.pick(["xor", "sum", "difference", *["crc"] * 2 * level])
        return cls(width, kind, dice.bits(width), dice.bits(width) | 1)

    def words(self) -> str:
        start, modulo = prose.hexed(self.start), f"modulo {2**self.width}"
        rule = {
            "xor": f"is the XOR of {start} and all the covered symbols.",
            "sum": f"is {start} plus the sum of the covered symbols, {modulo}.",
            "difference": f"is {start} minus the sum of the covered symbols, {modulo}.",
            "crc": f"starts as {start}. Each covered symbol in turn is XORed into it, and then, "
            f"{self.width} times, it is shifted left by one bit within its {self.width} bits, and "
            f"XORed with {prose.hexed(self.taps)} if the bit that was shifted out is 1.",
        }[self.kind]
        return f"A frame's check value {rule}"

    def of(self, symbols: Iterable[int]) -> int:
        if self.kind == "xor":
            return reduce(xor, symbols, self.start)
        size = 1 << self.width
        if self.kind == "crc":
            message = reduce(lambda high, low: (high ^ low) * size, symbols, self.start)
            return remainder(message, size + self.taps)
        return (self.start + sum(symbols) * (1 if self.kind == "sum" else -1)) % size

    def function(self) -> rtl.Lines:
        """Declares `folded(so_far, added)`."""
        vector, top = f"logic [{self.width - 1}:0]", self.width - 1
        operator = {"sum": "+", "difference": "-"}.get(self.kind, "^")
        feedback = f"folded[{top}] ? {rtl.hexa(self.width, self.taps)} : '0"
        return rtl.function(
            f"{vector} folded(input {vector} so_far, input {vector} added)",
            f"folded = so_far {operator} added;",
            f"for (int i = 0; i < {self.width}; i++) folded = (folded << 1) ^ ({feedback});"
            * (self.kind == "crc"),
        )


@dataclass(frozen=True)
class Escape:
    symbol: int
    flip: int

    @classmethod
    def drawn(cls, dice: Dice, width: int, sync: int) -> Self:
        symbol = sync ^ dice.between(1, 2**width - 1)
        return cls(symbol, dice.pick([f for f in range(1, 2**width) if f != symbol ^ sync]))

    def applied(self, symbol: int, sync: int) -> list[int]:
        return [self.symbol, symbol ^ self.flip] if symbol in (sync, self.symbol) else [symbol]
