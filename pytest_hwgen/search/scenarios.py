"""Draws the search's stimulus, by splicing, repeating and mutating the bench's own.

A lane is a series of stretches, each from a reset to the next. A stretch is a series of episodes.
An episode follows the pool of allowed inputs or repeats a part of it, and may change some ports.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.stream import FIRST_OFFER
from pytest_hwgen.benches.wiring import IN_VALID, OUT_READY, RESET
from pytest_hwgen.search.episodes import (
    NARROW_BITS,
    Integers,
    below,
    chance,
    level,
    mutate,
    plant,
    up_to,
)
from pytest_hwgen.search.pool import Pool
from pytest_hwgen.search.stepper import WIDE, Words, limb_count, to_limbs
from pytest_hwgen.system.jit import compiled

Trigger = list[tuple[int, int]]
"""For each of some cycles in a row, a mask of input bits and their values."""


class Scenario(NamedTuple):
    lanes: int
    cycles: int
    longest_stretch: int
    """0 for as few resets as the problem allows."""
    longest_episode: int
    patient_share: float
    """The share of the lanes that have long episodes."""


MIXED = Scenario(WIDE, 4616, 4616, 4200, 0.25)
VECTORS = Scenario(WIDE, 4104, 4104, 2, 0.0)
LONG = Scenario(64, 70_008, 0, 67_000, 1.0)
AIMED = Scenario(WIDE, 776, 96, 64, 0.1)
RESETS = Scenario(WIDE, 1544, 64, 64, 0.0)
SAMPLE = Scenario(64, 520, 520, 128, 0.1)


class _Material(NamedTuple):
    """The pool, the ports and the triggers as arrays."""

    words: Words
    drawn: Words
    tracks: Integers
    ordered: bool
    closed: bool
    fields: Integers
    reset: Words
    data: Words
    trigger_masks: Words
    trigger_values: Words
    triggers: Integers


def draw(
    scenario: Scenario, pool: Pool, inputs: Bus, seed: int, triggers: Sequence[Trigger] = ()
) -> Words:
    fields, offset = [], 0
    for port in inputs.ports:
        if port.name != RESET or not pool.clocked:
            fields += [(offset + n, min(64, port.width - n)) for n in range(0, port.width, 64)]
        offset += port.width
    data = inputs.mask(*(port.name for port in inputs.ports if port.width > NARROW_BITS))
    material = _Material(
        pool.limbs(pool.words),
        pool.limbs(pool.drawn),
        np.array(pool.starts, np.int64),
        pool.ordered,
        pool.closed,
        np.array(fields, np.int64).reshape(-1, 2),
        to_limbs([inputs.mask(RESET) if pool.clocked else 0], inputs.width).ravel(),
        to_limbs([data], inputs.width).ravel(),
        to_limbs([mask for trigger in triggers for mask, _ in trigger], inputs.width),
        to_limbs([value for trigger in triggers for _, value in trigger], inputs.width),
        np.cumsum([0, *map(len, triggers)]),
    )
    stimulus = np.empty((limb_count(inputs.width), scenario.lanes, scenario.cycles), np.uint64)
    _draw(stimulus, seed % 2**32, scenario, material)
    if pool.handshake and not (pool.ordered and pool.closed):
        _steer_handshake(stimulus, inputs)
    return stimulus


def _steer_handshake(stimulus: Words, inputs: Bus) -> None:
    """Keeps the source busy in some lanes, and makes a stream's time limits apply in others."""

    def port(name: str) -> tuple[Words, np.uint64]:
        limb, bit = divmod(inputs.mask(name).bit_length() - 1, 64)
        return stimulus[limb], np.uint64(1 << bit)

    (ready, ready_bit), (valid, valid_bit), (reset, reset_bit) = map(
        port, (OUT_READY, IN_VALID, RESET)
    )
    valid[::5] |= valid_bit
    ready[::3] |= ready_bit
    lanes, cycles = np.nonzero(reset[::3, :-FIRST_OFFER] & reset_bit)
    for later in range(1, FIRST_OFFER + 1):
        valid[3 * lanes, cycles + later] &= ~valid_bit


@compiled
def _draw(stimulus: Words, seed: int, scenario: Scenario, material: _Material) -> None:
    np.random.seed(seed)
    for lane in range(scenario.lanes):
        # Where order matters most changes are forbidden, so some lanes make none.
        faithful = material.ordered and lane % 16 == 15
        patient = not faithful and chance(scenario.patient_share * (1 + material.ordered))
        cycle = 0
        while cycle < scenario.cycles:
            end = scenario.cycles
            if scenario.longest_stretch and not (patient or faithful):
                end = min(end, cycle + 2 + up_to(scenario.longest_stretch))
            if material.reset.any():
                for limb in range(len(stimulus)):
                    word = material.words[limb, below(material.words.shape[1])]
                    stimulus[limb, lane, cycle] = word | material.reset[limb]
                cycle += 1
            cycle += _stretch(stimulus[:, lane, cycle:end], scenario, material, patient, faithful)


