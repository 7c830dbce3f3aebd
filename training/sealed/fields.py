"""Tests and counts on the fields of a word."""

import itertools
import operator
from collections.abc import Sequence

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.families.parts import Binary
from training.nets import Net, case, cat, either, fit, mux


@family((3,) * 5, (3,) * 7)
def rank_among(own: Net, *others: Net) -> Architectures:
    """How many of the others are smaller."""
    smaller = [parts.below(other, own) for other in others]

    def counted(flags: list[Net]) -> Net:
        count = fit(0, 3)
        for flag in flags:
            count = parts.plus_if(flag, count)
        return count

    def stacked(flags: list[Net]) -> Net:
        hot = fit(1, len(flags) + 1)
        for flag in flags:
            hot = mux(flag, hot << 1, hot)
        return blocks.encode(hot)

    return {
        "incrementers": either("direction", counted(smaller), counted(smaller[::-1])),
        "one-hot count": either("direction", stacked(smaller), stacked(smaller[::-1])),
        "table": blocks.table(cat(*smaller), 3, int.bit_count),
    }


@family((4,) * 3, (8,) * 3)
def cyclic_order(start: Net, value: Net, end: Net) -> Architectures:
    """Whether a count that runs up from `start`, and wraps round, meets `value` before `end`."""

    def compared(less: Binary) -> Net:
        early, before, wraps = less(value, start), less(value, end), less(end, start)
        return either(
            "formula",
            mux(wraps, ~early | before, ~early & before),
            ~early & before | wraps & (~early | before),
            early ^ before ^ wraps,
        )

    forward = parts.below(value - start, end - start)
    return {
        "three comparators": compared(parts.below),
        "offsets": either("origin", forward, parts.below(start + ~end, start + ~value)),
        "chains of gates": compared(blocks.less_by_chain),
    }


@family((2,) * 4, (2,) * 6)
def trapped_water(*heights: Net) -> Architectures:
    """What stays between the columns of a skyline."""

    def walls(join: Binary, row: Sequence[Net]) -> list[tuple[Net, Net, Net]]:
        left = itertools.accumulate(row[:-1], join)
        right = itertools.accumulate(row[:0:-1], join)
        return list(zip(list(left)[1:], row[1:-1], list(right)[:0:-1], strict=True))

    def levelled(spare: int) -> Net:
        sides = walls(blocks.larger, heights)
        levels = [either("tie", mux(a < b, a, b), mux(b < a, b, a)) for a, _, b in sides]
        pairs = zip(levels, heights[1:-1], strict=True)
        return idioms.total((level - floor).wide(4 + spare) for level, floor in pairs)

    bars = [cat(*(fit(n, 2) < height for n in range(3))) for height in heights]
    wet = [either("formula", a & b & ~own, a & b ^ own) for a, own, b in walls(operator.or_, bars)]
    return {
        "running maxima": idioms.roomy(levelled),
        "layer by layer": idioms.roomy(
            lambda n: idioms.total(bit.wide(4 + n) for bit in cat(*wet))
        ),
    }


@family((6, 3), (10, 5))
def page_crossing(address: Net, beyond: Net) -> Architectures:
    """Whether the last byte of an access, `beyond` bytes on, is on another page."""
    bits = beyond.width
    offset, chain = address[:bits], address[0] & beyond[0]
    for x, y in zip(offset[1:], beyond[1:], strict=True):
        chain = blocks.majority(x, y, chain)
    last = idioms.roomy(lambda spare: address.wide(address.width + spare) + beyond)
    room = either("room left", ~offset, fit(-1, bits) - offset)
    return {
        "compare the pages": either(
            "compare", ~last[bits:].equals(address[bits:]), ((last ^ address) >> bits).any()
        ),
        "room left": room < beyond,
        "carry chain": chain,
    }


@family((6, 2), (10, 3))
def fits_immediate(value: Net, top: Net) -> Architectures:
    """Whether a signed value survives being cut down so that bit `top` is its sign."""
    size, places = value.width, range(1 << top.width)
    plain = idioms.flipped(value[-1], value[:-1])
    half = fit(1, size) << top
    needed = fit(0, top.width + 1)
    for index, bit in enumerate(plain):
        needed = mux(bit, index + 1, needed)
    uniform = [
        either(
            "uniform",
            value[n:].all() | ~value[n:].any(),
            value[n:-1].equals(value[-1].repeat(size - n - 1)),
        )
        for n in places
    ]
    return {
        "shift": idioms.none(plain >> top),
        "bias and compare": parts.below(
            value + half, either("double", half << 1, fit(2, size) << top)
        ),
        "a test for each width": case(top, uniform),
        "count the bits": idioms.at_most(needed, top),
    }


@family((6, 6), (8, 8))
def anagram(first: Net, second: Net) -> Architectures:
    """Whether two words have the same two-bit letters, in any order."""
    count = first.width // 2
    ours, theirs = blocks.words(first, count), blocks.words(second, count)

    def in_order(letters: list[Net]) -> list[Net]:
        row = list(letters)
        for end in range(count - 1, 0, -1):
            for n in range(end):
                x, y = row[n : n + 2]
                swap = either("tie", y < x, ~(x < y))
                row[n : n + 2] = mux(swap, y, x), mux(swap, x, y)
        return row

    def tallies(letters: list[Net]) -> list[Net]:
        return [
            idioms.total(x.equals(n).wide(count.bit_length()) for x in letters) for n in range(4)
        ]

    def agree(a: list[Net], b: list[Net]) -> Net:
        each = cat(*(x.equals(y) for x, y in zip(a, b, strict=True)))
        return either("compare", cat(*a).equals(cat(*b)), each.all())

    same = [[x.equals(y) for y in theirs] for x in ours]
    orders = itertools.permutations(range(count))
    return {
        "sort both": agree(in_order(ours), in_order(theirs)),
        "count each letter": agree(tallies(ours), tallies(theirs)),
        "every order": ~idioms.none(
            cat(*(same[n][m] for n, m in enumerate(order))).all() for order in orders
        ),
    }
