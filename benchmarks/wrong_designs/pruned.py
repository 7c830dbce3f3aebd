"""Designs without gates that the bench never needs. SAT on a miter finds an input that does."""

import cutting
from original import Candidate
from pysat.card import CardEnc
from pysat.solvers import Cadical195

from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY, OUT_VALID, RESET
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search.logic import Logic, with_bits

_SIZES = (1, 6, 60, 1, 20)  # the most cuts in each of the designs that come from one original
_SCREENED_CUTS = 6 * cutting.MOST_SWITCHES
_EXHAUSTED_BITS = 10
_STATE_CYCLES = 10
_MOST_UNROLLED_GATES = 12_000
_CONFLICTS = 1000
_SOLUTIONS = 12


def candidates(original, rng):
    """Lists of one candidate. Each is wrong through another gate."""
    exhausted = not original.bench.has_state and original.data.width <= _EXHAUSTED_BITS
    too_large = _depth(original) * len(original.netlist.gates) > _MOST_UNROLLED_GATES
    if exhausted or too_large or not cutting.is_writable(original.netlist):
        return
    ties = ((0, 0), (0, 1), (1, 1))
    cuts = [cutting.Cut(node, *tie) for node in original.netlist.gates for tie in ties]
    spare = cutting.unneeded(original, rng.sample(cuts, min(len(cuts), _SCREENED_CUTS)))
    if not (spare := spare[: cutting.MOST_SWITCHES]):
        return
    machine = cutting.switched_machine(original, spare)
    wrong = (
        (number, words)
        for number, words in _differences(original, machine)
        if original.failure(cutting.tied(original.netlist, [spare[number]]), words)
    )
    for size, (number, words) in zip(_SIZES, wrong, strict=False):
        others = [n for n in rng.sample(range(len(spare)), len(spare)) if n != number]
        chosen = _together(original, machine, [number, *others[: size - 1]])
        netlist = cutting.tied(original.netlist, [spare[n] for n in chosen])
        runs = dict.fromkeys(original.inputs.describe(word) for word in words[original.clocked :])
        why = f"{len(chosen)} gate inputs tied off; shown by {'; '.join(runs)}"
        variant = "one_gate" if len(chosen) == 1 else "several_gates"
        yield [Candidate(variant, cutting.as_verilog(original, netlist), why, words.copy)]


def _together(original, machine, numbers):
    """Drops each cut that the bench notices once those before it are made."""
    while True:
        growing = [sum(1 << n for n in numbers[: end + 1]) for end in range(len(numbers))]
        seen = cutting.noticed(original, machine, growing)
        if not seen[-1]:
            return numbers
        del numbers[seen.index(True)]


def _differences(original, machine):
    """Yields the number of a cut, and inputs on which it alone changes an output."""
    miter, frames, switches = _miter(original, machine)

    def variable(literal):
        return -(literal // 2 + 1) if literal & 1 else literal // 2 + 1

    with Cadical195() as solver:
        solver.append_formula([[variable(TRUE)], [variable(miter.outputs["differ"][0])]])
        for node, (a, b) in enumerate(miter.gates, miter.first_gate):
            y, a, b = variable(2 * node), variable(a), variable(b)
            solver.append_formula([[-y, a], [-y, b], [y, -a, -b]])
        solver.append_formula(CardEnc.equals(list(map(variable, switches)), top_id=miter.size))
        for _ in range(_SOLUTIONS):
            solver.conf_budget(_CONFLICTS)
            if not solver.solve_limited():
                return
            true = set(solver.get_model())
            [number] = (n for n, switch in enumerate(switches) if variable(switch) in true)
            words = [sum((variable(b) in true) << i for i, b in enumerate(f)) for f in frames]
            if original.stream:
                words = original.words(
                    [original.builder.source.bus_values(original.inputs, words[0])] * 2
                )
            yield number, words
            solver.add_clause([-variable(switches[number])])


def _depth(original):
    """The cycles that the miter covers."""
    cycles = original.latency + 1 + original.clocked + original.stream
    return cycles + _STATE_CYCLES * (original.bench.has_state and not original.stream)


def _miter(original, machine):
    """The design with and without cuts, unrolled from a reset. A stream gets one input, held."""
    bus, width = original.inputs, original.inputs.width
    cycles = _depth(original)
    free = width * (1 if original.stream else cycles)
    logic = Logic(free + machine.inputs - width)
    switches = logic.inputs[free:]
    right_state = cut_state = [FALSE] * len(machine.next_state)
    frames, differ = [], FALSE
    for cycle in range(cycles):
        in_reset = original.clocked and cycle == 0
        start, fixed = cycle * width, {RESET: int(in_reset)}
        if original.stream:
            start, fixed = 0, fixed | {IN_VALID: int(not in_reset), OUT_READY: TRUE}
        frames.append(frame := with_bits(bus, logic.inputs[start : start + width], fixed))
        right, right_state = logic.step(machine, frame + [FALSE] * len(switches), right_state)
        cut, cut_state = logic.step(machine, frame + switches, cut_state)
        if cycle >= original.clocked + (0 if original.stream else original.latency):
            [valid] = right.get(OUT_VALID, [TRUE])[:1]
            for name in original.builder.data_outputs:
                differ = logic.any(differ, logic.both(valid, logic.differ(right[name], cut[name])))
    return logic.finish({"differ": [differ]}), frames, switches
