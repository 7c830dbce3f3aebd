"""Synchronous circuits of AND gates, and a builder that joins and unrolls them.

A literal is twice a node's number, plus one if it is inverted. Node 0 is the constant 0.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.netlist.aig import FALSE, TRUE, Refused
from pytest_hwgen.netlist.builder import AndBuilder

Word = list[int]
"""A literal for each bit, lowest first."""
Signals = dict[str, Word]

_MAX_NODES = 600_000


@dataclass(frozen=True)
class Machine:
    """One step is one cycle of the bench. Nodes are the inputs, then registers, then gates."""

    inputs: int
    """How many: the bits of the script's input bus, in that order."""
    next_state: Word
    """For each register. All start at 0."""
    gates: list[tuple[int, int]]
    outputs: Signals

    @property
    def first_gate(self) -> int:
        return 1 + self.inputs + len(self.next_state)

    @property
    def size(self) -> int:
        return self.first_gate + len(self.gates)


class Logic(AndBuilder):
    """Builds a `Machine`."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.inputs: Word = [self.source() for _ in range(inputs)]
        self.power_up = FALSE
        """High only in the first cycle, if at all: the registers of instances then hold 1."""
        self._next: dict[int, int] = {}

    def register(self, initial: int = 0) -> int:
        literal = self.source()
        self._next[literal >> 1] = FALSE
        return literal + initial

    def drive(self, registers: Word, values: Word) -> None:
        for register, value in zip(registers, values, strict=True):
            self._next[register >> 1] = value ^ register & 1

    def delayed(self, word: Word, cycles: int = 1) -> Word:
        for _ in range(cycles):
            before, word = word, [self.register() for _ in word]
            self.drive(word, before)
        return word

    def all(self, *literals: int) -> int:
        result = TRUE
        for literal in literals:
            result = self.both(result, literal)
        return result

    def any(self, *literals: int) -> int:
        return self.all(*(literal ^ 1 for literal in literals)) ^ 1

    def select(self, select: int, high: Word, low: Word) -> Word:
        return [self.mux(select, a, b) for a, b in zip(high, low, strict=True)]

    def differ(self, first: Word, second: Word) -> int:
        return self.any(*(self.mux(a, b ^ 1, b) for a, b in zip(first, second, strict=True)))

    def copy(self, machine: Machine, inputs: Word, state: Word) -> Word:
        """Adds the machine's gates, and returns what each of its literals has become."""
        if self.size + len(machine.gates) > _MAX_NODES:
            raise Refused("its netlist is too large to search")
        table = [literal ^ flip for literal in (FALSE, *inputs, *state) for flip in (0, 1)]
        both = self.both
        for a, b in machine.gates:
            gate = both(table[a], table[b])
            table += gate, gate ^ 1
        return table

    def step(self, machine: Machine, inputs: Word, state: Word) -> tuple[Signals, Word]:
        """One cycle of the machine as plain logic: its outputs, and its next state."""
        table = self.copy(machine, inputs, state)
        return translated(machine.outputs, table), [table[bit] for bit in machine.next_state]

    def instance(self, machine: Machine, inputs: Word) -> Word:
        """As `copy`, with registers of its own."""
        state = [self.register() for _ in machine.next_state]
        table = self.copy(machine, inputs, [self.any(bit, self.power_up) for bit in state])
        self.drive(state, [table[bit] for bit in machine.next_state])
        return table

    def run(self, machine: Machine, inputs: Word) -> Signals:
        return translated(machine.outputs, self.instance(machine, inputs))

    def finish(self, outputs: Signals) -> Machine:
        """Keeps only what the outputs depend on."""
        used = bytearray(self.size)
        pending = [literal >> 1 for word in outputs.values() for literal in word]
        while pending:
            node = pending.pop()
            if not used[node]:
                used[node] = True
                if gate := self.gates.get(2 * node):
                    pending += gate[0] >> 1, gate[1] >> 1
                elif node in self._next:
                    pending.append(self._next[node] >> 1)
        gates = {literal >> 1: gate for literal, gate in self.gates.items() if used[literal >> 1]}
        # In order of depth, so that the processor seldom waits for the gate just before.
        depth = [0] * self.size
        for node, (a, b) in gates.items():
            depth[node] = 1 + max(depth[a >> 1], depth[b >> 1])
        order = sorted(gates, key=depth.__getitem__)
        registers = [node for node in self._next if used[node]]
        table = [FALSE] * (2 * self.size)
        for number, node in enumerate((*range(len(self.inputs) + 1), *registers, *order)):
            table[2 * node], table[2 * node + 1] = 2 * number, 2 * number + 1
        return Machine(
            len(self.inputs),
            [table[self._next[node]] for node in registers],
            [(table[a], table[b]) for a, b in map(gates.__getitem__, order)],
            translated(outputs, table),
        )


def translated(signals: Signals, table: Sequence[int]) -> Signals:
    return {name: [table[literal] for literal in word] for name, word in signals.items()}


def constant(value: int, width: int) -> Word:
    return [value >> bit & 1 for bit in range(width)]


def ports(bus: Bus, word: Iterable[int]) -> Signals:
    """A word of the whole bus, split by port."""
    bits = iter(word)
    return {port.name: [next(bits) for _ in range(port.width)] for port in bus.ports}


def with_bits(bus: Bus, word: Word, bits: Mapping[str, int]) -> Word:
    """The word, with those of the named one-bit ports that the bus has set to other literals."""
    return [bits.get(name, bit) for name, port in ports(bus, word).items() for bit in port]
