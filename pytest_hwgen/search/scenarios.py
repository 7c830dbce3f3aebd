"""Draws the search's stimulus, by splicing, repeating and mutating the bench's own.

A lane is a series of stretches, each from a reset to the next. A stretch is a series of episodes.
An episode follows the pool of allowed inputs or repeats a part of it, and may replace some ports.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.benches.bus import RESET, Bus
from pytest_hwgen.benches.stream import FIRST_OFFER
from pytest_hwgen.search.jit import compiled
from pytest_hwgen.search.pool import Pool
from pytest_hwgen.search.stepper import WIDE, Words, limb_count, to_limbs

Trigger = list[tuple[int, int]]
"""For each of some cycles in a row, a mask of input bits and their values."""
Integers = NDArray[np.int64]

NARROW_BITS = 4
"""A port of at most this width is taken for control, not data."""


@dataclass(frozen=True)
class Scenario:
    lanes: int
    cycles: int
    longest_stretch: int
    """0 for no reset after the first."""
    longest_hold: int
    """The longest episode, in the lanes that have long ones."""
    patient_share: float
    """The share of such lanes."""


MIXED = Scenario(WIDE, 4616, 4616, 4096, 0.2)
VECTORS = Scenario(WIDE, 4104, 4104, 2, 0.0)
LONG = Scenario(64, 70_008, 0, 70_000, 1.0)
AIMED = Scenario(WIDE, 776, 96, 64, 0.1)
SAMPLE = Scenario(64, 520, 520, 256, 0.1)


class _Settings(NamedTuple):
    reset_bit: int
    longest_stretch: int
    longest_hold: int
    patient_share: float
    ordered: bool
    closed: bool


def draw(
    scenario: Scenario, pool: Pool, inputs: Bus, seed: int, triggers: Sequence[Trigger] = ()
) -> Words:
    fields, offset = [], 0
    for port in inputs.ports:
        if port.name != RESET or not pool.clocked:
            fields += [(offset + n, min(64, port.width - n)) for n in range(0, port.width, 64)]
        offset += port.width
    data = inputs.mask(*(port.name for port in inputs.ports if port.width > NARROW_BITS))
    rows = [row for trigger in triggers for row in trigger]
    reset_bit = inputs.mask(RESET).bit_length() - 1 if pool.clocked else -1
    stimulus = np.empty((limb_count(inputs.width), scenario.lanes, scenario.cycles), np.uint64)
    _draw(
        stimulus,
        seed % 2**32,
        _Settings(
            reset_bit,
            scenario.longest_stretch,
            scenario.longest_hold,
            scenario.patient_share,
            pool.ordered,
            pool.closed,
        ),
        np.array(fields, np.int64).reshape(-1, 2),
        pool.limbs(pool.words),
        pool.limbs(pool.drawn),
        np.array(pool.starts, np.int64),
        to_limbs([*(mask for mask, _ in rows), data], inputs.width),
        to_limbs([value for _, value in rows], inputs.width),
        np.cumsum([0, *map(len, triggers)]),
    )
    if pool.handshake and not (pool.ordered and pool.closed):
        _without_stalls(stimulus[:, ::2], inputs)
    return stimulus


def _without_stalls(stimulus: Words, inputs: Bus) -> None:
    """Makes these lanes such that a stream's time limits apply to them."""

    def port(name: str) -> tuple[Words, np.uint64]:
        limb, bit = divmod(inputs.mask(name).bit_length() - 1, 64)
        return stimulus[limb], np.uint64(1 << bit)

    (ready, ready_bit), (valid, valid_bit), (reset, reset_bit) = map(
        port, ("out_ready", "in_valid", RESET)
    )
    ready |= ready_bit
    lanes, cycles = np.nonzero(reset[:, :-FIRST_OFFER] & reset_bit)
    for later in range(1, FIRST_OFFER + 1):
        valid[lanes, cycles + later] &= ~valid_bit


