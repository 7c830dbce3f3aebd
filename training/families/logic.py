"""Shifters, selectors, codes and small functions."""

import functools
import itertools
import operator
import random

from training import blocks
from training.families.base import Architectures, family
from training.nets import Net, case, cat, either, fit, mux


@family((8, 3), (16, 4))
def left_shifter(a: Net, places: Net) -> Architectures:
    staged = a
    for stage, bit in enumerate(places):
        staged = mux(bit, staged << (1 << stage), staged)
    return {
        "selector": either("shift", a << places, case(places, [a << n for n in range(a.width)])),
        "barrel": staged,
        "multiplier": a * blocks.decode(places, a.width),
    }


@family((8, 3), (16, 4))
def rotator(a: Net, places: Net) -> Architectures:
    staged = a
    for stage, bit in enumerate(places):
        staged = mux(bit, blocks.rotated(staged, 1 << stage), staged)
    options = [blocks.rotated(a, n) for n in range(a.width)]
    return {
        "selector": either("shift", (cat(a, a) << places)[a.width :], case(places, options)),
        "barrel": staged,
        "one-hot": blocks.one_hot_mux(blocks.decode(places, a.width), options),
    }


@family((24, 3), (16, 4))
def word_selector(data: Net, index: Net) -> Architectures:
    options = blocks.words(data, 1 << index.width)
    return {
        "case": case(index, options),
        "one-hot": blocks.one_hot_mux(blocks.decode(index, len(options)), options),
    }


@family((3,), (4,))
def thermometer(level: Net) -> Architectures:
    size = 1 << level.width
    hot = blocks.decode(level, size)
    return {
        "table": either(
            "fill",
            blocks.table(level, size, lambda n: (1 << n) - 1),
            ~(fit(-1, size) << level),
            hot - 1,
        ),
        "chain": ~cat(*itertools.accumulate(hot, operator.or_)),
    }


@family((10,), (16,))
def fixed_priority(requests: Net) -> Architectures:
    return {
        "negation": either("trick", requests & -requests, requests & ~(requests - 1)),
        "chain": requests & blocks.toggles(~requests),
        "prefix": requests & ~cat(0, *blocks.prefixes(operator.or_, requests[:-1])),
    }


@family((10,), (16,))
def gray_decoder(code: Net) -> Architectures:
    return {
        "chain": blocks.gray_to_binary(code),
        "doubling": cat(*blocks.prefixes(operator.xor, list(code)[::-1])[::-1]),
        "separate parities": cat(*(code[index:].parity() for index in range(code.width))),
    }


@family((6,), (12,))
def exactly_one(a: Net) -> Architectures:
    def join(low: tuple[Net, Net], high: tuple[Net, Net]) -> tuple[Net, Net]:
        return low[0] | high[0], low[1] | high[1] | low[0] & high[0]

    some, many = functools.reduce(join, [(bit, fit(0, 1)) for bit in a])
    return {
        "clear lowest": a.any() & ~(a & (a - 1)).any(),
        "scan": some & ~many,
        "list": blocks.any_of(a.equals(1 << index) for index in range(a.width)),
    }


def two_level(x: Net, width: int, seed: str) -> Architectures:
    """Random functions that are worth minimising: a few products each."""
    chance = random.Random(f"{seed} {x.width}")

    def product() -> tuple[int, int]:
        care = sum(1 << index for index in chance.sample(range(x.width), chance.choice((2, 2, 3))))
        return care, chance.getrandbits(x.width) & care

    sums = [[product() for _ in range(3)] for _ in range(width)]

    def function(value: int) -> int:
        return sum(any(value & c == v for c, v in terms) << i for i, terms in enumerate(sums))

    lists = [
        blocks.any_of(x.equals(v) for v in range(1 << x.width) if function(v) >> place & 1)
        for place in range(width)
    ]
    return {
        "table": either("list", blocks.table(x, width, function), cat(*lists)),
        "equations": blocks.equations(x, width, function),
    }


@family((4,), (5,))
def karnaugh_map(x: Net) -> Architectures:
    return two_level(x, 1, "map")


@family((4,), (5,))
def control_decoder(x: Net) -> Architectures:
    return two_level(x, 4, "decoder")


@family((4,), (5,))
def triangular_number(a: Net) -> Architectures:
    wide = a.wide(2 * a.width)
    return {
        "operators": either("expand", wide * (wide + 1), wide * wide + wide)[1:],
        "table": blocks.table(a, wide.width - 1, lambda n: n * (n + 1) // 2),
    }


@family((4,), (5,))
def is_prime(a: Net) -> Architectures:
    primes = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31)
    listed = blocks.any_of(a.equals(prime) for prime in primes if prime < 1 << a.width)
    spared = [(a % prime).any() | a.equals(prime) for prime in primes[:3]]
    return {
        "table": either("list", blocks.table(a, 1, primes.__contains__), listed),
        "equations": blocks.equations(a, 1, primes.__contains__),
        "trial division": cat(a[1:].any(), *spared).all(),
    }


@family((3,), (5,))
def vote(votes: Net) -> Architectures:
    needed = votes.width // 2 + 1

    def passes(value: int) -> int:
        return value.bit_count() >= needed

    return {
        "equations": blocks.equations(votes, 1, passes),
        "table": blocks.table(votes, 1, passes),
    }


@family((5,), (6,))
def hamming_corrector(word: Net) -> Architectures:
    places = range(1, word.width + 1)

    def corrected(value: int) -> int:
        wrong = functools.reduce(operator.xor, (p for p in places if value >> p - 1 & 1), 0)
        return value ^ 1 << wrong >> 1

    syndrome = cat(*(cat(*(word[p - 1] for p in places if p & bit)).parity() for bit in (1, 2, 4)))
    return {
        "syndrome": word ^ blocks.decode(syndrome, word.width + 1)[1:],
        "table": blocks.table(word, word.width, corrected),
    }


@family((4, 4), (6, 6))
def field_product(a: Net, b: Net) -> Architectures:
    """Modulo x^n + x + 1."""
    size = a.width
    multiples = [a]
    while len(multiples) < size:
        multiples.append((multiples[-1] << 1) ^ blocks.masked(multiples[-1][-1], fit(3, size)))
    full = functools.reduce(operator.xor, blocks.partial_products(a, b, 2 * size))
    return {
        "reduce the multiples": functools.reduce(operator.xor, map(blocks.masked, b, multiples)),
        "reduce at the end": full[:size] ^ full[size:] ^ (full[size:] << 1),
    }


@family((4, 4), (12, 12))
def equality(a: Net, b: Net) -> Architectures:
    return {
        "bit by bit": a.equals(b),
        "difference": ~(a - b).any(),
        "neither is less": ~(a < b) & ~(b < a),
    }
