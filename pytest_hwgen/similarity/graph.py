"""The graphs that scorers compare: a design's block diagram, and GNN4IP's dataflow graph."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from pytest_hwgen.core.errors import HwgenError


class NoGraph(HwgenError):
    """No graph can be made of the design. The message says why."""


class Kind(IntEnum):
    """The kinds of block in a diagram. Gates are not blocks: they count in a block's `Figures`."""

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
"""The fixed-point scale of `Figures`. Unlike floats, integers sum alike in any order."""


class Figures(NamedTuple):
    """Measures of a block and of the logic that drives it, averaged over its input pins."""

    sources: int
    """The block outputs that reach it through gates alone."""
    gates: int
    """Area in two-input gates. A shared gate is divided between its readers."""
    xors: int
    selections: int
    tables: int
    """The area of lookup tables, such as a `case` that lists constants."""
    depth: int
    """Logic depth, in gates."""
    origins: int
    """The inputs and registers that it depends on, through gates or arithmetic operators."""
    serial: int
    """The operators on the longest path to it."""
    parallel: int
    """The other operators that it depends on."""
    width: int
    """An operator's input bits. For a counter, the number of its incrementers."""
    feedback: int
    """One if a register's next value is computed from its own."""


class Vertex(NamedTuple):
    """A group of blocks of one kind with similar neighbours, such as a register's bits."""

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
    """GNN4IP's graph: each node's type, and the edges between nodes."""

    nodes: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Graph:
    hash: str
    """The canonical circuit's hash, including port names. Fluency counts distinct ones."""
    ports: str
    """A hash of the ports' names."""
    nameless_hash: str
    """The canonical circuit's hash, with ports known only by their widths."""
    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]
    dataflow: Dataflow | None = None

    def same_design(self, other: "Graph") -> bool:
        # Without port names, `a - b` is `b - a`. So use the names if both designs have the same.
        if self.ports == other.ports:
            return self.hash == other.hash
        return self.nameless_hash == other.nameless_hash
