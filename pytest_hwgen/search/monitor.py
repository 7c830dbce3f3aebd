"""The bench's checks as logic round an answer, so that they can be stepped and proved."""

import numpy as np

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.handshake import HandshakeScript
from pytest_hwgen.benches.lockstep import LockstepScript
from pytest_hwgen.benches.stream import FIRST_OFFER
from pytest_hwgen.benches.wiring import IN_READY, IN_VALID, OUT_READY, OUT_VALID, RESET
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search.logic import Logic, Machine, Signals, Word, constant, ports, with_bits
from pytest_hwgen.search.oracle import FORBIDDEN, Oracle, free
from pytest_hwgen.search.stepper import Stepper, by_lane, to_limbs

SUSPECT = "suspect"
"""The bench would probably fail the answer in this cycle."""
CHECKED = "checked"
"""The inputs are allowed, and the outputs are compared."""
TAKEN = "taken"
"""This cycle's word of the stimulus is used as a new input."""
OFFERED = "offered"
"""A stream's in_valid."""
UNTRACKED = "untracked"
"""A stream holds more inputs than the monitor has room for."""

_MAX_IN_FLIGHT = 40


def functions(answer: Machine, oracle: Oracle) -> Machine:
    """Compares two machines without registers."""
    logic = Logic(answer.inputs)
    allowed = logic.run(oracle.screen, logic.inputs)[FORBIDDEN][0] ^ 1
    wrong = _wrong(logic, logic.run(answer, logic.inputs), logic.run(oracle.golden, logic.inputs))
    return _finish(logic, wrong, allowed, TRUE, TRUE)


def lockstep(
    answer: Machine, latency: int, oracle: Oracle, script: LockstepScript, for_proof: bool
) -> Machine:
    logic, bus = Logic(answer.inputs), script.inputs
    reset = reset_signal(logic, bus, for_proof) if script.clocked else FALSE
    screened = logic.both(logic.run(oracle.screen, logic.inputs)[FORBIDDEN][0], reset ^ 1)
    inputs = logic.select(screened, constant(oracle.allowed_word, bus.width), logic.inputs)
    inputs = with_bits(bus, inputs, {RESET: reset} if script.clocked else {})
    got, expected = logic.run(answer, inputs), logic.run(oracle.golden, inputs)
    spoiled = _until_reset(logic, expected.pop(FORBIDDEN)[0], reset)

    lag = max(latency, oracle.latency)
    older_than = [reset ^ 1]
    for _ in range(lag):
        older_than.append(logic.both(logic.delayed(older_than[-1:])[0], reset ^ 1))
    wrong = _wrong(
        logic,
        {name: logic.delayed(word, lag - latency) for name, word in got.items()},
        {name: logic.delayed(word, lag - oracle.latency) for name, word in expected.items()},
    )
    _, first, defined = script.after_reset
    early = [
        logic.differ(got[name], constant(script.outputs.field(first, name), len(got[name])))
        for name in script.outputs.names
        if script.outputs.field(defined, name)
    ]
    waiting = logic.both(reset ^ 1, older_than[latency] ^ 1)
    suspect = logic.mux(waiting, logic.any(*early), logic.both(older_than[lag], wrong))
    watched = logic.both(reset ^ 1, spoiled ^ 1)
    return _finish(logic, suspect, watched, screened ^ 1, screened ^ 1)


def handshake(answer: Machine, oracle: Oracle, script: HandshakeScript, for_proof: bool) -> Machine:
    """Follows `handshake._Player`. Inputs wait in a queue, with their results and their ages."""
    logic, bus = Logic(answer.inputs), script.inputs
    wished, reset = ports(bus, logic.inputs), reset_signal(logic, bus, for_proof)
    running = reset ^ 1

    # The source holds an input until it is accepted, and skips the words that come meanwhile.
    holding, held = logic.register(), [logic.register() for _ in logic.inputs]
    screened = logic.run(oracle.screen, logic.inputs)[FORBIDDEN][0]
    taken = logic.all(running, holding ^ 1, wished[IN_VALID][0], screened ^ 1)
    offered = logic.any(taken, logic.both(holding, running))
    ready = logic.both(wished[OUT_READY][0], running)
    data = logic.select(logic.both(holding, running), held, logic.inputs)
    control = {RESET: reset, IN_VALID: offered, OUT_READY: ready}
    got = logic.run(answer, with_bits(bus, data, control))
    accepted, valid = logic.both(offered, got[IN_READY][0]), got[OUT_VALID][0]
    logic.drive([holding, *held], [logic.both(offered, accepted ^ 1), *data])

    newest = logic.run(oracle.golden, with_bits(bus, data, control | {IN_VALID: accepted}))
    forbidden = logic.both(offered, newest.pop(FORBIDDEN)[0])
    newest["age"] = _counter(logic, script.max_latency, offered, offered ^ 1)
    delivered = logic.both(valid, ready)
    oldest, stored, overflow = _queue(
        logic, newest, _in_flight(answer, oracle, script), accepted, delivered, reset, script
    )
    owed = logic.any(stored, offered)

    starting = logic.any(*(logic.delayed([reset], n)[0] for n in range(1, FIRST_OFFER + 1)))
    untimed = _until_reset(logic, logic.any(ready ^ 1, logic.both(offered, starting)), reset)
    since_result = _counter(logic, script.max_interval - 1, TRUE, logic.any(delivered, reset))
    late = logic.all(
        untimed ^ 1,
        _at(logic, oldest.pop("age"), script.max_latency),
        _at(logic, since_result, script.max_interval - 1),
    )
    waited = _counter(logic, script.patience, ready, logic.any(valid, reset, owed ^ 1))
    stuck = logic.both(ready, _at(logic, waited, script.patience))
    [stalled] = logic.delayed([logic.all(valid, ready ^ 1, running)])
    suspect = logic.mux(
        valid,
        logic.any(owed ^ 1, _wrong(logic, got, oldest), logic.all(ready, stored ^ 1, accepted ^ 1)),
        logic.any(stalled, logic.both(owed, logic.any(late, stuck))),
    )
    spoiled = _until_reset(logic, logic.any(forbidden, logic.delayed([overflow])[0]), reset)
    watched = logic.both(running, spoiled ^ 1)
    return _finish(logic, suspect, watched, taken, TRUE, offered, logic.both(overflow, watched))