@compiled
def _draw(
    stimulus: Words,
    seed: int,
    settings: _Settings,
    fields: Integers,
    pool: Words,
    drawn: Words,
    starts: Integers,
    masks: Words,
    values: Words,
    triggers: Integers,
) -> None:
    np.random.seed(seed)
    limbs, lanes, cycles = stimulus.shape
    ordered, rows = settings.ordered, np.empty(cycles, np.uint64)
    for lane in range(lanes):
        patient, cycle = _chance(settings.patient_share), 0
        faithful = ordered and lane % 16 == 15
        while cycle < cycles:
            end, track = cycles, 0  # the first track is the longest
            if settings.longest_stretch:
                track = _below(len(starts) - 1)
                if not (patient or faithful):
                    end = min(end, cycle + 2 + _length(settings.longest_stretch))
            row = starts[track]
            if ordered:
                end = min(end, cycle + 1 + starts[track + 1] - row)
            if settings.reset_bit >= 0:
                for limb in range(limbs):
                    stimulus[limb, lane, cycle] = pool[limb, _below(pool.shape[1])]
                limb, bit = divmod(settings.reset_bit, 64)
                stimulus[limb, lane, cycle] |= np.uint64(1) << np.uint64(bit)
                cycle += 1
            boldness = 0.0 if faithful else (0.03, 0.2, 1.0)[_below(3)] if ordered else 0.9
            while cycle < end:
                length = _length(settings.longest_hold) if patient else 8 + _below(56)
                if patient and _chance(0.3):
                    length = 1 + _below(settings.longest_hold)
                elif len(triggers) > 1:
                    length = _length(24)
                length = end - cycle if ordered and _chance(0.05) else min(length, end - cycle)
                bold, period = _chance(boldness), length
                if not ordered and _chance(0.6):
                    row = _below(pool.shape[1])
                if bold and not (ordered and settings.closed) and _chance(0.1 + 0.4 * patient):
                    period = min(length, _length(64) if _chance(0.5) else 1)
                for n in range(period):
                    rows[n], row = row, row + 1 if row + 1 < pool.shape[1] else 0
                for n in range(period, length):
                    rows[n] = rows[np.uint64(n - period)]
                for limb in range(limbs):
                    episode = stimulus[limb, lane, cycle : cycle + length]
                    for n in range(length):
                        episode[n] = pool[limb, rows[n]]
                share = 1.2 / max(len(fields), 1) if ordered or _chance(0.3) else 0.8
                for field in range(len(fields)):
                    if bold and _chance(share):
                        _mutate(stimulus, lane, cycle, length, fields, field, length > 64)
                if len(triggers) > 1 and not faithful and _chance(0.7):
                    _plant(stimulus, lane, cycle, length, masks, values, triggers)
                for limb in range(limbs if settings.closed else 0):
                    for n in range(length):
                        kept, free = pool[limb, rows[n]], drawn[limb, rows[n]]
                        kept ^= (kept ^ stimulus[limb, lane, cycle + n]) & free
                        stimulus[limb, lane, cycle + n] = kept
                cycle += length


@compiled
def _mutate(
    stimulus: Words, lane: int, first: int, length: int, fields: Integers, field: int, long: bool
) -> None:
    """Gives one port other values throughout an episode, all in one manner."""
    offset, width = fields[field]
    other, other_width = fields[_below(len(fields))]
    noise, one = np.uint64(np.random.randint(0, 2**62)), np.uint64(1)
    fixed = _extreme(_scramble(noise), width) if _chance(0.6) else _shaped(noise, width)
    manner = 0 if _chance(0.7 if long else 0.1) else 1 + _below(8)
    rarity = np.uint64((1 << 2 + _below(6)) - 1)
    words = np.empty(length, np.uint64)
    if manner == 8:
        _read(stimulus, lane, first, words, other, other_width)
    elif manner >= 5:
        _read(stimulus, lane, first, words, offset, width)
    for n in range(length):
        noise += np.uint64(0x9E3779B97F4A7C15)
        if manner == 0:
            words[n] = fixed
        elif manner <= 2:
            words[n] = _scramble(noise)
        elif manner <= 4 and width > NARROW_BITS:
            words[n] = _shaped(noise, width)
        elif manner <= 4:
            words[n] = fixed if _scramble(noise) & rarity else _scramble(noise + one)
        elif manner == 5:  # keeps equal values equal, and so keeps most protocols
            words[n] ^= fixed
        else:  # near its own value, or near another port's
            bits, value = _scramble(noise), words[n]
            if manner == 8:
                value = _one_of(bits >> np.uint64(8), value, value, ~value, -value)
            place = (bits >> np.uint64(48)) * np.uint64(width) >> np.uint64(16)
            low = _scramble(bits) & (one << place) - one
            step = (bits >> np.uint64(16) & np.uint64(3)) - one
            words[n] = _one_of(bits, value ^ one << place, value ^ low, value + step, value)
    _write(stimulus, lane, first, words, offset, width)


