"""Turns the cycles in which a monitor suspects the answer into inputs for the bench to judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.handshake import HandshakeScript
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY, RESET
from pytest_hwgen.search import monitor
from pytest_hwgen.search.logic import Machine
from pytest_hwgen.search.stepper import Stepper, Words, by_lane, from_limbs

_SIGNALS = (monitor.SUSPECT, monitor.CHECKED, monitor.TAKEN, monitor.OFFERED)
_GLIMPSES = 40
_WHOLE_LANES = 2


@dataclass(frozen=True)
class Observation:
    """A monitor's signals under one stimulus."""

    stimulus: Words
    suspect: Words
    checked: Words
    taken: Words
    offered: Words

    @classmethod
    def of(cls, watcher: Stepper, stimulus: Words) -> "Observation":
        probes = [watcher.machine.outputs[name][0] for name in _SIGNALS]
        return cls(stimulus, *watcher.run(stimulus, probes))

    @classmethod
    def of_words(cls, watcher: Machine, words: Words) -> "Observation":
        return cls.of(Stepper(watcher), np.repeat(words[:, None], 64, axis=1))

    @property
    def cycles(self) -> int:
        return int(np.bitwise_count(self.checked).sum())

    def places(self, count: int, rng: Random) -> list[tuple[int, int]]:
        """The cycle and lane of a few suspects, drawn at random."""
        cycles, groups = np.nonzero(self.suspect)
        places = []
        for n in rng.sample(range(len(cycles)), min(count, len(cycles))):
            bits = int(self.suspect[cycles[n], groups[n]])
            lane = rng.choice([bit for bit in range(64) if bits >> bit & 1])
            places.append((int(cycles[n]), 64 * int(groups[n]) + lane))
        return places

    def candidates(
        self,
        script: Script,
        builder: ScriptBuilder,
        substitute: int,
        memory: int | None,
        rng: Random,
    ) -> Iterator[list[int]]:
        """Words for `directed`, the cheapest first.

        `memory` is the number of cycles that decide a result, if the model has no state.
        """
        if not self.suspect.any():
            return
        reset = script.inputs.mask(RESET) if script.clocked else 0
        limb, bit = divmod(max(reset.bit_length() - 1, 0), 64)
        resets = (self.stimulus[limb] >> np.uint64(bit) & np.uint64(bool(reset))).astype(bool)
        resets[:, 0] = True
        starts = np.maximum.accumulate(resets * np.arange(resets.shape[1], dtype=np.int32), axis=1)

        def words(lane: int, first: int, last: int) -> list[int]:
            found = self._words(script, substitute, lane, slice(first, last + 1))
            return [reset, *found] if reset and not found[0] & reset else found

        unexplained = []
        offer = script.inputs.mask(IN_VALID) if isinstance(script, HandshakeScript) else 0
        for cycle, lane in self.places(_GLIMPSES, rng) if memory is not None else ():
            glimpse = words(lane, max(cycle - (memory or 0), starts[lane, cycle]), cycle)
            yield glimpse
            inputs = (word for word in glimpse if not word & reset and word & offer == offer)
            if all(builder.allowed_steps(inputs)):
                unexplained.append((cycle - starts[lane, cycle], lane, cycle))
        # No forbidden input explains these, so they may depend on a longer past.
        for _, lane, cycle in sorted(unexplained)[:_WHOLE_LANES]:
            yield words(lane, starts[lane, cycle], cycle)
        lanes, cycles = np.nonzero(by_lane(self.suspect).T)
        # The first suspect after each reset.
        stretches = lanes * resets.shape[1] + starts[lanes, cycles]
        firsts = np.flatnonzero(np.diff(stretches, prepend=-1))
        lanes, cycles = lanes[firsts], cycles[firsts]
        order = np.argsort(cycles - starts[lanes, cycles], kind="stable").tolist()
        # False alarms are often alike, so the shortest take turns with some drawn at random.
        for number, pair in enumerate(zip(order, rng.sample(order, len(order)), strict=True)):
            for n in dict.fromkeys(pair):
                yield words(lanes[n], starts[lanes[n], cycles[n]], cycles[n])
            if number < _WHOLE_LANES:  # a reset may have left something behind
                n = int(np.argsort(cycles, kind="stable")[number])
                yield words(lanes[n], 0, cycles[n])

    def _words(self, script: Script, substitute: int, lane: int, cycles: slice) -> list[int]:
        words = from_limbs(self.stimulus[:, lane, cycles])
        taken, offered = (
            (waves[cycles, lane // 64] >> np.uint64(lane % 64) & np.uint64(1)).tolist()
            for waves in (self.taken, self.offered)
        )
        if not isinstance(script, HandshakeScript):
            return [word if used else substitute for word, used in zip(words, taken, strict=True)]
        # The inputs that were offered back to back move up to the first of them.
        valid, ready = script.inputs.mask(IN_VALID), script.inputs.mask(OUT_READY)
        result, slot = [word & ~valid for word in words], 0
        for cycle, word in enumerate(words):
            if not offered[cycle]:
                slot = cycle + 1
            elif taken[cycle]:
                result[slot] = word & ~ready | valid | result[slot] & ready
                slot += 1
        return result
