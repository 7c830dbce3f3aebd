"""Designs with a counter that overflows, or with one of their own register bits removed."""

from itertools import islice
from typing import NamedTuple

import cutting
from original import Candidate
from wrapper import ACCEPTED, flipped, output_bits, register, wrapped

from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY

_TRIES = 3
_WIDTHS = range(7, 17)
_LONGEST_WITNESS = 2**18
_HELD_INPUTS = 2000


class Event(NamedTuple):
    counts: str
    clears: str
    inputs: dict[str, int]
    """Holding these makes the counter run."""
    cycles: int = 1
    """What each count takes."""


def candidates(original, rng):
    """Each is an alternative to the others."""
    if original.clocked:
        added = [_with_counter(original, rng) for _ in range(_TRIES)]
        yield [*islice(_without_a_bit(original, rng), 1), *added]


def _events(original):
    never, names, pace = "1'b0", original.data.names, original.pace
    events = {"cycles": Event("1'b1", never, {IN_VALID: 0} if original.stream else {})}
    busy, active = "1'b1", {}
    if original.stream:
        busy, stalled = ACCEPTED, "out_valid && !out_ready"
        events["idle"] = Event("!in_valid", "in_valid", {IN_VALID: 0})
        events["stall"] = Event(stalled, f"!({stalled})", {IN_VALID: 0, OUT_READY: 0})
        events["transfers"] = Event(busy, never, {}, pace)
    else:
        if idle := original.bench.idle:
            busy = f"({' || '.join(f'{name} != {value}' for name, value in idle.items())})"
            active = {name: value ^ 1 for name, value in islice(idle.items(), 1)}
            events["idle"] = Event(f"!{busy}", busy, dict(idle))
            events["transfers"] = Event(busy, never, active)
            events["burst"] = Event(busy, f"!{busy}", active)
        for name in names:
            if name.endswith(("ready", "_ack")):
                events["stall"] = Event(f"!{name}", name, {name: 0})
    for port in original.data.ports:
        if port.name in ("first", "last", "in_last") and port.width == 1:
            # These few problems would otherwise seldom get a counter of words.
            return {"packet": Event(busy, f"{busy} && {port.name}", {**active, port.name: 0}, pace)}
    return events


def _with_counter(original, rng):
    variant, event = rng.choice(list(_events(original).items()))
    width = rng.choice([w for w in _WIDTHS if event.cycles << w <= _LONGEST_WITNESS])
    port, bit = rng.choice(output_bits(original))
    overflow = f"&w_count && {event.counts} && !({event.clears})"
    lasting = rng.random() < 0.5
    taken = "out_valid && out_ready" if original.stream else "1'b1"
    if not original.stream and "out_valid" in original.outputs.names:
        taken = "w_right_out_valid"
    kept = "w_spoilt" if lasting else f"w_spoilt && !({taken})"
    logic = [
        *register("w_count", width, f"{event.clears} ? 0 : w_count + ({event.counts})"),
        *register("w_spoilt", 1, f"{overflow} || {kept}"),
    ]
    source = wrapped(original, logic, {port.name: flipped(port, bit, "w_spoilt")})
    why = (
        f"{port.name}[{bit}] flips {'until a reset' if lasting else 'in one result'} after "
        f"{2**width} cycles with ({event.counts}) and none with ({event.clears})"
    )
    values = original.values(rng)

    def witness():
        run = list(islice(values, 4))
        run += ({**value, **event.inputs} for value in islice(values, 2**width + 32))
        return original.words([*run, *islice(values, 100)])

    return Candidate(variant, source, why, witness)


def _without_a_bit(original, rng):
    """Register bits that the bench never needs, but that a long run of one input does."""
    if not (original.bench.has_state and cutting.is_writable(original.netlist)):
        return
    bits = [cutting.Cut(node, 0, 0) for node in original.netlist.storage]
    spare = cutting.unneeded(original, bits)
    for cut in rng.sample(spare, min(len(spare), _TRIES)):
        netlist, values = cutting.tied(original.netlist, [cut]), original.values(rng)
        for extreme in (-1, 0, None):
            held = dict(next(values))
            if extreme is not None:
                held |= {p.name: extreme for p in original.data.ports if p.width > 1}
            words = original.words([*[held] * _HELD_INPUTS, *islice(values, 40)])
            if original.failure(netlist, words):
                shown = original.data.describe(original.data.pack(held))
                why = f"a register lacks a bit that a run of ({shown}) needs"
                yield Candidate("register", cutting.as_verilog(original, netlist), why, words.copy)
