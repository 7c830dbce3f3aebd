"""Finds, by SAT, inputs that set the gates which random inputs never do."""

from random import Random

import numpy as np
from pysat.solvers import Glucose42

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.wiring import RESET
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search import scenarios
from pytest_hwgen.search.logic import Logic, Machine, with_bits
from pytest_hwgen.search.oracle import FORBIDDEN
from pytest_hwgen.search.pool import Pool
from pytest_hwgen.search.scenarios import Trigger
from pytest_hwgen.search.stepper import Stepper
from pytest_hwgen.search.transfers import state_after_reset

_SAMPLE = scenarios.MIXED._replace(cycles=264, longest_stretch=264, longest_episode=64)
_UNROLLED_GATES = 8_000
_MAX_CYCLES = 8
_CONFLICTS_FOR_ONE = 400
_PROPAGATIONS = 1_000_000
_MAX_TRIGGERS = 48


def triggers(machine: Machine, pool: Pool, inputs: Bus, seed: int) -> list[Trigger]:
    """Each sets a rare gate, in one cycle or, for a machine with state, in a few from a reset.

    If the machine has an output FORBIDDEN, they keep it low.
    """
    was_high = np.zeros(machine.size, np.uint64)
    Stepper(machine).run(scenarios.draw(_SAMPLE, pool, inputs, seed), [], was_high)
    rare = [node for node in range(machine.first_gate, machine.size) if not was_high[node]]
    if not rare:
        return []
    cycles = min(max(_UNROLLED_GATES // len(machine.gates), 3), _MAX_CYCLES)
    unrolled = _unrolled(machine, inputs, rare, cycles if machine.next_state else 1)
    rng = Random(seed)
    found: list[Trigger] = []
    targets = [
        goal for goal in dict.fromkeys(unrolled.outputs["goals"]) if goal not in (FALSE, TRUE)
    ]
    # A gate that only ordinary gates read is the end of a chain, so setting it sets the others.
    inner = {literal >> 1 for node in rare for literal in machine.gates[node - machine.first_gate]}
    ends = {
        goal
        for node, goal in zip(rare, unrolled.outputs["goals"], strict=True)
        if node not in inner
    }
    rng.shuffle(targets)
    targets.sort(key=lambda goal: goal not in ends)
    with Glucose42(bootstrap_with=_clauses(unrolled)) as solver:
        reached: set[int] = set()
        for goal in targets:
            if len(found) == _MAX_TRIGGERS or solver.accum_stats()["propagations"] > _PROPAGATIONS:
                break
            solver.conf_budget(_CONFLICTS_FOR_ONE)
            if goal not in reached and solver.solve_limited([_signed(goal)]):
                needed = _needed(unrolled, goal, solver.get_model(), rng)
                reached |= needed
                found.append(_trigger(needed, unrolled.inputs, inputs.width))
    return [trigger for trigger in found if trigger]


def _unrolled(machine: Machine, inputs: Bus, rare: list[int], cycles: int) -> Machine:
    """Logic with inputs for each cycle, and a goal for each rare gate: to be 1 in some cycle."""
    logic, state = Logic(cycles * inputs.width), state_after_reset(machine, inputs)
    goals, allowed = [FALSE] * len(rare), TRUE
    for cycle in range(cycles):
        word = logic.inputs[cycle * inputs.width :][: inputs.width]
        table = logic.copy(machine, with_bits(inputs, word, {RESET: FALSE} if state else {}), state)
        state = [table[bit] for bit in machine.next_state]
        allowed = logic.both(allowed, table[machine.outputs.get(FORBIDDEN, [FALSE])[0]] ^ 1)
        reached = (logic.both(table[2 * node], allowed) for node in rare)
        goals = [logic.any(*pair) for pair in zip(goals, reached, strict=True)]
    return logic.finish({"goals": goals})


def _signed(literal: int) -> int:
    return -(literal >> 1) if literal & 1 else literal >> 1


def _clauses(machine: Machine) -> list[tuple[int, ...]]:
    clauses: list[tuple[int, ...]] = []
    for node, (a, b) in enumerate(machine.gates, machine.first_gate):
        x, y = _signed(a), _signed(b)
        clauses += (-node, x), (-node, y), (node, -x, -y)
    return clauses


def _needed(machine: Machine, goal: int, model: list[int], rng: Random) -> set[int]:
    """The literals that are true in the model, and that between them make the goal true."""
    needed, pending, first = set(), [goal], machine.first_gate
    while pending:
        literal = pending.pop()
        if literal in needed:
            continue
        needed.add(literal)
        if literal >> 1 < first:
            continue
        a, b = machine.gates[(literal >> 1) - first]
        if not literal & 1:
            pending += a, b
        elif a ^ 1 not in needed and b ^ 1 not in needed:
            false = [x for x in (a, b) if model[(x >> 1) - 1] != _signed(x)]
            pending.append(false[-1 if rng.random() < 0.5 else 0] ^ 1)
    return needed


def _trigger(needed: set[int], inputs: int, width: int) -> Trigger:
    mask = value = 0
    for bit in range(inputs):
        high = 2 * bit + 2 in needed
        mask |= (high or 2 * bit + 3 in needed) << bit
        value |= high << bit
    ones = (1 << width) - 1
    return [(mask >> at & ones, value >> at & ones) for at in range(0, mask.bit_length(), width)]
