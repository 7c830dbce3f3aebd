"""The baseline's netlist as a fast stand-in for the Python model.

The netlist gives each output's value. Which outputs are free, and which inputs are not allowed, is
learned from a sample that the model labels. A mistake here can't fail an answer, since the bench
has the last word. It can only waste the search's time, or hide a difference from it.
Where the baseline is the model, those conditions are known, and need no learning.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.benches.script import Step
from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.benches.wiring import IN_VALID, RESET
from pytest_hwgen.netlist.aig import FALSE, TRUE
from pytest_hwgen.search import scenarios
from pytest_hwgen.search.episodes import NARROW_BITS
from pytest_hwgen.search.learning import learn
from pytest_hwgen.search.logic import Logic, Machine, Signals, Word, ports, translated
from pytest_hwgen.search.pool import Pool
from pytest_hwgen.search.stepper import Stepper, Words, by_lane, from_limbs

FORBIDDEN = "$forbidden"
_CONTROL, _SIGNALS = "$control", "$signals"
_MAX_SIGNALS = 6000


def free(output: str) -> str:
    """The name of the signal that is high while this output, or each bit, may have any value."""
    return f"$free {output}"


@dataclass(frozen=True)
class Oracle:
    golden: Machine
    """Has each data output and its `free` signal, and FORBIDDEN for a model with state."""
    latency: int
    screen: Machine
    """Has FORBIDDEN for a model without state, from the inputs alone."""
    allowed_word: int
    """An input that takes the place of one that the screen forbids."""


@dataclass(frozen=True)
class Oracles:
    learned: Oracle
    strict: Oracle
    """Ignores only what a condition on control ports explains without exception. For proofs."""
    disputed: list[int]
    """Inputs from a reset on which the baseline's netlist and the Python model differ, if any."""


def teach(
    golden: Machine,
    latency: int,
    bench: ModelBench,
    builder: ScriptBuilder,
    pool: Pool,
    seed: int,
    known: Machine | None,
) -> Oracles:
    """`known` has the conditions of a `Baseline` model."""
    watched = _with_features(golden, builder)
    stimulus = scenarios.draw(scenarios.SAMPLE, pool, builder.inputs, seed)
    signals = watched.outputs[_SIGNALS]
    outputs = [bit for name in builder.data_outputs for bit in watched.outputs[name]]
    waves = Stepper(watched).run(stimulus, [*signals, *outputs])[:, :, 0]
    labels = _Labels(bench, builder, stimulus, latency)

    logic = Logic(golden.inputs)
    table = logic.instance(watched, logic.inputs)
    values = translated({name: watched.outputs[name] for name in builder.data_outputs}, table)
    control = len(watched.outputs[_CONTROL])
    candidates = [table[signal] for signal in signals]
    learned: Signals = {}
    strict: Signals = {}

    def explain(name: str, true: Words, false: Words, usable: list[int]) -> None:
        for rows in ([row for row in usable if row < control], usable):
            found = learn(logic, [candidates[row] for row in rows], waves[rows], true, false)
            strict.setdefault(name, [found.literal if found.exact else FALSE])
            learned[name] = [found.literal]
            if found.exact:
                break

    everything = list(range(len(signals)))
    given = logic.run(known, logic.inputs) if known else {}
    for name in builder.data_outputs:
        if bits := given.get(free(name)):
            learned[free(name)] = strict[free(name)] = bits if len(set(bits)) > 1 else bits[:1]
        else:
            checked, unchecked = labels.checked(name)
            explain(free(name), unchecked if checked.any() else checked, checked, everything)
    remembers = hasattr(bench.python, "allows") if known else bench.has_state
    of_inputs = set(_of_inputs(watched, builder))
    usable = everything if remembers else [n for n in everything if signals[n] in of_inputs]
    if not known or callable(bench.assume):
        explain(FORBIDDEN, labels.forbidden, labels.allowed, usable)

    def oracle(conditions: Signals) -> Oracle:
        forbidden = logic.any(*conditions.get(FORBIDDEN, []), *given.get(FORBIDDEN, []))
        ruled, unruled = {FORBIDDEN: [forbidden]}, {FORBIDDEN: [FALSE]}
        inner, screen = (ruled, unruled) if remembers else (unruled, ruled)
        machine = logic.finish(values | conditions | inner)
        return Oracle(machine, latency, logic.finish(screen), labels.allowed_word)

    return Oracles(oracle(learned), oracle(strict), labels.disputed(waves[len(signals) :]))


