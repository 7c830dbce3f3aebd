"""A netlist with its cells' delays, as the arrays that the glitch replay reads."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import FALL, MOST_PINS, RISE, truth_table
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.synthesis.timing import Signals, input_delay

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
        return [cell.clock_pin]
    if cell.kind == "logic":
        return list(range(len(cell.inputs)))
    if cell.kind == "latch":
        return [cell.clock_pin, cell.roles["data"][0]]
    return [cell.roles[role][0] for role in ("clock", "clear", "preset") if role in cell.roles]


def with_delays(netlist: Netlist, library: Library, signals: Signals) -> DelayedNetlist:
    """Each delay is from the library's tables, at the slew and load that static timing finds."""
    ports = [FALSE, TRUE, *(net for nets in netlist.inputs.values() for net in nets)]
    instances = [*netlist.tree, *netlist.storage, *netlist.logic]
    nets = ports + [instance.output for instance in instances]
    rows = {net: row for row, net in enumerate(nets)}
    pins = [-1] * (len(nets) * MOST_PINS)
    delays_ns = [math.nan] * (4 * len(pins))
    launches_ns = np.zeros((len(ports), 2))
    functions = [0] * len(nets)
    tables: dict[str, int] = {}
    passes_data = False
    for row, net in enumerate(ports):
        launches_ns[row] = [input_delay(2 * net + edge, library, signals) for edge in (RISE, FALL)]
    for row, instance in enumerate(instances, len(ports)):
        cell, timed = instance.cell, timed_pins(instance, netlist)
        read = [instance.inputs[pin] for pin in timed]
        first = row * MOST_PINS
        pins[first : first + len(timed)] = [rows[net] for net in read]
        for arc, (_, _, delay) in zip(cell.arcs, signals.arcs[instance.output], strict=True):
            if arc.pin in timed:
                place = 4 * (first + timed.index(arc.pin)) + 2 * arc.pin_edge + arc.edge
                if not delays_ns[place] > delay:  # the slowest of arcs with different conditions
                    delays_ns[place] = delay
        if instance.output in netlist.ideal:
            continue
        if cell.kind != "logic":
            functions[row] = (cell.kind == "latch") * (2 - cell.roles["clock"][1])
            passes_data |= any(net > TRUE and net not in netlist.ideal for net in read)
        elif cell.name in tables:
            functions[row] = tables[cell.name]
        else:
            table = sum(bit << n for n, bit in enumerate(truth_table(cell)))
            functions[row] = tables[cell.name] = table
    first_logic = len(nets) - len(netlist.logic)
    delays = _fs(np.reshape(delays_ns, (-1, MOST_PINS, 2, 2)))
    launches = delays.max(axis=(1, 2))
    launches[: len(ports)] = _fs(launches_ns)
    logic = delays[first_logic:]
    logic[:] = np.where(logic < 0, launches[first_logic:, None, None], logic)
    ideal = [rows[net] for net in netlist.ideal if net in rows]
    delays[ideal] = launches[ideal] = 0  # the tree is balanced, so all its edges coincide
    return DelayedNetlist(
        nets,
        first_logic,
        np.reshape(pins, (-1, MOST_PINS)),
        delays,
        launches,
        np.array(functions, np.uint64),
        passes_data,
    )


def _fs(delays_ns: NDArray[np.float64]) -> Integers:
    """Above zero, which an entry of a table need not be, or -1 for NaN."""
    rounded = np.maximum(np.rint(delays_ns * FS_PER_NS), 1)
    return np.nan_to_num(rounded, nan=-1).astype(np.int64)
