"""Chooses a cell for each flop and latch, and builds those that a library lacks from others."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig, Refused, Storage
from pytest_hwgen.synthesis.cells import Cell, PinRole
from pytest_hwgen.synthesis.library import Library


@dataclass(frozen=True)
class StorageCell:
    cell: Cell
    inverted: bool
    """The cell stores the opposite of the bit, so that its clear is the bit's preset."""

    @property
    def inverts_output(self) -> int:
        return (self.cell.function.count("~") + self.inverted) % 2

    def nets(self, storage: Storage) -> dict[PinRole, int]:
        """The literal at each pin that has a role."""
        clock, data, clear, preset = storage.literals
        if storage.latch and self.cell.kind == "flop":
            clock = data = FALSE
        if self.inverted:
            data, clear, preset = data ^ 1, preset, clear
        nets: dict[PinRole, int] = {"clock": clock, "data": data, "clear": clear, "preset": preset}
        roles = self.cell.roles
        return {role: net ^ roles[role][1] for role, net in nets.items() if role in roles}


def chooser(library: Library) -> Callable[[Storage], StorageCell | None]:
    """A function that gives the smallest cell that fits, counting the inverters that it needs."""
    inverter = library[library.inverter].area
    options = [StorageCell(library[n], flip) for n in library.sequential for flip in (False, True)]

    @functools.cache
    def choose(latch: bool, falling: int, clear: bool, preset: bool) -> StorageCell | None:
        def fits(option: StorageCell) -> bool:
            cell = option.cell
            clears, presets = "clear" in cell.roles, "preset" in cell.roles
            if option.inverted:
                clears, presets = presets, clears
            # A latch has a clear or a preset only where a flop is to stand in for it.
            kind = "latch" if latch and not (clear or preset) else "flop"
            return cell.kind == kind and clears >= clear and presets >= preset

        def cost(option: StorageCell) -> tuple[float, bool, bool]:
            cell = option.cell
            inverts_data = cell.roles["data"][1] != option.inverted
            area = cell.area + inverter * (inverts_data + option.inverts_output)
            return area, cell.roles["clock"][1] != falling, inverts_data

        return min(filter(fits, options), key=cost, default=None)

    return lambda s: choose(s.latch, s.clock & 1, s.clear != FALSE, s.preset != FALSE)


def with_available_storage(circuit: Aig, library: Library) -> Aig:
    """An equivalent circuit in which each flop and latch fits a cell. Raises `Refused`."""
    choose = chooser(library)
    if all(map(choose, circuit.storage.values())):
        return circuit
    builder = _StorageBuilder(circuit, choose, library.name)
    literals = {0: FALSE} | {n: 2 * n for nodes in circuit.inputs.values() for n in nodes}

    def moved(literal: int) -> int:
        return literals[literal >> 1] ^ literal & 1

    # A bit's readers need its output before its own inputs exist, so each is made in two steps.
    connections = {}
    for node, storage in circuit.storage.items():
        literals[node], connections[node] = builder.bit(storage)
    for node, (a, b) in circuit.gates.items():
        literals[node] = builder.both(moved(a), moved(b))
    for node, storage in circuit.storage.items():
        connections[node](*map(moved, storage.literals))
    outputs = {name: list(map(moved, bits)) for name, bits in circuit.outputs.items()}
    return Aig(circuit.inputs, outputs, dict(sorted(builder.storage.items())), builder.gates)


_Bit = tuple[int, Callable[[int, int, int, int], None]]
"""A stored bit's literal, and a function that connects its clock, data, clear and preset."""

_ANY = 2
"""Stands for a signal that is not constant, in a `Storage` that only describes a kind."""


