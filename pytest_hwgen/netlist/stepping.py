"""Steps a circuit's state through clock edges, for many independent copies at once.

Each value is an integer with one bit for each copy.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, cast

from pytest_hwgen.netlist.aig import Aig, Refused

OSCILLATES = "its netlist oscillates through a latch or an asynchronous reset"

Function = Callable[[list[int], list[int], int], list[int]]
"""Computes some literals from the inputs, the state, and a mask with a 1 for each copy."""


class EdgeStepper:
    def __init__(self, circuit: Aig, ones: int) -> None:
        self._ones = ones
        storage = list(circuit.storage.values())
        groups = defaultdict(list)
        for index, element in enumerate(storage):
            if not element.latch:
                groups[element.clock, element.clear, element.preset].append(index)
        self._groups = list(groups.values())
        self._latches = [index for index, element in enumerate(storage) if element.latch]
        controls = [literal for group in groups for literal in group]
        controls += (literal for index in self._latches for literal in storage[index].literals[:2])
        self._controls = _compile(circuit, controls)
        self._data = _compile(circuit, [0 if s.latch else s.data for s in storage])
        # When no control reads the state, loading the flops can't cause anything more.
        self._feedback = not circuit.storage.keys().isdisjoint(circuit.sources(controls))
        self._clocks = [0] * len(groups)
        self._last: list[int] | None = None
        self.state: list[int] = []

    def start(self, state: list[int], inputs: list[int]) -> None:
        self.state, self._last = state, None
        self._clocks = self._controls(inputs, state, self._ones)[: 3 * len(self._groups) : 3]
        self.apply(inputs)

    def apply(self, inputs: list[int]) -> list[int]:
        """Lets the circuit settle under new inputs, and returns its state."""
        for _ in range(2 * len(self.state) + 2):
            before = self.state
            self.state = self._react(inputs, before)
            if not self._feedback or self.state == before:
                return self.state
        raise Refused(OSCILLATES)

    def _react(self, inputs: list[int], state: list[int]) -> list[int]:
        controls = self._controls(inputs, state, self._ones)
        if controls == self._last:
            return state
        after, data, self._last = state.copy(), None, controls
        for number, members in enumerate(self._groups):
            clock, clear, preset = controls[3 * number : 3 * number + 3]
            edge, self._clocks[number] = clock & ~self._clocks[number], clock
            if edge:
                data = data or self._data(inputs, state, self._ones)
                if edge == self._ones and len(members) == len(state):
                    after = data
                else:
                    for index in members:
                        after[index] ^= (after[index] ^ data[index]) & edge
            if clear | preset:
                for index in members:
                    after[index] = (after[index] | preset | clear) ^ clear
        first = 3 * len(self._groups)
        for number, index in enumerate(self._latches):
            enable, value = controls[first + 2 * number : first + 2 * number + 2]
            after[index] ^= (after[index] ^ value) & enable
        return after


def _compile(circuit: Aig, literals: list[int]) -> Function:
    """Straight-line Python, which is several times as fast as a loop over the gates."""
    inputs = "".join(f"v{node}," for nodes in circuit.inputs.values() for node in nodes)
    state = "".join(f"v{node}," for node in circuit.storage)
    lines = ["def function(inputs, state, ones):", f"[{inputs}]=inputs", f"[{state}]=state", "v0=0"]
    # A variable holds its node or the opposite, whichever saves an inversion.
    flipped: defaultdict[int, int] = defaultdict(int)
    for node in circuit.cone(literals):
        if node in circuit.gates:
            (x, a), (y, b) = sorted((n & 1 ^ flipped[n >> 1], n >> 1) for n in circuit.gates[node])
            lines.append(f"v{node}=" + (f"v{a}&v{b}", f"v{a}&v{b}^v{a}", f"v{a}|v{b}")[x + y])
            flipped[node] = x
    results = (f"v{n >> 1}" + "^ones" * (n & 1 ^ flipped[n >> 1]) for n in literals)
    lines.append(f"return [{','.join(results)}]")
    scope: dict[str, Any] = {}
    exec("\n ".join(lines), scope)
    return cast(Function, scope["function"])