@compiled
def _stretch(
    stretch: Words, scenario: Scenario, material: _Material, patient: bool, faithful: bool
) -> int:
    """Returns the number of cycles that it filled: all, unless its track ran out."""
    ordered, pool = material.ordered, material.words.shape[1]
    track = below(len(material.tracks) - 1) if scenario.longest_stretch else 0  # the longest
    row, last = material.tracks[track], material.tracks[track + 1]
    # A stretch that makes few kinds of change has a chance to stay within the rules.
    boldness = 0.0 if faithful else (0.03, 0.2, 1.0)[below(3)] if ordered and not patient else 0.9
    repeats = not (ordered and material.closed) and (patient or not ordered or chance(0.4))
    share = (
        (0.0 if repeats and chance(0.6) else 1.2 / max(len(material.fields), 1)) if ordered else 1.0
    )
    changeable = np.random.random(len(material.fields)) < share
    cycle = episodes = 0
    while cycle < stretch.shape[1] and not (ordered and row == last):
        # A long episode comes early, and leaves time for its effects to show.
        long = patient and episodes % 2 == 1 and (episodes == 1 or 8 * cycle < 7 * stretch.shape[1])
        length = period = min(_length(scenario, material, long), stretch.shape[1] - cycle)
        bold = chance(boldness) and (long or not (ordered and patient))
        if bold and repeats and chance((0.9 if ordered else 0.4) if long else 0.1):
            period = min(length, up_to(64) if chance(0.3) else 1)
        if not ordered and chance(0.6):
            row = below(pool)
        elif ordered and period > last - row:
            length = period = last - row
        episode = stretch[:, cycle : cycle + length]
        _copy(episode, material.words, row, period)
        if bold:
            _change(episode, material, changeable, keep=long and period < length and chance(0.6))
        if len(material.triggers) > 1 and not faithful and chance(0.7):
            n = below(len(material.triggers) - 1)
            rows = slice(material.triggers[n], material.triggers[n + 1])
            plant(
                episode,
                material.trigger_masks[:, rows],
                material.trigger_values[:, rows],
                material.data,
            )
        if material.closed:
            _restore(episode, material, row, period)
        row = row + period if ordered else (row + period) % pool
        cycle, episodes = cycle + length, episodes + 1
        if ordered and patient and episodes > 2 and not long and scenario.longest_stretch:
            break  # one long episode is as likely as not to have broken a rule
    return cycle


@compiled
def _length(scenario: Scenario, material: _Material, long: bool) -> int:
    if long:  # an ordered stretch needs many tries, so its long episodes are seldom the longest
        full = chance(0.2 if material.ordered and scenario.longest_stretch else 0.7)
        return scenario.longest_episode if full else up_to(scenario.longest_episode)
    if len(material.triggers) > 1:
        return up_to(24)
    return up_to(1024 if chance(0.1) else 128) if material.ordered else 8 + below(56)


@compiled
def _change(episode: Words, material: _Material, changeable: NDArray[np.bool_], keep: bool) -> None:
    fields = material.fields
    share = 0.8 if material.ordered or chance(0.7) else 1.2 / max(len(fields), 1)
    for field in range(0 if keep else len(fields)):
        if changeable[field] and chance(share):
            mutate(episode, fields, field)
    if episode.shape[1] > 64 and chance(0.15):
        level(episode, fields, chance(0.3))


@compiled
def _copy(episode: Words, source: Words, row: int, period: int) -> None:
    """Fills the episode with `period` words of the source, over and over."""
    for limb in range(len(episode)):
        words, at = episode[limb], row
        for n in range(period):
            words[n], at = source[limb, at], at + 1 if at + 1 < source.shape[1] else 0
        for n in range(period, len(words)):
            words[n] = words[np.uint64(n - period)]


@compiled
def _restore(episode: Words, material: _Material, row: int, period: int) -> None:
    """Undoes every change but to the bits that the generator left to chance."""
    kept, drawn = np.empty(episode.shape, np.uint64), np.empty(episode.shape, np.uint64)
    _copy(kept, material.words, row, period)
    _copy(drawn, material.drawn, row, period)
    for limb in range(len(episode)):
        for n in range(episode.shape[1]):
            episode[limb, n] = kept[limb, n] ^ (kept[limb, n] ^ episode[limb, n]) & drawn[limb, n]
