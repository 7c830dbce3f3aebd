"""A design as a library's cells."""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_hwgen.synthesis.cells import Cell


@dataclass(frozen=True, slots=True)
class Instance:
    cell: Cell
    inputs: tuple[int, ...]
    output: int


@dataclass(frozen=True)
class Netlist:
    """A net that isn't internal to the logic has the number of its literal in the circuit."""

    inputs: dict[str, list[int]]
    outputs: dict[str, list[int]]
    storage: list[Instance]
    tree: list[Instance]
    """The gates and inverters of the clock and reset networks, each after its driver."""
    logic: list[Instance]
    """The combinational cells, in topological order."""
    ideal: dict[int, int | None]
    """The nets of the clock network with their phases, and those of the reset network."""
    size: int
    """One more than the highest net."""

    @property
    def instances(self) -> Iterator[Instance]:
        yield from self.storage
        yield from self.tree
        yield from self.logic

    @property
    def area(self) -> float:
        return sum(instance.cell.area for instance in self.instances)
