"""Turns a netlist with any clocking into a machine that takes one step for each bench cycle.

Latches, gated clocks, falling edges and asynchronous resets all become plain logic. For a design
with only rising-edge flops, that logic folds away.
"""

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.wiring import CLOCK, RESET
from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig
from pytest_hwgen.search.logic import Logic, Machine, Signals, ports

Literals = dict[int, int]
"""For nodes of the netlist, their literals in the new logic."""

_LATCH_ROUNDS = 6
_ROUNDS = 40


def cycle_machine(netlist: Aig, inputs: Bus) -> tuple[Machine, bool]:
    """The machine, and whether it is exact. It is not if latches feed each other in a loop."""
    logic, wiring = Logic(inputs.width), inputs.wiring
    unroller = _Unroller(netlist, logic)

    def driven(values: Signals, clock: int) -> Literals:
        values = values | {CLOCK: [clock]}
        return {
            node: wiring.level(role, values[role][bit]) if role in values else FALSE
            for name, nodes in netlist.inputs.items()
            for role in [wiring.role(name)]
            for bit, node in enumerate(nodes)
        }

    def clock_after(values: Signals) -> int:
        return values[RESET][0] ^ 1 if wiring.stops_clock else TRUE

    registers = list(unroller.state.values())
    before, now = ports(inputs, logic.delayed(logic.inputs)), ports(inputs, logic.inputs)
    unroller.start(driven(before, clock_after(before)))
    for values in [now, now | {RESET: [TRUE]}, now] if wiring.glitches else [now]:
        unroller.settle(driven(values, clock_after(before)))
    unroller.settle(driven(now, FALSE))
    cone = netlist.cone(bit for word in netlist.outputs.values() for bit in word)
    table = unroller.evaluate(cone, driven(now, FALSE))
    outputs = {wiring.role(n): [table[bit] for bit in word] for n, word in netlist.outputs.items()}
    unroller.settle(driven(now, clock_after(now)))
    state = list(unroller.state.values())
    if wiring.lacks_reset:
        state = logic.select(now[RESET][0], [register & 1 for register in registers], state)
    logic.drive(registers, state)
    return logic.finish(outputs), unroller.settled


class _Unroller:
    def __init__(self, netlist: Aig, logic: Logic) -> None:
        self._netlist, self._logic = netlist, logic
        storage = netlist.storage.values()
        controls = [bit for s in storage for bit in (s.clock, s.clear, s.preset)]
        self._controls = netlist.cone([*controls, *(s.data for s in storage if s.latch)])
        self._data = netlist.cone(s.data for s in storage if not s.latch)
        self._clocks: dict[int, int] = {}
        self._forced: dict[int, tuple[int, int, int]] = {}
        self.state = {node: logic.register(s.initial or 0) for node, s in netlist.storage.items()}
        self.settled = True

    def evaluate(self, cone: list[int], inputs: Literals) -> dict[int, int]:
        """What each literal of the cone is, in the present state."""
        sources, gates, both = (
            {0: FALSE, **inputs, **self.state},
            self._netlist.gates,
            self._logic.both,
        )
        table: dict[int, int] = {}
        for node in cone:
            gate = gates.get(node)
            value = both(table[gate[0]], table[gate[1]]) if gate else sources[node]
            table[2 * node], table[2 * node + 1] = value, value ^ 1
        return table

    def start(self, inputs: Literals) -> None:
        clocks = [s.clock for s in self._netlist.storage.values()]
        self._clocks = self.evaluate(self._netlist.cone(clocks), inputs)

    def settle(self, inputs: Literals) -> None:
        """Lets the storage react to new inputs, and to its own changes, until nothing changes."""
        logic, held = self._logic, self.state
        for number in range(_ROUNDS):
            now, data, after = self.evaluate(self._controls, inputs), None, {}
            for node, storage in self._netlist.storage.items():
                value, clock = self.state[node], now[storage.clock]
                if storage.latch:
                    value = logic.mux(clock, now[storage.data], held[node])
                elif edge := logic.both(clock, self._clocks[storage.clock] ^ 1):
                    data = data or self.evaluate(self._data, inputs)
                    value = logic.mux(edge, data[storage.data], value)
                clear, preset = now[storage.clear], now[storage.preset]
                if self._forced.get(node) != (value, clear, preset):
                    value = logic.both(logic.any(value, preset), clear ^ 1)
                    self._forced[node] = value, clear, preset
                after[node] = value
            before, self.state, self._clocks = self.state, after, now
            if after == before:
                return
            if data is None and number >= _LATCH_ROUNDS:
                break
        self.settled = False