def _queue(
    logic: Logic,
    newest: Signals,
    depth: int,
    push: int,
    pop: int,
    reset: int,
    script: HandshakeScript,
) -> tuple[Signals, int, int]:
    """The oldest entry or else `newest`; whether any is stored; and whether one is being lost."""
    full = [logic.register() for _ in range(depth)]
    slots = [
        {name: [logic.register() for _ in word] for name, word in newest.items()} for _ in full
    ]
    entries = [
        {name: logic.select(used, slot[name], word) for name, word in newest.items()}
        for used, slot in zip(full, slots, strict=True)
    ] + [newest]
    pushed = logic.select(push, [TRUE, *full], [*full, FALSE])
    remaining = logic.select(pop, [*pushed[1:], FALSE], pushed)
    logic.drive(full, [logic.both(used, reset ^ 1) for used in remaining[:-1]])
    for slot, same, following in zip(slots, entries, entries[1:], strict=False):
        for name, registers in slot.items():
            word = logic.select(pop, following[name], same[name])
            if name == "age":
                word = _counted(logic, word, script.max_latency, TRUE)
            logic.drive(registers, word)
    return dict(entries[0]), full[0], logic.both(remaining[-1], reset ^ 1)


def _in_flight(answer: Machine, oracle: Oracle, script: HandshakeScript) -> int:
    """The most inputs that the design is seen to hold, when its sink stalls at different times."""
    bus, cycles = script.inputs, 4 * script.max_latency + 2 * _MAX_IN_FLIGHT
    ready = np.arange(cycles) < np.arange(64)[:, None]
    offer = oracle.allowed_word | bus.mask(IN_VALID)
    words = to_limbs([offer, offer | bus.mask(OUT_READY), bus.mask(RESET)], bus.width)
    choice = np.concatenate([np.full((64, 1), 2), ready], axis=1)
    probes = [answer.outputs[name][0] for name in (IN_READY, OUT_VALID)]
    waves = Stepper(answer).run(np.ascontiguousarray(words[:, choice]), probes)
    accepted, valid = (by_lane(wave)[1:].astype(int) for wave in waves)
    return int(np.clip((accepted - valid * ready.T).cumsum(axis=0).max(), 1, _MAX_IN_FLIGHT))


def _finish(
    logic: Logic,
    suspect: int,
    watched: int,
    taken: int,
    fresh: int,
    offered: int = FALSE,
    untracked: int = FALSE,
) -> Machine:
    signals = {SUSPECT: logic.both(suspect, watched), CHECKED: logic.both(watched, fresh)}
    signals |= {TAKEN: taken, OFFERED: offered, UNTRACKED: untracked}
    return logic.finish({name: [literal] for name, literal in signals.items()})


def _wrong(logic: Logic, got: Signals, expected: Signals) -> int:
    wrong = []
    for name, word in got.items():
        for number, excused in enumerate(frees := expected.get(free(name), [])):
            part = slice(None) if len(frees) == 1 else slice(number, number + 1)
            wrong.append(logic.both(excused ^ 1, logic.differ(word[part], expected[name][part])))
    return logic.any(*wrong)


def reset_signal(logic: Logic, bus: Bus, for_proof: bool) -> int:
    """High in the first cycle too. In a proof, the reset there chooses the power-up state."""
    [asked], first = ports(bus, logic.inputs)[RESET], logic.delayed([TRUE])[0] ^ 1
    if for_proof:
        logic.power_up = logic.both(first, asked ^ 1)
    return logic.any(asked, first)


def _until_reset(logic: Logic, event: int, reset: int) -> int:
    if event == FALSE:
        return FALSE
    before = logic.register()
    happened = logic.both(logic.any(before, event), reset ^ 1)
    logic.drive([before], [happened])
    return happened


def _counter(logic: Logic, limit: int, count: int, clear: int) -> Word:
    """The cycles with `count` since the last with `clear`, up to the limit."""
    word = [logic.register() for _ in range(limit.bit_length())]
    logic.drive(word, [logic.both(bit, clear ^ 1) for bit in _counted(logic, word, limit, count)])
    return word


def _counted(logic: Logic, word: Word, limit: int, count: int) -> Word:
    carry, result = logic.both(count, _at(logic, word, limit) ^ 1), []
    for bit in word:
        result.append(logic.mux(carry, bit ^ 1, bit))
        carry = logic.both(carry, bit)
    return result


def _at(logic: Logic, word: Word, limit: int) -> int:
    """Whether a counter that stops at the limit has reached it."""
    return logic.all(*(bit for place, bit in enumerate(word) if limit >> place & 1))
