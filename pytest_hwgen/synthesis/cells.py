"""A library's cells, in ns, pF, pJ, µW and µm²."""

import functools
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

RISE, FALL = 0, 1
MOST_PINS = 6
"""The most inputs of a logic cell that the flow uses: its truth table fits in 64 bits."""

CellKind = Literal["logic", "flop", "latch", "gate"]
PinRole = Literal["clock", "data", "clear", "preset"]


@dataclass(frozen=True)
class Corner:
    """The conditions under which a file's cells were characterised."""

    voltage: float
    temperature: float
    process: float
    slew_percent: float
    """The part of the swing that a slew in the tables spans."""

    def __str__(self) -> str:
        return (
            f"{self.voltage:g} V, {self.temperature:g} °C, process {self.process:g} "
            f"and slews over {self.slew_percent:g}% of the swing"
        )


@dataclass(frozen=True, slots=True)
class LookupTable:
    """Rows are slews of the related pin. Columns are loads or, in a setup check, data slews."""

    rows: tuple[float, ...]
    columns: tuple[float, ...]
    values: tuple[tuple[float, ...], ...]
    """At least two by two."""

    def at(self, row: float, column: float) -> float:
        """Interpolated between the four nearest entries, or extrapolated from them."""
        rows, columns = self.rows, self.columns
        i = bisect_left(rows, row, 1, len(rows) - 1)
        j = bisect_left(columns, column, 1, len(columns) - 1)
        across = (column - columns[j - 1]) / (columns[j] - columns[j - 1])
        lower, upper = self.values[i - 1], self.values[i]
        low = lower[j - 1] + across * (lower[j] - lower[j - 1])
        high = upper[j - 1] + across * (upper[j] - upper[j - 1])
        return low + (row - rows[i - 1]) / (rows[i] - rows[i - 1]) * (high - low)


@dataclass(frozen=True, slots=True)
class Arc:
    """An edge at an input that causes an edge at the output."""

    pin: int
    pin_edge: int
    edge: int
    delay: LookupTable
    slew: LookupTable


@dataclass(frozen=True, slots=True)
class Check:
    """The setup or recovery time of an edge at an input, before an edge at the clock pin."""

    pin: int
    edge: int
    clock_edge: int
    time: LookupTable


@dataclass(frozen=True, slots=True)
class Energy:
    """A cell's internal energy when an input toggles, or when that input toggles an output."""

    pin: int
    at: Literal["input", "output", "spare output"]
    when: str | None
    tables: tuple[LookupTable, ...]
    """Their sum is the energy of one rise and one fall."""


@dataclass(frozen=True)
class Cell:
    """Pins are numbered: the inputs, then the one output that is used."""

    name: str
    kind: CellKind
    area: float
    leakage: float
    inputs: tuple[str, ...]
    output: str
    capacitances: tuple[tuple[float, float], ...]
    """For each input, rising and falling."""
    function: str
    """An expression for `evaluator`. In a flop or latch, `p[0]` is the stored bit."""
    roles: dict[PinRole, tuple[int, bool]]
    """For a flop, latch or clock gate: the pin that has each role, and if it is active low."""
    tied_high: tuple[int, ...]
    """Of its pins without a role, those that are tied high. The others are tied low."""
    arcs: tuple[Arc, ...]
    checks: tuple[Check, ...]
    energies: tuple[Energy, ...]

    @property
    def clock_pin(self) -> int:
        """Of a flop, a latch or a cell in the clock tree, where a plain gate has it first."""
        return self.roles["clock"][0] if self.roles else 0


@functools.cache
def evaluator(expression: str) -> Callable[[list[int]], int]:
    """Evaluates an expression in `p`, the values of the pins, for all their bits at once."""
    # liberty.py builds expressions from operators and pin numbers: none of a file's text is run.
    return cast(Callable[[list[int]], int], eval(f"lambda p: {expression}"))


def truth_table(cell: Cell) -> tuple[int, ...]:
    """A logic cell's output for each combination of inputs, the first changing fastest."""
    count = len(cell.inputs)
    function = evaluator(cell.function)
    return tuple(function([row >> n & 1 for n in range(count)]) & 1 for row in range(1 << count))


def unit_load(inverter: Cell) -> float:
    return sum(inverter.capacitances[0]) / 2


def typical_slew(inverter: Cell) -> float:
    """The inverter's output slew at a fan-out of four."""
    return max(arc.slew.at(0, 4 * unit_load(inverter)) for arc in inverter.arcs)
