"""Takes the timing out of a design: a machine whose every step is one input and its result."""

from collections.abc import Callable

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.benches.wiring import (
    HANDSHAKE_OUTPUTS,
    IN_READY,
    IN_VALID,
    OUT_READY,
    OUT_VALID,
    RESET,
)
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search.logic import Logic, Machine, Signals, Word, constant, ports, with_bits


def state_after_reset(machine: Machine, inputs: Bus) -> Word:
    zeros = [FALSE] * len(machine.next_state)
    if RESET not in inputs.names:
        return zeros
    return Logic(0).step(machine, constant(inputs.mask(RESET), inputs.width), zeros)[1]


def as_function(machine: Machine, bench: ModelBench, inputs: Bus, latency: int) -> Machine:
    """The result of the first input after a reset, as logic without registers."""
    logic, state = Logic(inputs.width), state_after_reset(machine, inputs)
    if isinstance(bench, Stream):
        return logic.finish(_transfer(logic, machine, bench, inputs, state)[0])
    word = with_bits(inputs, logic.inputs, {RESET: FALSE} if isinstance(bench, Clocked) else {})
    for _ in range(latency + 1):
        outputs, state = logic.step(machine, word, state)
    return logic.finish(outputs)


def per_transfer(machine: Machine, bench: Stream, inputs: Bus) -> Machine:
    """A stream design with state, which makes a whole transfer in each step with `in_valid`."""

    def step(logic: Logic, state: Word) -> tuple[Signals, Word]:
        outputs, after = _transfer(logic, machine, bench, inputs, state)
        return outputs, logic.select(ports(inputs, logic.inputs)[IN_VALID][0], after, state)

    return restarting(inputs, state_after_reset(machine, inputs), step)


def restarting(
    inputs: Bus, start: Word, step: Callable[[Logic, Word], tuple[Signals, Word]]
) -> Machine:
    """The machine of a step function, which is in the state `start` at first and after a reset."""
    # Many registers end each step as they began. Kept constant, they fold away.
    varying: set[int] = set()
    while True:
        logic = Logic(inputs.width)
        state = [logic.register(bit) if n in varying else bit for n, bit in enumerate(start)]
        outputs, after = step(logic, state)
        changed = {n for n, bit in enumerate(start) if after[n] != bit} - varying
        if not changed:
            break
        varying |= changed
    after = logic.select(ports(inputs, logic.inputs).get(RESET, [FALSE])[0], start, after)
    logic.drive([state[n] for n in sorted(varying)], [after[n] for n in sorted(varying)])
    return logic.finish(outputs)


def _transfer(
    logic: Logic, machine: Machine, bench: Stream, inputs: Bus, state: Word
) -> tuple[Signals, Word]:
    """Offers one input until it is taken. Returns its result, and the state after that."""
    result = {n: [FALSE] * len(w) for n, w in machine.outputs.items() if n not in HANDSHAKE_OUTPUTS}
    offered, owed, end = TRUE, TRUE, state
    for _ in range(2 * bench.max_latency + 3):  # a design may wake from reset late
        control = {RESET: FALSE, IN_VALID: offered, OUT_READY: TRUE}
        outputs, state = logic.step(machine, with_bits(inputs, logic.inputs, control), state)
        done = logic.both(owed, outputs[OUT_VALID][0])
        result = {name: logic.select(done, outputs[name], word) for name, word in result.items()}
        end = logic.select(done, state, end)
        offered = logic.both(offered, outputs[IN_READY][0] ^ 1)
        owed = logic.both(owed, outputs[OUT_VALID][0] ^ 1)
        if owed == FALSE:
            break
    return result, end
