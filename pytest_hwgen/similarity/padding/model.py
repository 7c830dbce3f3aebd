"""A circuit as a transition system that starts from its state after a reset."""

import functools
from collections import defaultdict
from collections.abc import Callable, Container

from pytest_hwgen.similarity.canonical.arithmetic import Bits
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Op, nodes_of
from pytest_hwgen.similarity.padding.operators import Operators
from pytest_hwgen.similarity.padding.order import OrderedCircuit
from pytest_hwgen.similarity.padding.system import TransitionSystem

Edit = Callable[[int, "Lowered"], int]
"""Gives the literal that is to stand for a node, once that node's own literal is known."""

_RESET_CYCLES = 8


class Lowered(dict[int, int]):
    """The literal of each node, in one copy of the circuit."""

    def of(self, signal: int) -> int:
        return self[signal >> 1] ^ signal & 1


class CircuitModel:
    """Latches and large memories may hold anything. Unless `clocked`, so may flops."""

    def __init__(self, ordered: OrderedCircuit, *, clocked: bool) -> None:
        self.ordered, self.system = ordered, TransitionSystem()
        self._operators = Operators(self.system)
        circuit, graph = ordered.circuit, self.system.graph
        self._sources: dict[int, int] = {}
        self.flops = [n for n in ordered.places if clocked and circuit.is_flop(n)]
        ports = defaultdict(list)
        for number in ordered.places:
            op, operands, detail = circuit.nodes[number]
            if op is Op.INPUT:
                ports[detail[0]].append((detail[1], number))
            elif clocked and circuit.is_flop(number):
                self._sources[number] = graph.input()
            elif op is Op.STATE or (op is Op.BIT and circuit[operands[0]].op is Op.STATE):
                (self._sources[number],) = self.system.port(1)
        for bits in ports.values():
            numbers = [number for _, number in sorted(bits)]
            self._sources.update(zip(numbers, self.system.port(len(bits)), strict=True))
        # With several clocks, any of them may tick in any step.
        clocks = dict.fromkeys(circuit.drivers[flop][1] for flop in self.flops)
        self._ticks = {c: self.system.port(1)[0] if len(clocks) > 1 else HIGH for c in clocks}

        self.literals = self._lower(self._sources, lambda number, literals: literals[number])
        for flop in self.flops:
            self.system.flops[self._sources[flop]] = self.next_value(flop, self.literals)
        if self.flops:
            self._reset([self._sources[bits[0][1]] for bits in ports.values() if len(bits) == 1])

    def copy(self, edit: Edit, own_flops: Container[int]) -> Lowered:
        """Adds an edited copy of the circuit. It shares the inputs, and all but `own_flops`."""
        system = self.system
        own = {flop: system.graph.input() for flop in self.flops if flop in own_flops}
        literals = self._lower(self._sources | own, edit)
        for flop, literal in own.items():
            system.flops[literal] = self.next_value(flop, literals)
            system.start[literal] = system.start[self._sources[flop]]
        return literals

    def next_value(self, flop: int, literals: Lowered) -> int:
        data, clock, load, value = self.ordered.circuit.drivers[flop]
        graph = self.system.graph
        clocked = graph.mux(self._ticks[clock], literals.of(data), literals[flop])
        return graph.mux(literals.of(load), literals.of(value), clocked)

    def overruns(self) -> list[int]:
        """For each counter, and each value that it starts at or is compared with: is it past that?

        If that never happens, it is the lemma that an induction needs about a modulo counter.
        """
        ordered, circuit = self.ordered, self.ordered.circuit
        tests = defaultdict(list)
        for number in (n for n in ordered.places if n in circuit.tests):
            tests[frozenset(ordered.reads[number])].append(circuit.nodes[number].operands)
        found: list[int] = []
        flops = {2 * flop for flop in self.flops}
        sums = (words for n, words in ordered.words.items() if circuit.nodes[n].op is Op.WORD)
        counters = {bits for words in sums for bits in words if bits and flops.issuperset(bits)}
        for bits in sorted(counters, key=lambda bits: [ordered.places[s >> 1] for s in bits]):
            value = tuple(map(self.literals.of, bits))
            limits = {tuple(int(s in test) for s in bits) for test in tests[nodes_of(bits)]}
            for limit in sorted({*limits, tuple(self.system.start[bit] for bit in value)}):
                found += self._operators.apply("lt", [limit, value], 1)
        return found

    def _lower(self, sources: dict[int, int], edit: Edit) -> Lowered:
        graph, ordered = self.system.graph, self.ordered
        literals = Lowered({0: LOW})
        words: dict[int, Bits] = {}
        for number in ordered.places:
            op, operands, detail = ordered.circuit.nodes[number]
            if op is Op.WORD:
                arguments = [tuple(map(literals.of, bits)) for bits in ordered.words[number]]
                width = ordered.usage.widths[number]
                words[number] = self._operators.apply(detail[0], arguments, width)
                continue
            if number in sources:
                literals[number] = sources[number]
            elif op is Op.BIT:
                literals[number] = words[operands[0] >> 1][detail]
            else:  # a MARK is an AND of one signal
                inputs = [literals.of(signal) for (signal,) in ordered.words[number]]
                join = graph.xor if op is Op.XOR else graph.both
                gate = graph.mux(*inputs) if op is Op.MUX else functools.reduce(join, inputs)
                literals[number] = gate
            literals[number] = edit(number, literals)
        return literals

    def _reset(self, pins: list[int]) -> None:
        """Finds the resets by what they do, not by name, and holds them to reach the start state.

        A reset is a level of a one-bit input that forces a flop to a constant: to its initial
        value, if it has one. To take a clear for a reset loses nothing, as all inputs are free
        afterwards. Only the strongest reset overrides an initial value.
        """
        system, initial = self.system, self.ordered.circuit.initial
        given = {self._sources[flop]: initial[flop] for flop in self.flops if flop in initial}
        ticks = [tick for tick in self._ticks.values() if tick != HIGH]
        forced = self._forced([pin ^ low for pin in pins for low in (0, 1)], ticks)
        strength = {
            level: sum(given.get(f, v) == v for f, v in flops.items() if f not in forced[level ^ 1])
            for level, flops in forced.items()
        }
        resets = [level for level in forced if strength[level] > strength[level ^ 1]]
        strongest = max((strength[level] for level in resets), default=0)
        system.resets = [level for level in resets if strength[level] == strongest]
        kept = {f: v for f, v in given.items() if all(f not in forced[r] for r in system.resets)}
        inputs = {level & ~1: ~level & 1 for level in (*resets, *ticks)}
        state = dict.fromkeys(system.flops, 0) | given
        for _ in range(_RESET_CYCLES):
            values = system.graph.evaluate(inputs | state, 1)
            before, state = state, {f: values[after] for f, after in system.flops.items()} | kept
            if state == before:
                break
        system.start = state

    def _forced(self, levels: list[int], ticks: list[int]) -> dict[int, dict[int, int]]:
        """For each literal, the flops that it alone sets or clears, with their next values."""
        graph = self.system.graph
        high = [0] * (2 * graph.size)  # for each literal, the lanes in which it is surely high
        for lane, level in enumerate(levels):
            high[level] = 1 << lane
        for literal in (HIGH, *ticks):
            high[literal] = -1
        for gate, (a, b) in graph.gates.items():
            high[gate], high[gate + 1] = high[a] & high[b], high[a ^ 1] | high[b ^ 1]
        return {
            level: {
                flop: high[after] >> lane & 1
                for flop, after in self.system.flops.items()
                if (high[after] | high[after ^ 1]) >> lane & 1
            }
            for lane, level in enumerate(levels)
        }
