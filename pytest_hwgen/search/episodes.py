"""Changes the inputs of one episode: some cycles of one lane, indexed by limb and cycle."""

import numpy as np
from numpy.typing import NDArray

from pytest_hwgen.search.stepper import Words
from pytest_hwgen.system.jit import compiled

Integers = NDArray[np.int64]

NARROW_BITS = 4
"""A port of at most this width is taken for control, not data."""


@compiled
def below(limit: int) -> int:
    return int(np.random.random() * limit)


@compiled
def chance(share: float) -> bool:
    return np.random.random() < share


@compiled
def up_to(longest: int) -> int:
    """From 1 to `longest`, with each order of magnitude as likely."""
    return int((longest + 1) ** np.random.random())


@compiled
def mutate(episode: Words, fields: Integers, field: int) -> None:
    """Gives one port other values, all in one manner. `fields` has each port's offset and width."""
    width = fields[field, 1]
    noise, one = np.uint64(np.random.randint(0, 2**62)), np.uint64(1)
    fixed = _extreme(_scramble(noise), width) if chance(0.6) else _shaped(noise, width)
    rarity = np.uint64((1 << 2 + below(6)) - 1)
    words = np.empty(episode.shape[1], np.uint64)
    manner = 0 if chance(0.7 if len(words) > 64 else 0.1) else 1 + below(8)
    if manner >= 5:
        _read(episode, words, fields[below(len(fields)) if manner == 8 else field])
    for n in range(len(words)):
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
    _write(episode, words, fields[field])


@compiled
def level(episode: Words, fields: Integers, high: bool) -> None:
    """Holds every control port at all zeros or all ones, which idles or saturates most designs."""
    words = np.full(episode.shape[1], -np.uint64(high))
    for field in fields:
        if field[1] <= NARROW_BITS:
            _write(episode, words, field)


@compiled
def plant(episode: Words, masks: Words, values: Words, data: Words) -> None:
    """Sets a trigger's bits once, over and over, or all through the episode but only in `data`."""
    cycles, manner = masks.shape[1], below(3)
    for limb in range(len(episode)):
        words = episode[limb]
        for n in range(min(len(words), cycles) if manner == 0 else len(words)):
            if manner < 2:
                words[n] ^= (words[n] ^ values[limb, n % cycles]) & masks[limb, n % cycles]
            for row in range(cycles if manner == 2 else 0):
                words[n] ^= (words[n] ^ values[limb, row]) & masks[limb, row] & data[limb]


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
def _read(episode: Words, words: Words, field: Integers) -> None:
    """Copies one port's values, which may lie in two limbs, into `words`."""
    offset, width = field
    shift, ones = np.uint64(offset & 63), ~np.uint64(0) >> np.uint64(64 - width)
    low, high = episode[offset >> 6], episode[offset + width - 1 >> 6]
    for n in range(len(words)):
        words[n] = (low[n] >> shift | high[n] << np.uint64(1) << np.uint64(63) - shift) & ones


@compiled
def _write(episode: Words, words: Words, field: Integers) -> None:
    offset, width = field
    shift, ones = np.uint64(offset & 63), ~np.uint64(0) >> np.uint64(64 - width)
    low = episode[offset >> 6]
    for n in range(len(words)):
        low[n] ^= (low[n] ^ words[n] << shift) & ones << shift
    if (offset & 63) + width > 64:
        high, shift = episode[(offset >> 6) + 1], np.uint64(64) - shift
        for n in range(len(words)):
            high[n] ^= (high[n] ^ words[n] >> shift) & ones >> shift
