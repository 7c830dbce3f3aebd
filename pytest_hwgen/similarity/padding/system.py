"""A transition system on an and-inverter graph, and its random simulation.

A literal is twice a node's number, plus one if it is inverted. A simulated value is an integer
with one bit for each lane, and each lane is an independent run.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random

from pytest_hwgen.netlist.builder import AndBuilder
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW


class AndGraph(AndBuilder):
    """An and-inverter graph that can be simulated while it grows."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs: list[int] = []
        """The literal of each input."""

    def input(self) -> int:
        self.inputs.append(self.source())
        return self.inputs[-1]

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def any(self, literals: Iterable[int]) -> int:
        return functools.reduce(self.either, literals, LOW)

    def xor(self, a: int, b: int) -> int:
        inverted, a, b = (a ^ b) & 1, a & ~1, b & ~1
        return self.both(self.both(a, b) ^ 1, self.either(a, b)) ^ inverted

    def cone(self, literals: Iterable[int], flops: Mapping[int, int] | None = None) -> list[int]:
        """The fan-in cone in topological order. It goes on through `flops`, to their inputs."""
        seen, pending = {LOW}, list(literals)
        while pending:
            if (literal := pending.pop() & ~1) not in seen:
                seen.add(literal)
                pending += self.gates.get(literal, ())
                if flops and literal in flops:
                    pending.append(flops[literal])
        return sorted(seen)[1:]

    def evaluate(
        self, inputs: Mapping[int, int], ones: int, gates: Iterable[int] | None = None
    ) -> list[int]:
        """The value of each literal, or of `gates` alone. `ones` has a bit set for each lane."""
        values = [0, ones] * self.size
        for literal, value in inputs.items():
            values[literal], values[literal + 1] = value, value ^ ones
        wanted = self.gates if gates is None else {gate: self.gates[gate] for gate in gates}
        for gate, (a, b) in wanted.items():
            values[gate] = value = values[a] & values[b]
            values[gate + 1] = value ^ ones
        return values


@dataclass
class TransitionSystem:
    graph: AndGraph = field(default_factory=AndGraph)
    flops: dict[int, int] = field(default_factory=dict)
    """The next value of each flop. A flop's present value is an input of the graph."""
    start: dict[int, int] = field(default_factory=dict)
    """Each flop's value in the first cycle."""
    ports: list[list[int]] = field(default_factory=list)
    """The graph's other inputs, grouped into words. They are free in every cycle."""
    resets: list[int] = field(default_factory=list)
    """Literals that the stimulus keeps low in most lanes, so that it gets far from the start."""

    def port(self, width: int) -> list[int]:
        self.ports.append([self.graph.input() for _ in range(width)])
        return self.ports[-1]

    def stimulus(self, lanes: int, seed: int = 0) -> Iterator[dict[int, int]]:
        """Inputs for each cycle. By lane, a port is uniform, mostly low, mostly high or shared."""
        draw = functools.partial(Random(seed).getrandbits, lanes)
        modes = [(draw(), draw(), draw()) for _ in self.ports]
        alike, restless = draw() & draw() & draw(), draw() & draw() & draw()
        while True:
            shared = [draw() for _ in range(max(map(len, self.ports), default=0))]
            inputs = {}
            for port, (skewed, level, calm) in zip(self.ports, modes, strict=True):
                if len(port) > 1 or not self.flops:
                    skewed, level = draw(), draw()
                for literal, common in zip(port, shared, strict=False):
                    flips = draw() & draw() & (~calm | draw() & draw() & draw())
                    value = skewed & (level ^ flips) | ~skewed & draw()
                    inputs[literal] = value ^ (value ^ common) & alike * (len(port) > 1)
            for reset in self.resets:
                active = restless & draw() & draw()
                inputs[reset & ~1] = active ^ (1 << lanes) - 1 if reset & 1 else active
            yield inputs

    def run(
        self, stimulus: Iterable[Mapping[int, int]], ones: int, start: dict[int, int] | None = None
    ) -> Iterator[list[int]]:
        """The value of each literal, cycle by cycle."""
        state = {flop: ones * level for flop, level in (start or self.start).items()}
        for inputs in stimulus:
            yield (values := self.graph.evaluate({**inputs, **state}, ones))
            state = {flop: values[after] for flop, after in self.flops.items()}


class Unrolling:
    """A system's first cycles as combinational logic, built only as far as it is asked for.

    `first` gives flops their value in cycle 0: a constant, or another flop. The rest are free.
    """

    def __init__(self, system: TransitionSystem, first: Mapping[int, int]) -> None:
        self.graph = AndGraph()
        self.copies: dict[tuple[int, int], int] = {}
        """The literal here, by cycle and by the system's literal."""
        self._system, self._first = system, first

    def at(self, cycle: int, literal: int) -> int:
        if literal <= HIGH:
            return literal
        node = literal & ~1
        if (copy := self.copies.get((cycle, node))) is None:
            if operands := self._system.graph.gates.get(node):
                copy = self.graph.both(self.at(cycle, operands[0]), self.at(cycle, operands[1]))
            elif cycle and node in self._system.flops:
                copy = self.at(cycle - 1, self._system.flops[node])
            elif node in self._first:
                copy = self.at(0, self._first[node])
            else:
                copy = self.graph.input()
            self.copies[cycle, node] = copy
        return copy ^ literal & 1

    def differ(self, cycle: int, a: int, b: int) -> int:
        return self.graph.xor(self.at(cycle, a), self.at(cycle, b))