@compiled
def _plant(
    stimulus: Words,
    lane: int,
    first: int,
    length: int,
    masks: Words,
    values: Words,
    triggers: Integers,
) -> None:
    """Sets the bits of a trigger once, over and over, or for the whole episode in its data bits."""
    trigger = _below(len(triggers) - 1)
    start, cycles = triggers[trigger], triggers[trigger + 1] - triggers[trigger]
    manner = _below(3)
    for n in range(min(length, cycles) if manner == 0 else length):
        for limb in range(len(stimulus)):
            word = stimulus[limb, lane, first + n]
            if manner < 2:
                word ^= (word ^ values[limb, start + n % cycles]) & masks[limb, start + n % cycles]
            for row in range(start, start + cycles if manner == 2 else start):
                word ^= (word ^ values[limb, row]) & masks[limb, row] & masks[limb, -1]
            stimulus[limb, lane, first + n] = word


@compiled
def _shaped(noise: np.uint64, width: int) -> np.uint64:
    """A value of a kind that uniform draws almost never give."""
    bits, one = _scramble(noise), np.uint64(1)
    value = _scramble(bits) >> np.uint64(64 - width)
    place = (bits >> np.uint64(48)) * np.uint64(width) >> np.uint64(16)
    sparse = value & _scramble(bits + one) & bits >> np.uint64(5)
    plain = _one_of(bits, _extreme(bits >> np.uint64(8), width), one << place, sparse, value)
    shifted = _one_of(bits, (one << place) - one, value >> place, value >> place, value << place)
    shape: np.uint64 = _one_of(bits >> np.uint64(2), plain, ~plain, shifted, ~shifted)
    return shape


@compiled
def _extreme(bits: np.uint64, width: int) -> np.uint64:
    zero, one = np.uint64(0), np.uint64(1)
    top = one << np.uint64(width - 1)
    return _one_of(
        bits,
        zero,
        ~zero,
        ~zero,
        _one_of(bits >> np.uint64(2), top, ~top, one, ~one),
    )


@compiled
def _one_of(bits: np.uint64, a: np.uint64, b: np.uint64, c: np.uint64, d: np.uint64) -> np.uint64:
    """Chosen by the lowest two bits, without a branch, which the processor could not predict."""
    odd, high = -(bits & np.uint64(1)), -(bits >> np.uint64(1) & np.uint64(1))
    low_pair, high_pair = a ^ (a ^ b) & odd, c ^ (c ^ d) & odd
    return low_pair ^ (low_pair ^ high_pair) & high


@compiled
def _scramble(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@compiled
def _read(stimulus: Words, lane: int, first: int, words: Words, offset: int, width: int) -> None:
    """Copies one port's values, which may lie in two limbs, into `words`."""
    shift, ones = np.uint64(offset & 63), ~np.uint64(0) >> np.uint64(64 - width)
    low, high = stimulus[offset >> 6, lane, first:], stimulus[offset + width - 1 >> 6, lane, first:]
    for n in range(len(words)):
        words[n] = (low[n] >> shift | high[n] << np.uint64(1) << np.uint64(63) - shift) & ones


@compiled
def _write(stimulus: Words, lane: int, first: int, words: Words, offset: int, width: int) -> None:
    shift, ones = np.uint64(offset & 63), ~np.uint64(0) >> np.uint64(64 - width)
    low = stimulus[offset >> 6, lane, first:]
    for n in range(len(words)):
        low[n] ^= (low[n] ^ words[n] << shift) & ones << shift
    if (offset & 63) + width > 64:
        high, shift = stimulus[(offset >> 6) + 1, lane, first:], np.uint64(64) - shift
        for n in range(len(words)):
            high[n] ^= (high[n] ^ words[n] >> shift) & ones >> shift


@compiled
def _length(longest: int) -> int:
    """From 1 to `longest`, with each order of magnitude as likely."""
    return int((longest + 1) ** np.random.random())


@compiled
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@compiled
def _chance(share: float) -> bool:
    return np.random.random() < share
