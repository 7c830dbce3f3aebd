"""Expected values come from Python's own arithmetic."""

from random import Random

import numpy as np
import pytest

from pytest_hwgen.search.learning import learn
from pytest_hwgen.search.logic import Logic
from pytest_hwgen.search.stepper import Stepper, by_lane, from_limbs, to_limbs


def accumulator(width):
    logic = Logic(width)
    total, after, carry = [logic.register() for _ in range(width)], [], 0
    for a, b in zip(total, logic.inputs, strict=True):
        odd = logic.differ([a], [b])
        after.append(logic.differ([odd], [carry]))
        carry = logic.mux(odd, carry, a)
    logic.drive(total, after)
    return logic.finish({"total": after})


@pytest.mark.parametrize("lanes", [64, 256])
@pytest.mark.parametrize("width", [1, 64, 70])
def test_every_lane_adds_up_its_own_inputs(lanes, width):
    rng, cycles, machine = Random(0), 5, accumulator(width)
    words = [rng.getrandbits(width) for _ in range(lanes * cycles)]
    stimulus = to_limbs(words, width).reshape(-1, lanes, cycles)
    bits = [by_lane(wave) for wave in Stepper(machine).run(stimulus, machine.outputs["total"])]
    for lane in range(lanes):
        total = sum(int(bit[-1, lane]) << place for place, bit in enumerate(bits))
        assert total == sum(words[lane * cycles :][:cycles]) % 2**width


def test_wide_words_survive_the_trip_through_limbs():
    words = [0, 2**64, 2**130 - 1, 12345]
    assert from_limbs(to_limbs(words, 130)) == words


def truth_table(logic, literal):
    machine = logic.finish({"y": [literal]})
    stimulus = np.arange(64, dtype=np.uint64).reshape(1, 64, 1)
    return by_lane(Stepper(machine).run(stimulus, machine.outputs["y"])[0])[0].tolist()


def examples(rule):
    return np.array([sum(bool(rule(n)) << n for n in range(64))], np.uint64)


@pytest.mark.parametrize("rule", [lambda n: n & 4, lambda n: n >= 40, lambda n: n % 8 in (2, 3)])
def test_a_condition_is_learned_exactly(rule):
    logic, true = Logic(6), examples(rule)
    waves = np.array([examples(lambda n, bit=bit: n >> bit & 1) for bit in range(6)])
    found = learn(logic, logic.inputs, waves, true, ~true)
    assert found.exact
    assert truth_table(logic, found.literal) == [bool(rule(n)) for n in range(64)]


def test_a_condition_that_the_signals_cannot_explain_never_covers_a_false_example():
    logic, true = Logic(6), examples(lambda n: n % 4 == 3 or n == 8)
    waves = np.array([examples(lambda n, bit=bit: n >> bit & 1) for bit in range(2)])
    found = learn(logic, logic.inputs[:2], waves, true, ~true)
    assert not found.exact
    assert truth_table(logic, found.literal) == [n % 4 == 3 for n in range(64)]
