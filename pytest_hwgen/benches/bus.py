"""Several ports as one integer."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_hwgen.benches.wiring import CLOCK, RESET, Wiring
from pytest_hwgen.core.ports import Port

_UNWIRED = Wiring()


@dataclass(frozen=True)
class Bus:
    """The first port is in the lowest bits. A clock, reset or handshake port is named by role."""

    ports: tuple[Port, ...]
    wiring: Wiring = _UNWIRED

    @classmethod
    def of(cls, ports: Iterable[Port], direction: str, wiring: Wiring = _UNWIRED) -> "Bus":
        """The ports of one direction, but for the clock."""
        every = [*ports, *[Port(RESET, "input", 1)] * wiring.lacks_reset]
        chosen = (replace(p, name=wiring.role(p.name)) for p in every if p.direction == direction)
        return cls(tuple(chosen), wiring).without(CLOCK)

    def without(self, *names: str) -> "Bus":
        return Bus(tuple(port for port in self.ports if port.name not in names), self.wiring)

    @property
    def connected(self) -> tuple[Port, ...]:
        """The ports that the design has."""
        return self.without(RESET).ports if self.wiring.lacks_reset else self.ports

    @property
    def names(self) -> list[str]:
        return [port.name for port in self.ports]

    @property
    def width(self) -> int:
        return sum(port.width for port in self.ports)

    @cached_property
    def _fields(self) -> dict[str, tuple[int, int]]:
        fields, offset = {}, 0
        for port in self.ports:
            fields[port.name] = (offset, (1 << port.width) - 1)
            offset += port.width
        return fields

    def pack(self, values: Mapping[str, int]) -> int:
        word = 0
        for name, value in values.items():
            offset, ones = self._fields[name]
            word |= (value & ones) << offset
        return word

    def mask(self, *names: str) -> int:
        return self.pack(dict.fromkeys(names, -1))

    def field(self, word: int, name: str) -> int:
        offset, ones = self._fields[name]
        return word >> offset & ones

    def level(self, word: int, name: str) -> int:
        """As `field`, but as the design sees it."""
        return self.wiring.level(name, self.field(word, name))

    def between_resets(self, words: Sequence[int]) -> list[Sequence[int]]:
        """The words from each reset up to the next."""
        reset = self.mask(RESET)
        starts = [cycle for cycle, word in enumerate(words) if word & reset]
        return [words[start:end] for start, end in itertools.pairwise([*starts, len(words)])]

    def describe(self, word: int, shown: int = -1, unknown: int = 0) -> str:
        """`name=value` for the ports under the mask `shown`, with `unknown` bits as x."""
        return ", ".join(
            f"{self.wiring.name(port.name)}="
            + _shown(port, self.level(word, port.name), self.field(unknown, port.name))
            for port in self.connected
            if self.field(shown, port.name)
        )


def as_declared(port: Port, value: int) -> int:
    """The number that the port's bits stand for."""
    value &= (1 << port.width) - 1
    return value - (1 << port.width) if port.signed and value >> (port.width - 1) else value


def _shown(port: Port, value: int, unknown: int) -> str:
    if unknown == (1 << port.width) - 1:
        return "x"
    if unknown:
        bits = reversed(range(port.width))
        return "'b" + "".join("x" if unknown >> i & 1 else str(value >> i & 1) for i in bits)
    number = as_declared(port, value)
    return str(number) if port.signed or number < 10 else f"'h{value:x}"
