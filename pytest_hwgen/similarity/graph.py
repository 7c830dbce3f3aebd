"""A design as the scorers see it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from pytest_hwgen.core.errors import HwgenError


class NoGraph(HwgenError):
    """The design can't be read as a dataflow graph. The message says why."""


class Kind(IntEnum):
    """What a block diagram has a box for. Gates are not here: they are `Figures` of a block."""

    INPUT = 0
    OUTPUT = 1
    FLOP = 2
    LATCH = 3
    COUNTER = 4
    ADD = 5
    INCREMENT = 6
    COMPARE = 7
    MULTIPLY = 8
    DIVIDE = 9
    MACHINE = 10
    OTHER = 11


class Role(IntEnum):
    DATA = 0
    CLOCK = 1


UNIT = 240
"""`Figures` count in so many parts of one: sums of integers don't depend on their order."""


class Figures(NamedTuple):
    """A block, and the logic between it and the blocks that it reads: a mean over its pins."""

    sources: int
    gates: int
    """In two-input gates. One that feeds several places is divided between them."""
    xors: int
    selections: int
    tables: int
    """Those written row by row."""
    depth: int
    """In gates."""
    origins: int
    """The inputs and registers that it depends on, through operators too."""
    serial: int
    """The operators on the longest path to it."""
    parallel: int
    """The other operators that it depends on."""
    width: int
    """Of an operator. For a counter, its incrementers."""
    feedback: int
    """One if a register's next value is computed from its own."""


class Vertex(NamedTuple):
    """Blocks of one kind in like surroundings, such as a register's bits."""

    kind: int
    blocks: int
    sums: Figures


class Edge(NamedTuple):
    source: int
    target: int
    role: int
    wires: int


@dataclass(frozen=True)
class Dataflow:
    """GNN4IP's graph: a type for each node, and pairs of nodes."""

    nodes: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Graph:
    hash: str
    """Of the canonical circuit, with ports known by name. Fluency counts these."""
    ports: str
    """A hash of the ports' names."""
    nameless_hash: str
    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]
    dataflow: Dataflow | None = None

    def same_design(self, other: "Graph") -> bool:
        # Without the names, `a - b` is `b - a`. So they count wherever they can be matched.
        if self.ports == other.ports:
            return self.hash == other.hash
        return self.nameless_hash == other.nameless_hash
