"""A design as AND gates, inverters and storage, before any library is chosen.

A literal is twice a node's number, plus one if it is inverted. Node 0 is the constant 0.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pytest_hwgen.core.errors import HwgenError

FALSE, TRUE = 0, 1


class Refused(HwgenError):
    """The design itself is the reason why it has no netlist, or can't be measured."""


@dataclass(frozen=True)
class Storage:
    """A flop that loads as `clock` rises, or a latch that is open while `clock` is high."""

    latch: bool
    clock: int
    data: int
    clear: int = FALSE
    preset: int = FALSE
    initial: int | None = None
    name: str = field(default="", compare=False)
    """Its name in the source, where that is known. For messages only: no result depends on it."""

    @property
    def literals(self) -> tuple[int, int, int, int]:
        return self.clock, self.data, self.clear, self.preset


@dataclass(frozen=True)
class Aig:
    inputs: dict[str, list[int]]
    """The node of each bit, lowest first."""
    outputs: dict[str, list[int]]
    """The literal of each bit."""
    storage: dict[int, Storage]
    gates: dict[int, tuple[int, int]]
    """The two literals that each AND gate reads, in topological order."""

    @property
    def size(self) -> int:
        """One more than the highest node."""
        return 1 + sum(map(len, self.inputs.values())) + len(self.storage) + len(self.gates)

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The literals' combinational fan-in cone, with their own nodes, in topological order."""
        pending = [literal >> 1 for literal in literals]
        seen = set()
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                pending += (literal >> 1 for literal in self.gates.get(node, ()))
        return sorted(seen)

    def sources(self, literals: Iterable[int]) -> list[int]:
        """The inputs and storage that the literals read."""
        return [node for node in self.cone(literals) if node and node not in self.gates]

    def evaluate(self, sources: Mapping[int, int], ones: int) -> list[int]:
        """The value of each literal, for many vectors at once: one for each bit of `ones`."""
        values = [0, ones] * self.size
        for node, value in sources.items():
            values[2 * node : 2 * node + 2] = value, value ^ ones
        for node, (a, b) in self.gates.items():
            values[2 * node] = value = values[a] & values[b]
            values[2 * node + 1] = value ^ ones
        return values
