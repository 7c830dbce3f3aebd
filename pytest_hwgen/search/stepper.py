"""Steps a machine in many lanes at once. Each lane is one bit of a 64-bit word."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.verdict import Verdict
from pytest_hwgen.search.jit import and_gate
from pytest_hwgen.search.logic import Machine, Word
from pytest_hwgen.system.jit import compiled

Words = NDArray[np.uint64]
"""Stimulus is indexed by limb (64 bits of the input bus), lane and cycle."""

WIDE = 256
"""The lanes that one vector instruction serves."""


def to_limbs(words: Iterable[int], width: int) -> Words:
    """Indexed by limb, then by word."""
    count = limb_count(width)
    data = b"".join([word.to_bytes(8 * count, "little") for word in words])
    return np.frombuffer(data, "<u8").reshape(-1, count).T.copy()


def from_limbs(limbs: Words) -> list[int]:
    words: list[int] = limbs[0].tolist()
    for number, limb in enumerate(limbs[1:], 1):
        words = [low | high << 64 * number for low, high in zip(words, limb.tolist(), strict=True)]
    return words


def limb_count(width: int) -> int:
    return max(-(-width // 64), 1)


def by_lane(waves: Words) -> NDArray[np.uint8]:
    """One probe's waves as bits, indexed by cycle and lane."""
    return np.unpackbits(np.ascontiguousarray(waves).view(np.uint8), axis=1, bitorder="little")


class Stepper:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._gates = np.array(machine.gates, np.uint32).reshape(-1, 2)
        self._next = np.array(machine.next_state, np.uint32)

    def run(self, stimulus: Words, probes: Word, was_high: Words | None = None) -> Words:
        """The probes' values from power-up, indexed by probe, cycle and group of 64 lanes.

        The stimulus has 64 or `WIDE` lanes. `was_high` collects the nodes that were seen at 1.
        """
        values = np.zeros((2 * self.machine.size, stimulus.shape[1] // 64), np.uint64)
        return self._step(values, stimulus, np.array(probes, np.uint32), was_high)

    def play(self, script: Script) -> Verdict:
        """What the script says of the netlist."""
        outputs = [bit for name in script.outputs.names for bit in self.machine.outputs[name]]
        cycle, play = self.lane(outputs), script.play([])
        try:
            word = next(play)
            while True:
                word = play.send((cycle(word, True), 0))
        except StopIteration as end:
            return cast(Verdict, end.value)

    def lane(self, probes: Word) -> Callable[[int, bool], int]:
        """One lane from power-up: gives the probes for a word of inputs, and moves on if asked."""
        literals = np.array(probes, np.uint32)
        values = np.zeros((2 * self.machine.size, 1), np.uint64)
        stimulus = np.zeros((limb_count(self.machine.inputs), 64, 1), np.uint64)

        def cycle(word: int, move_on: bool) -> int:
            for limb in range(len(stimulus)):
                stimulus[limb, 0, 0] = word >> 64 * limb & 2**64 - 1
            waves = self._step(values if move_on else values.copy(), stimulus, literals)
            return int.from_bytes(np.packbits(waves & 1, bitorder="little"), "little")

        return cycle

    def _step(
        self, values: Words, stimulus: Words, probes: NDArray[np.uint32], high: Words | None = None
    ) -> Words:
        groups = values.shape[1]
        waves = np.empty((len(probes), stimulus.shape[2], groups), np.uint64)
        high = np.empty(0, np.uint64) if high is None else high
        # The length of a tuple is known to the compiler, which unrolls the loops over it.
        arrays = self._gates, self._next, values.reshape(-1), stimulus, probes, waves, high
        _step((0,) * groups, self.machine.inputs, *arrays)
        return waves


@compiled
def _step(
    shape: Sequence[int],
    inputs: int,
    gates: NDArray[np.uint32],
    next_state: NDArray[np.uint32],
    values: Words,
    stimulus: Words,
    probes: NDArray[np.uint32],
    waves: Words,
    was_high: Words,
) -> None:
    """`values` has a word for each literal and group, so that no gate has to invert its inputs."""
    groups, first_register = len(shape), 1 + inputs
    state, square = np.empty((len(next_state), groups), np.uint64), np.empty(64, np.uint64)
    for node in range(first_register + len(next_state)):
        for group in range(groups):
            _set(values, node, groups, group, values[np.uint64(2 * node * groups + group)])
    for cycle in range(stimulus.shape[2]):
        for limb in range(stimulus.shape[0]):
            for group in range(groups):
                for lane in range(64):
                    square[lane] = stimulus[limb, 64 * group + lane, cycle]
                _transpose(square)
                for bit in range(min(64, inputs - 64 * limb)):
                    _set(values, 1 + 64 * limb + bit, groups, group, square[bit])
        node = first_register + len(next_state)
        for gate in range(len(gates)):
            and_gate(values, shape, node + gate, gates[gate, 0], gates[gate, 1])
        for group in range(groups):
            for n in range(len(probes)):
                waves[n, cycle, group] = values[np.uint64(probes[n] * groups + group)]
            for n in range(len(was_high)):
                was_high[n] |= values[np.uint64(2 * n * groups + group)]
        for n in range(len(state)):
            for group in range(groups):
                state[n, group] = values[np.uint64(next_state[n] * groups + group)]
        for n in range(len(state)):
            for group in range(groups):
                _set(values, first_register + n, groups, group, state[n, group])


@compiled
def _set(values: Words, node: int, groups: int, group: int, word: np.uint64) -> None:
    # An unsigned index spares the check for one that counts from the end.
    values[np.uint64(2 * node * groups + group)] = word
    values[np.uint64((2 * node + 1) * groups + group)] = ~word


@compiled
def _transpose(square: Words) -> None:
    """Transposes a 64 by 64 matrix of bits, by swapping ever smaller blocks."""
    _swap(square, 32, 0x00000000FFFFFFFF)
    _swap(square, 16, 0x0000FFFF0000FFFF)
    _swap(square, 8, 0x00FF00FF00FF00FF)
    _swap(square, 4, 0x0F0F0F0F0F0F0F0F)
    _swap(square, 2, 0x3333333333333333)
    _swap(square, 1, 0x5555555555555555)


@compiled
def _swap(square: Words, size: int, mask: int) -> None:
    shift = np.uint64(size)
    for block in range(32 // size):
        for offset in range(size):
            low = np.uint64(2 * size * block + offset)
            moved = (square[low] >> shift ^ square[low + shift]) & np.uint64(mask)
            square[low] ^= moved << shift
            square[low + shift] ^= moved
