"""A netlist with its cells' delays, as the arrays that the glitch replay reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import FALL, RISE, truth_table
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.synthesis.timing import Signals, arc_delays, input_delay

MOST_PINS = 6
FS_PER_NS = 1_000_000

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class DelayedNetlist:
    """One row for each net, which describes its driver.

    The constants and input ports come first, then the clock and reset trees, the flops and
    latches, and the logic in topological order.
    """

    nets: list[int]
    first_logic: int
    pins: Integers
    """The rows that the driver reads, then -1. See `timed_pins` for their order."""
    delays_fs: Integers
    """By row, pin, the pin's edge and the output's edge. -1 where one can't cause the other."""
    launches_fs: Integers
    """By row and edge: the delay of a port, or of a change of state that no pin explains."""
    functions: NDArray[np.uint64]
    """The truth table of a logic cell. For a latch, 1 + the level that opens it. Otherwise 0."""
    passes_data: bool
    """Whether logic can change a flop's or latch's output between clock edges."""


def timed_pins(instance: Instance, netlist: Netlist) -> list[int]:
    """The pins that can change the cell's output. A latch has its clock first, then its data."""
    cell = instance.cell
    if instance.output in netlist.ideal:
        return [cell.roles["clock"][0] if cell.roles else 0]
    if cell.kind == "logic":
        return list(range(len(cell.inputs)))
    if cell.kind == "latch":
        return [cell.roles["clock"][0], cell.roles["data"][0]]
    return [cell.roles[role][0] for role in ("clock", "clear", "preset") if role in cell.roles]


def with_delays(netlist: Netlist, library: Library, signals: Signals) -> DelayedNetlist:
    """Each delay is from the library's tables, at the slew and load that static timing finds."""
    ports = [FALSE, TRUE, *(net for nets in netlist.inputs.values() for net in nets)]
    instances = [*netlist.tree, *netlist.storage, *netlist.logic]
    nets = ports + [instance.output for instance in instances]
    rows = {net: row for row, net in enumerate(nets)}
    pins = np.full((len(nets), MOST_PINS), -1, np.int64)
    delays = np.full((len(nets), MOST_PINS, 2, 2), -1, np.int64)
    launches = np.zeros((len(nets), 2), np.int64)
    functions = np.zeros(len(nets), np.uint64)
    tables: dict[str, int] = {}
    passes_data = False
    for row, net in enumerate(ports):
        if net not in netlist.ideal:
            launches[row] = [_fs(input_delay(2 * net + e, library, signals)) for e in (RISE, FALL)]
    for row, instance in enumerate(instances, len(ports)):
        cell, timed = instance.cell, timed_pins(instance, netlist)
        read = [instance.inputs[pin] for pin in timed]
        pins[row, : len(timed)] = [rows[net] for net in read]
        if instance.output in netlist.ideal:  # the tree is balanced, so all its edges coincide
            delays[row, 0] = 0
            continue
        # Of arcs that differ only in their condition, the slowest.
        found = [-1] * (4 * len(cell.inputs))
        for arc, (_, _, delay) in zip(cell.arcs, arc_delays(instance, signals), strict=True):
            place = 4 * arc.pin + 2 * arc.pin_edge + arc.edge
            found[place] = max(found[place], _fs(delay))
        slowest = max(found[RISE::2]), max(found[FALL::2])
        if cell.kind == "logic":
            found = [slowest[n & 1] if time < 0 else time for n, time in enumerate(found)]
            if cell.name not in tables:
                tables[cell.name] = sum(bit << n for n, bit in enumerate(truth_table(cell)))
            functions[row] = tables[cell.name]
        else:
            launches[row] = slowest
            functions[row] = (cell.kind == "latch") * (2 - cell.roles["clock"][1])
            passes_data |= any(net > TRUE and net not in netlist.ideal for net in read)
        delays[row, : len(timed)].flat[:] = [t for p in timed for t in found[4 * p : 4 * p + 4]]
    first_logic = len(nets) - len(netlist.logic)
    return DelayedNetlist(nets, first_logic, pins, delays, launches, functions, passes_data)


def _fs(delay_ns: float) -> int:
    """Above zero, which an entry of a table need not be."""
    return max(round(delay_ns * FS_PER_NS), 1)
