"""Chooses cells for a circuit: storage and clock gates here, and the logic between them by ABC."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig, Refused, Storage
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.cells import Cell, PinRole, truth_table
from pytest_hwgen.synthesis.clocks import Clocks
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.synthesis.storage import StorageCell, chooser


@dataclass(frozen=True)
class _Placed:
    cell: str
    inputs: tuple[int, ...]
    output: int


class Frame:
    """A netlist's ports, storage and clock tree: all but its combinational logic.

    A net outside the logic has the number of the literal that it carries, so the frame is the same
    for every mapping of the logic.
    """

    def __init__(self, circuit: Aig, clocks: Clocks, library: Library) -> None:
        self._circuit = circuit
        self._storage: dict[int, _Placed] = {}
        self._tree: dict[int, _Placed] = {}
        self._ideal: dict[int, int | None] = {2 * node: 0 for node in clocks.roots}
        self._inputs = {name: [2 * n for n in nodes] for name, nodes in circuit.inputs.items()}
        self._sources = {net >> 1: net for nets in self._inputs.values() for net in nets}
        """The net that the logic reads for each input and storage node."""
        choose = chooser(library)
        for node, storage in circuit.storage.items():
            choice = choose(storage)
            assert choice, "the circuit comes from with_available_storage"
            self._add_storage(node, storage, choice, clocks, library)
        needed = [net for nets in circuit.outputs.values() for net in nets]
        for placed in (*self._storage.values(), *self._tree.values()):
            needed += placed.inputs
        driven = {FALSE, TRUE, *self._sources.values(), *self._tree}
        self._sinks = [net for net in dict.fromkeys(needed) if net not in driven]

    def networks(self, count: int) -> list[str]:
        """The logic in BLIF, in several fixed orders. Empty if there is no logic."""
        if not self._sinks:
            return []
        cone = self._circuit.cone(self._sinks)
        sources = {node: self._sources[node] for node in cone if node in self._sources}

        def pin(literal: int) -> tuple[str, int]:
            """A signal, and its value when the literal is true."""
            net = sources.get(literal >> 1)
            return (
                (f"g{literal >> 1}", ~literal & 1)
                if net is None
                else (f"n{net}", ~(literal ^ net) & 1)
            )

        lines = []
        for node in cone:
            if node in self._circuit.gates:
                (a, x), (b, y) = map(pin, self._circuit.gates[node])
                lines.append(f".names {a} {b} g{node}\n{x}{y} 1\n")
        for sink in self._sinks:
            a, x = pin(sink)
            lines.append(f".names {a} n{sink}\n{x} 1\n")
        body = "".join(lines)
        return [
            f".model logic\n.inputs {_shuffled(sources.values(), seed)}\n"
            f".outputs {_shuffled(self._sinks, seed)}\n{body}.end\n"
            for seed in range(count)
        ]

    def netlist(self, mapped: str, library: Library) -> Netlist:
        """The frame around one of ABC's results, without the cells that no output depends on."""
        logic, size = _read_blif(mapped, 2 * self._circuit.size)
        drivers = self._storage | self._tree | logic
        outputs = self._circuit.outputs
        order, seen = [], set()
        roots = [net for nets in outputs.values() for net in nets]
        for root in roots:  # grows as storage is found
            pending = [root]
            while pending:
                net = pending.pop()
                if net < 0:
                    order.append(~net)
                elif net in drivers and net not in seen:
                    seen.add(net)
                    pending.append(~net)
                    (roots if net in self._storage else pending).extend(drivers[net].inputs)
        # ABC ties a net to a constant with a cell that isn't in the library.
        tied = {net: int(p.cell == "_const1_") for net, p in logic.items() if not p.inputs}

        def instances(part: dict[int, _Placed]) -> list[Instance]:
            return [
                Instance(library[p.cell], tuple(tied.get(n, n) for n in p.inputs), p.output)
                for net in order
                if (p := part.get(net)) and net not in tied
            ]

        return Netlist(
            self._inputs,
            {name: [tied.get(net, net) for net in nets] for name, nets in outputs.items()},
            instances(self._storage),
            instances(self._tree),
            instances(logic),
            self._ideal,
            size,
        )

    def _add_storage(
        self, node: int, storage: Storage, choice: StorageCell, clocks: Clocks, library: Library
    ) -> None:
        nets = choice.nets(storage)
        if nets["clock"] in clocks.phases:
            self._add_clock(nets["clock"], clocks, library)
        for role in ("clear", "preset"):
            net = nets.get(role, FALSE)
            if any(net & ~1 in port for port in self._inputs.values()):
                self._ideal.setdefault(net & ~1, None)
                if net & 1:
                    self._ideal.setdefault(net, None)
                    self._tree[net] = _Placed(library.inverter, (net ^ 1,), net)
        self._sources[node] = output = 2 * node + choice.inverts_output
        self._storage[output] = _place(choice.cell, nets, output)

    def _add_clock(self, net: int, clocks: Clocks, library: Library) -> None:
        if net in self._ideal:
            return
        self._ideal[net] = clocks.phases[net]
        gate = self._clock_gate(net >> 1, clocks, library) if net >> 1 in clocks.gates else None
        if gate and gate.output == net:
            self._add_clock(clocks.gates[net >> 1][0], clocks, library)
            self._tree[net] = gate
        else:
            self._add_clock(net ^ 1, clocks, library)
            self._tree[net] = _Placed(library.inverter, (net ^ 1,), net)

    def _clock_gate(self, node: int, clocks: Clocks, library: Library) -> _Placed:
        clock, enable = clocks.gates[node]
        latch = self._circuit.storage.get(enable >> 1)
        gate = next((library[n] for n in library.sequential if library[n].kind == "gate"), None)
        if gate and latch and latch.latch and latch.clock == clock ^ 1:
            return _place(gate, {"clock": clock, "data": latch.data ^ enable & 1}, 2 * node)
        if not library.conjunction:
            raise Refused(f"{library.name} has no cell to gate a clock with")
        inverts = truth_table(library[library.conjunction])[0]
        return _Placed(library.conjunction, (clock, enable), 2 * node + inverts)


def _place(cell: Cell, nets: dict[PinRole, int], output: int) -> _Placed:
    by_pin = dict.fromkeys(cell.tied_high, TRUE)
    by_pin |= {cell.roles[role][0]: net for role, net in nets.items()}
    return _Placed(cell.name, tuple(by_pin.get(n, FALSE) for n in range(len(cell.inputs))), output)


def _shuffled(nets: Iterable[int], seed: int) -> str:
    def key(item: tuple[int, int]) -> bytes:
        return hashlib.sha256(f"{seed} {item[0]}".encode()).digest()

    return " ".join(f"n{net}" for _, net in sorted(enumerate(nets), key=key))


def _read_blif(text: str, first_free: int) -> tuple[dict[int, _Placed], int]:
    """The cells by the nets that they drive, and one more than the highest net."""
    lines = [line.split() for line in text.replace("\\\n", " ").splitlines() if line.strip()]
    ports = [name for key, *names in lines if key in (".inputs", ".outputs") for name in names]
    nets = {name: int(name[1:]) for name in ports}
    first_free -= len(nets)
    cells = {}
    for key, *words in lines:
        if key == ".gate":
            pins = sorted(word.split("=") for word in words[1:])  # p0, p1 and so on, then y
            *inputs, output = (nets.setdefault(name, first_free + len(nets)) for _, name in pins)
            cells[output] = _Placed(words[0], tuple(inputs), output)
    return cells, first_free + len(nets)