class _StorageBuilder:
    def __init__(
        self, circuit: Aig, choose: Callable[[Storage], StorageCell | None], library: str
    ) -> None:
        self.storage: dict[int, Storage] = {}
        self.gates: dict[int, tuple[int, int]] = {}
        self._choose = choose
        self._library = library
        self._nodes = sum(map(len, circuit.inputs.values()))
        self._overrides: dict[tuple[int, int, int], _Bit] = {}
        self._has_latch = bool(choose(Storage(True, _ANY, _ANY)))

    def both(self, a: int, b: int) -> int:
        """The AND of two literals."""
        if FALSE in (a, b) or a == b ^ 1:
            return FALSE
        if TRUE in (a, b) or a == b:
            return max(a, b)
        self._nodes += 1
        self.gates[self._nodes] = a, b
        return 2 * self._nodes

    def bit(self, kind: Storage) -> _Bit:
        """A flop or latch of this kind, as one cell or as several."""
        if self._choose(kind):
            return self._cell(kind)
        if kind.latch:
            return self._latch_from_flop(kind)
        if not self._has_latch:
            controls = {"clear": kind.clear, "preset": kind.preset}
            needed = " and ".join(name for name, literal in controls.items() if literal)
            raise Refused(
                f"{self._library} has no flop{needed and ' with '}{needed}, "
                "and no latch to build one from"
            )
        if kind.clear or kind.preset:
            return self._asynchronous_flop(kind)
        return self._flop_from_latches(kind)

    def _select(self, choice: int, yes: int, no: int) -> int:
        return self.both(self.both(choice, yes) ^ 1, self.both(choice ^ 1, no) ^ 1) ^ 1

    def _cell(self, kind: Storage) -> _Bit:
        self._nodes += 1
        node = self._nodes

        def connect(clock: int, data: int, clear: int, preset: int) -> None:
            self.storage[node] = replace(kind, clock=clock, data=data, clear=clear, preset=preset)

        return 2 * node, connect

    def _latch_from_flop(self, kind: Storage) -> _Bit:
        """A flop without a clock, which the data clears or presets while the latch is open."""
        if not self._choose(replace(kind, clear=_ANY, preset=_ANY)):
            raise Refused(
                f"{self._library} has no latch, and no flop with clear and preset to build one from"
            )
        bit, connect = self._cell(kind)
        return bit, lambda enable, data, *_: connect(
            enable, data, self.both(enable, data ^ 1), self.both(enable, data)
        )

    def _flop_from_latches(self, kind: Storage) -> _Bit:
        """A master latch and a slave latch."""
        master, connect_master = self._cell(replace(kind, latch=True))
        slave, connect_slave = self._cell(replace(kind, latch=True))

        def connect(clock: int, data: int, *_: int) -> None:
            connect_master(clock ^ 1, data, FALSE, FALSE)
            connect_slave(clock, master, FALSE, FALSE)

        return slave, connect

    def _asynchronous_flop(self, kind: Storage) -> _Bit:
        """A plain flop, whose output is overridden from a clear or preset until the next edge."""
        flop, connect_flop = self.bit(replace(kind, clear=FALSE, preset=FALSE))
        controls = kind.clock, kind.clear, kind.preset
        first = controls not in self._overrides
        if first:
            self._overrides[controls] = self._override()
        overridden, connect_override = self._overrides[controls]
        value, connect_value = TRUE if kind.preset else FALSE, None
        if kind.clear and kind.preset:
            value, connect_value = self._cell(Storage(True, _ANY, _ANY, initial=0))

        def connect(clock: int, data: int, clear: int, preset: int) -> None:
            active = self.both(clear ^ 1, preset ^ 1) ^ 1
            connect_flop(clock, self._select(active, value, data), FALSE, FALSE)
            if first:
                connect_override(clock, FALSE, FALSE, active)
            if connect_value:
                connect_value(active, clear ^ 1, FALSE, FALSE)

        return self._select(overridden, value, flop), connect

    def _override(self) -> _Bit:
        """A flop that loads 0 and has a preset."""
        kind = Storage(False, _ANY, FALSE, preset=_ANY, initial=0)
        if self._choose(kind):
            return self._cell(kind)
        # It is 1 while these two differ. The preset makes them differ, and the clock equal.
        raised, connect_raised = self._cell(Storage(True, _ANY, _ANY, initial=0))
        seen, connect_seen = self.bit(replace(kind, preset=FALSE))

        def connect(clock: int, _data: int, _clear: int, preset: int) -> None:
            connect_raised(preset, seen ^ 1, FALSE, FALSE)
            connect_seen(clock, raised, FALSE, FALSE)

        return self._select(raised, seen ^ 1, seen), connect
