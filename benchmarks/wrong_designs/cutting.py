"""Ties off pins of a netlist, finds those that the bench never needs, and writes the result."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.stepper import WIDE, Stepper, by_lane, to_limbs

MOST_SWITCHES = WIDE - 1  # one lane runs the design as it is
_MOST_GATES = 2500  # Icarus is slow on larger netlists


class Cut(NamedTuple):
    """An input of an AND gate, or the data pin (0) of a register, tied to a constant."""

    node: int
    pin: int
    value: int


def tied(netlist, cuts, *, switched=False):
    """With `switched`, each cut acts only while its bit of a new input, `w_cut`, is high."""
    numbers, table, gates = itertools.count(1), {FALSE: FALSE, TRUE: TRUE}, {}

    def define(node, literal):
        table[2 * node], table[2 * node + 1] = literal, literal ^ 1
        return literal >> 1

    def both(a, b):
        if min(a, b) in (FALSE, TRUE):
            return min(a, b) and max(a, b)
        gates[node := next(numbers)] = a, b
        return 2 * node

    def pin(node, number, literal):
        literal = table[literal]
        for value in (0, 1):
            literal = both(literal ^ value, switches.get((node, number, value), FALSE) ^ 1) ^ value
        return literal

    switches = {cut: 2 * next(numbers) if switched else TRUE for cut in cuts}
    inputs = {k: [define(n, 2 * next(numbers)) for n in v] for k, v in netlist.inputs.items()}
    if switched:
        inputs["w_cut"] = [literal >> 1 for literal in switches.values()]
    for node in netlist.storage:
        define(node, 2 * next(numbers))
    for node, (a, b) in netlist.gates.items():
        define(node, both(pin(node, 0, a), pin(node, 1, b)))
    storage = {
        table[2 * node] >> 1: replace(s, clock=table[s.clock], data=pin(node, 0, s.data))
        for node, s in netlist.storage.items()
    }
    outputs = {name: [table[bit] for bit in word] for name, word in netlist.outputs.items()}
    return Aig(inputs, outputs, storage, gates)


def switched_machine(original, cuts):
    """Its inputs are the design's, then a switch for each cut."""
    bus = Bus((*original.inputs.ports, Port("w_cut", "input", len(cuts))), original.inputs.wiring)
    return cycle_machine(tied(original.netlist, cuts, switched=True), bus)[0]


def noticed(original, machine, settings):
    """For each setting of the switches, whether it changes an output that the bench reads."""
    lanes = [0, *settings] + [0] * (MOST_SWITCHES - len(settings))
    switches = to_limbs((lane << original.inputs.width for lane in lanes), machine.inputs)
    stimulus = to_limbs(original.bench_words, machine.inputs)[:, None, :] | switches[:, :, None]
    probes = [bit for name in original.outputs.names for bit in machine.outputs[name]]
    waves = Stepper(machine).run(np.ascontiguousarray(stimulus), probes)
    reads = to_limbs(original.bench_reads, len(probes))
    changed = np.zeros(WIDE, bool)
    for bit, wave in enumerate(waves):
        seen = by_lane(wave[(reads[bit // 64] >> np.uint64(bit % 64) & 1).astype(bool)])
        changed |= (seen != seen[:, :1]).any(axis=0)
    return changed[1 : 1 + len(settings)].tolist()


def unneeded(original, cuts):
    """The cuts that the bench does not notice, each by itself."""
    found = []
    for start in range(0, len(cuts), MOST_SWITCHES):
        some = cuts[start : start + MOST_SWITCHES]
        alone = [1 << number for number in range(len(some))]
        seen = noticed(original, switched_machine(original, some), alone)
        found += (cut for cut, wrong in zip(some, seen, strict=True) if not wrong)
    return found


def is_writable(netlist):
    asynchronous = any(s.clear or s.preset for s in netlist.storage.values())
    return len(netlist.gates) <= _MOST_GATES and not asynchronous


def as_verilog(original, netlist):
    names = {0: "1'b0"} | {node: f"w_{node}" for node in (*netlist.storage, *netlist.gates)}
    for name, nodes in netlist.inputs.items():
        names |= {node: f"{name}[{i}]" if len(nodes) > 1 else name for i, node in enumerate(nodes)}

    def text(literal):
        return "~" * (literal & 1) + names[literal >> 1]

    roots = [bit for word in netlist.outputs.values() for bit in word]
    roots += (bit for storage in netlist.storage.values() for bit in storage.literals)
    lines = [f"logic {names[node]};" for node in netlist.storage]
    for node in netlist.cone(roots):
        if node in netlist.gates:
            lines.append(f"wire {names[node]} = {' & '.join(map(text, netlist.gates[node]))};")
    for node, storage in netlist.storage.items():
        clock = text(storage.clock)
        when = f"always_latch if ({clock})" if storage.latch else f"always_ff @(posedge {clock})"
        lines.append(f"{when} {names[node]} <= {text(storage.data)};")
    for name, word in netlist.outputs.items():
        lines.append(f"assign {name} = {{{', '.join(map(text, reversed(word)))}}};")
    return "\n  ".join([original.interface.header, *lines]) + "\nendmodule\n"
