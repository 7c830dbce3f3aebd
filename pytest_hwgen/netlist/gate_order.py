"""Numbers a circuit's nodes by its structure alone.

ABC breaks ties by node number, so the same gates in another order map to other cells.
"""

import dataclasses
from collections.abc import Callable

from pytest_hwgen.netlist.aig import Aig, Storage

_PRIME = 2**61 - 1
_ROUNDS = 16


def in_gate_order(circuit: Aig) -> Aig:
    """The same circuit, without what no output depends on."""
    circuit = _renumbered(circuit, lambda literal: literal)
    colours = _GateColours(circuit)
    colours.refine()
    inputs = sorted(circuit.inputs.items(), key=lambda port: colours.of_input(port[1]))
    outputs = sorted(circuit.outputs.items(), key=lambda port: colours.of_output(port[1]))
    circuit = dataclasses.replace(circuit, inputs=dict(inputs), outputs=dict(outputs))
    colours.single_out(circuit)
    colours.refine()
    return _renumbered(circuit, colours.of)


def _mix(a: int, b: int) -> int:
    # Python's own hash() may differ between versions and machines.
    return ((a + 0x1F83D9ABFB41BD6B) * (b + 0x1BE0CD19137E2179) + 0x110E527FADE682D1) % _PRIME


class _GateColours:
    """Hashes that differ for nodes that read, or are read by, different things."""

    def __init__(self, circuit: Aig) -> None:
        self._circuit = circuit
        self._colours = [0] * circuit.size
        for nodes in circuit.inputs.values():
            for position, node in enumerate(nodes):
                self._colours[node] = _mix(len(nodes), position)
        for node, storage in circuit.storage.items():
            self._colours[node] = _mix(0, storage.latch)
        self._ports = dict.fromkeys(circuit.outputs, 0)

    def of(self, literal: int) -> int:
        return 2 * self._colours[literal >> 1] + (literal & 1)

    def of_input(self, nodes: list[int]) -> int:
        return sum(self._colours[node] for node in nodes)

    def of_output(self, literals: list[int]) -> int:
        return sum(_mix(self.of(literal), position) for position, literal in enumerate(literals))

    def single_out(self, circuit: Aig) -> None:
        """Tells symmetrical ports apart, by their order in this copy of the circuit."""
        for number, nodes in enumerate(circuit.inputs.values()):
            for node in nodes:
                self._colours[node] = _mix(self._colours[node], number)
        self._ports = {name: number for number, name in enumerate(circuit.outputs)}

    def refine(self) -> None:
        count = 0
        for _ in range(_ROUNDS):
            self._forwards()
            before, count = count, len(set(self._colours))
            if count in (before, len(self._colours)):
                break
            self._backwards()

    def _forwards(self) -> None:
        colours = self._colours
        for node, (a, b) in self._circuit.gates.items():
            x, y = 2 * colours[a >> 1] + (a & 1), 2 * colours[b >> 1] + (b & 1)
            colours[node] = _mix(x, y) if x < y else _mix(y, x)

    def _backwards(self) -> None:
        circuit, colours = self._circuit, self._colours
        readers, read = [0] * len(colours), [0] * len(colours)
        for name, literals in circuit.outputs.items():
            port = self.of_output(literals) + self._ports[name]
            for position, literal in enumerate(literals):
                readers[literal >> 1] += _mix(port, position)
        for node, storage in circuit.storage.items():
            for position, literal in enumerate(storage.literals):
                readers[literal >> 1] += _mix(colours[node], position)
                read[node] = _mix(read[node], self.of(literal))
        for node, (a, b) in reversed(circuit.gates.items()):
            mark = _mix(readers[node], colours[node])
            readers[a >> 1] += mark << (a & 1)
            readers[b >> 1] += mark << (b & 1)
        for nodes in circuit.inputs.values():
            port = self.of_input(nodes)
            for node in nodes:
                read[node] = port
        for node in range(1, len(colours) - len(circuit.gates)):
            colours[node] = _mix(_mix(colours[node], read[node]), readers[node])


def _renumbered(circuit: Aig, rank: Callable[[int], int]) -> Aig:
    """The circuit with its nodes numbered depth-first from the outputs, lower ranks first."""
    storage: list[int] = []
    gates: list[int] = []
    seen = set()
    roots = [literal for literals in circuit.outputs.values() for literal in literals]
    for root in roots:  # grows as storage is found
        pending = [root >> 1]
        while pending:
            node = pending.pop()
            if node < 0:
                gates.append(~node)
            elif node not in seen:
                seen.add(node)
                if node in circuit.storage:
                    storage.append(node)
                    roots += circuit.storage[node].literals
                elif node in circuit.gates:
                    first, second = sorted(circuit.gates[node], key=rank)
                    pending += ~node, second >> 1, first >> 1
    inputs = [node for nodes in circuit.inputs.values() for node in nodes]
    number = {node: n for n, node in enumerate((0, *inputs, *storage, *gates))}

    def moved(literal: int) -> int:
        return 2 * number[literal >> 1] + (literal & 1)

    def moved_storage(node: int) -> Storage:
        old = circuit.storage[node]
        clock, data, clear, preset = map(moved, old.literals)
        return Storage(old.latch, clock, data, clear, preset, old.initial, old.name)

    def moved_gate(node: int) -> tuple[int, int]:
        low, high = sorted(map(moved, circuit.gates[node]))
        return low, high

    return Aig(
        {name: [number[node] for node in nodes] for name, nodes in circuit.inputs.items()},
        {name: list(map(moved, literals)) for name, literals in circuit.outputs.items()},
        {number[node]: moved_storage(node) for node in storage},
        {number[node]: moved_gate(node) for node in gates},
    )
