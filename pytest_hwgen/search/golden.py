"""The baseline's netlist as a golden model, for the bench and for the search alike."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import PartlyKnown
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.stimulus import Values
from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.benches.wiring import HANDSHAKE_OUTPUTS, IN_VALID, RESET
from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig, Refused
from pytest_hwgen.netlist.unknowns import unknown
from pytest_hwgen.search.cycles import cycle_machine
from pytest_hwgen.search.logic import Logic, Machine, Signals, Word, constant, with_bits
from pytest_hwgen.search.oracle import FORBIDDEN, free
from pytest_hwgen.search.stepper import Stepper
from pytest_hwgen.search.transfers import per_transfer, restarting

ALLOWED = "hwgen_allowed"
"""An extra output of the netlist: the assumption holds."""


def free_port(output: str) -> str:
    """An extra output of the netlist: this one may have any value."""
    return f"hwgen_free_{output}"


class Golden:
    """Made from `with_unknowns`. Raises `Refused` for a netlist that can't serve."""

    def __init__(self, netlist: Aig, bench: ModelBench, inputs: Bus, outputs: Bus) -> None:
        if netlist.storage and not inputs.wiring.clock:
            raise Refused("it has a flop or a latch, and the bench is Combinational")
        self._inputs, self._data = inputs, outputs.without(*HANDSHAKE_OUTPUTS)
        self.machine = _cycles(netlist, inputs, outputs)
        """Has FORBIDDEN, and each data output with a `free` signal for each bit."""
        self._control = 0
        if isinstance(bench, Stream):
            self.machine = per_transfer(self.machine, bench, inputs)
            self._control = inputs.mask(IN_VALID)
        logic = Logic(inputs.width)
        self._rule = logic.finish({FORBIDDEN: logic.run(self.machine, logic.inputs)[FORBIDDEN]})

    @cached_property
    def python(self) -> Callable[..., Any]:
        stepper, data, pack = Stepper(self.machine), self._data, self._word
        signals = [FORBIDDEN, *data.names, *map(free, data.names)]
        probes = [bit for name in signals for bit in self.machine.outputs[name]]

        class Stepped:
            def __init__(self) -> None:
                self.cycle = stepper.lane(probes)

            def step(self, /, **values: int) -> dict[str, PartlyKnown]:
                bits = self.cycle(pack(values), True) >> 1
                return {
                    name: PartlyKnown(data.field(bits, name), data.field(~bits >> data.width, name))
                    for name in data.names
                }

        class Guarded(Stepped):
            def allows(self, /, **values: int) -> bool:
                return not self.cycle(pack(values), False) & 1

        if not self.machine.next_state:
            return lambda **values: Stepped().step(**values)
        return Guarded if self._rule.next_state else Stepped

    @cached_property
    def screen(self) -> Callable[..., bool] | None:
        if self._rule.next_state or self._rule.outputs[FORBIDDEN] == [FALSE]:
            return None
        stepper, probes = Stepper(self._rule), self._rule.outputs[FORBIDDEN]
        return lambda **values: not stepper.lane(probes)(self._word(values), False)

    def _word(self, values: Values) -> int:
        return self._inputs.pack(values) | self._control


def _cycles(netlist: Aig, inputs: Bus, outputs: Bus) -> Machine:
    """A reset makes every register X before it acts, and the other inputs are X during it."""
    data = inputs.without(RESET, IN_VALID)
    rails = [Port(unknown(inputs.wiring.name(p.name)), "input", p.width) for p in data.ports]
    both, exact = cycle_machine(netlist, Bus((*inputs.ports, *rails), inputs.wiring))
    if not exact:
        raise Refused("its latches feed each other in a loop")
    start = [FALSE] * len(both.next_state)
    if inputs.wiring.reset:
        word = constant(inputs.mask(RESET), inputs.width) + [TRUE] * data.width
        start = Logic(0).step(both, word, start)[1]

    def step(logic: Logic, state: Word) -> tuple[Signals, Word]:
        # What a reset's own cycle shows is never read.
        word = with_bits(inputs, logic.inputs, {RESET: FALSE})
        got, after = logic.step(both, word + [FALSE] * data.width, state)
        signals = {FORBIDDEN: [got.get(ALLOWED, [TRUE])[0] ^ 1]}
        for role in outputs.names:
            name = inputs.wiring.name(role)
            excused = (
                got.get(rail, [FALSE])[0] for rail in (free_port(name), unknown(free_port(name)))
            )
            excuse = logic.any(*excused)
            signals[role] = got[role]
            signals[free(role)] = [logic.any(bit, excuse) for bit in got[unknown(name)]]
        return signals, after

    return restarting(inputs, start, step)