def _with_features(golden: Machine, builder: ScriptBuilder) -> Machine:
    """The machine, with outputs for the signals that conditions may read. Control ports lead."""
    logic = Logic(golden.inputs)
    table = logic.instance(golden, logic.inputs)
    outputs = translated(golden.outputs, table)
    every_input = ports(builder.inputs, logic.inputs)
    inputs = {name: every_input[name] for name in builder.source.bus.names}
    words = [*outputs.values(), *inputs.values()]
    control = [bit for word in words if len(word) <= NARROW_BITS for bit in word]
    derived = [bit for word in inputs.values() for bit in word]
    derived += [logic.any(*word) for word in inputs.values()]
    derived += [_less(logic, a, b) for a, b in _pairs(list(inputs.values()))]
    if golden.next_state:
        history = logic.delayed([*control, *every_input.get(RESET, [])])
        changes = [logic.differ(word, logic.delayed(word)) for word in inputs.values()]
        derived += [*history, *changes, logic.any(*changes)]
    signals = list(dict.fromkeys([*control, *derived, *table[2::2]]))[:_MAX_SIGNALS]
    return logic.finish(outputs | {_CONTROL: list(dict.fromkeys(control)), _SIGNALS: signals})


def _of_inputs(machine: Machine, builder: ScriptBuilder) -> Iterator[int]:
    """The literals that depend on the present data inputs alone."""
    data = builder.inputs.mask(*builder.source.bus.names)
    plain = {0, *(bit + 1 for bit in range(machine.inputs) if data >> bit & 1)}
    for node, (a, b) in enumerate(machine.gates, machine.first_gate):
        if a >> 1 in plain and b >> 1 in plain:
            plain.add(node)
    return (2 * node + flip for node in plain for flip in (0, 1))


def _pairs(words: list[Word]) -> Iterator[tuple[Word, Word]]:
    for a, b in combinations(words, 2):
        if len(a) == len(b) > 1:
            yield from ((a, b), (b, a))


def _less(logic: Logic, first: Word, second: Word) -> int:
    less = FALSE
    for a, b in zip(first, second, strict=True):
        less = logic.mux(logic.mux(a, b ^ TRUE, b), b, less)
    return less


class _Labels:
    """What the Python model says of each lane and cycle, as waves like the stepper's."""

    def __init__(
        self, bench: ModelBench, builder: ScriptBuilder, stimulus: Words, latency: int
    ) -> None:
        self._builder, (_, lanes, cycles) = builder, stimulus.shape
        self._lanes = [from_limbs(stimulus[:, lane]) for lane in range(lanes)]
        self._reset = 0 if isinstance(bench, Combinational) else builder.inputs.mask(RESET)
        valid = builder.inputs.mask(IN_VALID) if isinstance(bench, Stream) else 0
        self._due: dict[tuple[int, int], Step] = {}
        verdicts = np.zeros((2, cycles, lanes), np.uint8)
        for lane, words in enumerate(self._lanes):
            ends = [cycle for cycle, word in enumerate(words) if word & self._reset]
            for reset, end in zip([-1, *ends], [*ends, cycles], strict=True):
                offers = [cycle for cycle in range(reset + 1, end) if words[cycle] & valid == valid]
                steps = builder.allowed_steps(words[cycle] for cycle in offers)
                for cycle, step in zip(offers, steps, strict=False):
                    verdicts[int(step is None), cycle, lane] = 1
                    if step and cycle + latency < end:
                        self._due[cycle + latency, lane] = step
                # A result that is due after a forbidden input may be spoiled by it.
                for cycle in np.flatnonzero(verdicts[1, reset + 1 : end, lane]).tolist():
                    for later in range(reset + 1 + cycle, reset + 1 + cycle + latency):
                        self._due.pop((later, lane), None)
        self.allowed, self.forbidden = map(_packed, verdicts)
        self.allowed_word = next(iter(self._due.values())).inputs
        self._cycles, self._lane_of = np.array(list(self._due)).T

    def checked(self, output: str) -> tuple[Words, Words]:
        """The examples in which the model gives this output a value, and those in which not."""
        mask = self._builder.outputs.mask(output)
        bits = np.zeros((2, len(self.allowed), len(self._lanes)), np.uint8)
        unchecked = [not step.checked & mask for step in self._due.values()]
        bits[np.array(unchecked, np.intp), self._cycles, self._lane_of] = 1
        return _packed(bits[0]), _packed(bits[1])

    def disputed(self, outputs: Words) -> list[int]:
        """`outputs` has the waves of the golden machine's data outputs."""
        bus, names = self._builder.outputs, self._builder.data_outputs
        places = [bit for bit in range(bus.width) if bus.mask(*names) >> bit & 1]
        bits = np.zeros((len(self._due), bus.width), np.uint8)
        for place, waves in zip(places, outputs, strict=True):
            bits[:, place] = by_lane(waves[:, None])[self._cycles, self._lane_of]
        rows = np.packbits(bits, axis=1, bitorder="little")
        for ((cycle, lane), step), row in zip(self._due.items(), rows, strict=True):
            if (int.from_bytes(row, "little") ^ step.expected) & step.checked:
                return self._lanes[lane][: cycle + 1]
        return []


def _packed(bits: np.typing.NDArray[np.uint8]) -> Words:
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint64).ravel()
