"""Designs in which one output bit flips for one input, or for one short sequence of inputs."""

from itertools import islice

from original import Candidate
from wrapper import (
    ACCEPTED,
    carried,
    concatenation,
    equals,
    flipped,
    output_bits,
    register,
    wrapped,
)

_TRIES = 2
_RUN = 120
_RARE_BITS = 12  # the bench is sure to meet a trigger of fewer bits


def candidates(original, rng):
    """Each is an alternative to the others."""
    if original.clocked or original.data.width > _RARE_BITS:
        yield [_candidate(original, rng) for _ in range(_TRIES)]


def _candidate(original, rng):
    data, latency = original.data, original.latency
    values = list(islice(original.values(rng), _RUN))
    steps = original.builder.steps(values)
    places = range(30, _RUN - 30)
    [last] = rng.choices(places, [steps[place].checked.bit_count() + 0.01 for place in places])
    port, bit = rng.choice(output_bits(original, steps[last].checked or -1))

    variant = rng.choice(_variants(original))
    length = max(2, -(-_RARE_BITS // data.width)) if variant == "sequence" else 1
    *earlier, word = (data.pack(value) for value in values[last + 1 - length : last + 1])
    logic, before, spoil = [], "", "w_due"
    why = "for " + ", then ".join(f"({data.describe(w)})" for w in (*earlier, word))
    for number, other in enumerate(earlier):
        enable = ACCEPTED if original.stream else "1'b1"
        logic += register(f"w_seen{number}", 1, before + equals(data, other), enable)
        before = f"w_seen{number} && "
    if variant == "state":
        _, shown, known = steps[last - latency]
        for name in original.outputs.names:
            if original.outputs.field(known, name):
                port = original.outputs.wiring.name(name)
                before += f"w_right_{port} == 'h{original.outputs.field(shown, name):x} && "
        why += f" while the outputs are {original.outputs.describe(shown, known)}"
    if variant == "registered":
        logic += carried(original, concatenation(data), data.width)
        spoil = f"w_due == {data.width}'h{word:x}"
    else:
        logic += carried(original, before + equals(data, word))
    source = wrapped(original, logic, {port.name: flipped(port, bit, spoil)})
    why = f"{port.name}[{bit}] flips {why}"
    return Candidate(variant, source, why, lambda: original.words(values))


def _variants(original):
    free_running = original.clocked and not original.stream
    wide = original.data.width >= _RARE_BITS
    possible = {
        "value": wide,
        "registered": wide and free_running and original.latency > 0,
        "state": free_running and original.bench.has_state,
        "sequence": original.clocked,
    }
    return [variant for variant in possible if possible[variant]]
