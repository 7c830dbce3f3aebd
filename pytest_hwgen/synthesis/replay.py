"""Runs a circuit through a trace: checks its outputs, and records what each signal did.

A waveform is an integer with one bit for each sample. There are two samples in a cycle: with the
clock high and the new inputs applied, then with the clock low.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.core.trace import Trace
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.netlist.stepping import EdgeStepper
from pytest_hwgen.synthesis.stimulus import power_up_states

Bits = NDArray[np.uint8]

_POWER_UPS = 8
_SEGMENTS = 32


@dataclass(frozen=True)
class Activity:
    circuit: Aig
    sources: dict[int, int]
    """The waveform of each input and storage node."""
    ones: int
    steps: list[range]
    """The samples whose changes from the sample before count towards power."""
    cycles: float
    """The length of those steps."""

    @property
    def window(self) -> int:
        """The steps as a mask."""
        return sum((1 << steps.stop) - (1 << steps.start) for steps in self.steps)

    @functools.cached_property
    def waves(self) -> list[int]:
        """The waveform of each literal."""
        return self.circuit.evaluate(self.sources, self.ones)


def replay(circuit: Aig, clocks: list[int], trace: Trace) -> Activity:
    """Raises `Refused` unless the trace's outputs come out from every power-up state."""
    first, last = trace.workload
    cycles = max([last, *map(len, trace.inputs.values())])
    inputs: dict[int, Bits] = {}
    for name, nodes in circuit.inputs.items():
        inputs.update(
            zip(nodes, _bits(trace.inputs.get(name, [0] * cycles), len(nodes)), strict=True)
        )
    waves = {node: _wave(np.repeat(bits, 2)) for node, bits in inputs.items()}
    ones = (1 << 2 * cycles) - 1
    waves |= dict.fromkeys(clocks, ones // 3)
    power_ups = _POWER_UPS if trace.outputs and circuit.storage else 1
    states = _states(circuit, clocks, inputs, cycles, power_ups)
    expected = _expected(circuit, trace)
    for number, state in enumerate(states if expected else []):
        if difference := _difference(
            circuit, trace, expected, circuit.evaluate(waves | state, ones)
        ):
            raise differing(difference, as_declared=number == 0)
    # The first sample of all has none before it to differ from.
    steps = [range(max(2 * first, 1), 2 * last)]
    return Activity(circuit, waves | states[0], ones, steps, last - first)


def differing(difference: str, *, as_declared: bool) -> Refused:
    """For an output that is wrong from the declared power-up state, or only from another."""
    if as_declared:
        return Refused(f"its netlist differs from its simulation: {difference}")
    return Refused(
        "it relies on initial values, which flops and latches don't have. "
        f"From another power-up state, {difference}. Set them with the reset"
    )


def _bits(words: Sequence[int], width: int) -> Bits:
    """A row for each bit of the words."""
    if width <= 64:
        data = np.array(words, "<u8").view(np.uint8)
    else:
        size = (width + 7) // 8
        data = np.frombuffer(b"".join([word.to_bytes(size, "little") for word in words]), np.uint8)
    return np.unpackbits(data.reshape(len(words), -1), axis=1, count=width, bitorder="little").T


def _wave(bits: Bits) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _rows(bits: Bits) -> list[int]:
    data, size = np.packbits(bits, axis=1, bitorder="little").tobytes(), -(-bits.shape[1] // 8)
    return [int.from_bytes(data[n : n + size], "little") for n in range(0, len(data), size)]


def _expected(circuit: Aig, trace: Trace) -> dict[str, tuple[int, list[int]]]:
    """For each output: the samples in which it was read, and the waveforms of its bits."""
    expected = {}
    for name, words in trace.outputs.items():
        read = np.array([(False, word is not None) for word in words], np.uint8).ravel()
        rows = _bits([word or 0 for word in words], len(circuit.outputs[name]))
        expected[name] = _wave(read), [_wave(np.repeat(row, 2)) for row in rows]
    return expected


def _difference(
    circuit: Aig, trace: Trace, expected: dict[str, tuple[int, list[int]]], values: list[int]
) -> str:
    """Describes the first output that differs from the trace, if any does."""
    firsts = []
    for name, (read, waves) in expected.items():
        wrong = 0
        for literal, wave in zip(circuit.outputs[name], waves, strict=True):
            wrong |= (values[literal] ^ wave) & read
        if wrong:
            firsts.append(((wrong & -wrong).bit_length() - 1, name))
    if not firsts:
        return ""
    sample, name = min(firsts)
    got = sum((values[bit] >> sample & 1) << n for n, bit in enumerate(circuit.outputs[name]))
    return f"{name} is {got} in cycle {sample // 2}, not {trace.outputs[name][sample // 2]}"


def _states(
    circuit: Aig, clocks: list[int], inputs: dict[int, Bits], cycles: int, power_ups: int
) -> list[dict[int, int]]:
    """For each power-up state, the waveform of each flop and latch.

    The trace is cut into segments that run side by side, each from a guess at its first state. The
    next pass starts each from where the one before it ended, until nothing changes. That takes a
    pass for each segment at worst, but two or three for a design that forgets its past.
    """
    if not circuit.storage:
        return [{}]
    steps = -(-cycles // _SEGMENTS)
    width = _SEGMENTS * power_ups
    ones = (1 << width) - 1
    # A value has a bit for each power-up state of the first segment, then of the second, and so on.
    cycle = np.arange(-1, steps)[:, None] + steps * np.arange(_SEGMENTS).repeat(power_ups)
    columns = [_rows(bits[cycle.clip(0, cycles - 1)]) for bits in inputs.values()]
    low, high = (
        [
            [level if node in clocks else value for node, value in zip(inputs, step, strict=True)]
            for step in zip(*columns, strict=True)
        ]
        for level in (0, ones)
    )
    powered_up = power_up_states(circuit, power_ups)
    stepper, starts = EdgeStepper(circuit, ones), powered_up
    while True:
        stepper.start(starts, low[0])
        history: list[list[int]] = []
        for step in range(steps):
            stepper.apply(high[step])
            history += stepper.apply(high[step + 1]), stepper.apply(low[step + 1])
        ends = zip(stepper.state, powered_up, strict=True)
        guessed, starts = starts, [end << power_ups & ones | first for end, first in ends]
        if starts == guessed:
            break
    states: list[dict[int, int]] = [{} for _ in range(power_ups)]
    for node, samples in zip(circuit.storage, zip(*history, strict=True), strict=True):
        lanes = _bits(samples, width).reshape(_SEGMENTS, power_ups, -1)
        for number, state in enumerate(states):
            state[node] = _wave(lanes[:, number].ravel()[: 2 * cycles])
    return states
