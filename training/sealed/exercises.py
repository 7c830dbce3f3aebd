"""Textbook exercises of a few gates."""

import functools

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.nets import Net, cat, either, fit, mux


@family((4,), (5,))
def piano_key(semitone: Net) -> Architectures:
    """Whether a key is black, then the number of the white key at or below it."""
    width = semitone.width + 1
    gaps = [n for n in range(1, 1 << semitone.width) if n % 12 in (0, 5)]

    def spread(value: int) -> int:
        return value + sum(value >= gap for gap in gaps)

    passed = [either("bound", ~(semitone < n), fit(n - 1, semitone.width) < semitone) for n in gaps]
    return {
        "table": parts.listed(semitone, width, spread),
        "equations": blocks.equations(semitone, width, spread),
        "skip the gaps": idioms.total(net.wide(width) for net in (semitone, *passed)),
    }


@family((2, 2, 2), (4, 4, 4))
def card_set(first: Net, second: Net, third: Net) -> Architectures:
    """Whether three cards are all alike or all unlike in every trait."""

    def compared(a: Net, b: Net, c: Net) -> Net:
        ab, bc, ac = a.equals(b), b.equals(c), a.equals(c)
        spelt_out = ab & bc | idioms.none([ab, bc, ac])
        return either("formula", spelt_out, mux(ab, bc, ~bc & ~ac), ~(ab ^ bc) & ~(bc ^ ac))

    def tallied(*cards: Net) -> Net:
        a, b, c = (blocks.decode(card, 4) for card in cards)
        return either(
            "twice", ~(blocks.majority(a, b, c) & ~(a & b & c)).any(), (a | b | c).equals(a ^ b ^ c)
        )

    def tabled(*cards: Net) -> Net:
        return parts.listed(cat(*cards), 1, lambda v: len({v & 3, v >> 2 & 3, v >> 4}) != 2)

    traits = list(
        zip(*(blocks.words(c, c.width // 2) for c in (first, second, third)), strict=True)
    )
    return {
        "comparators": cat(*(compared(*trait) for trait in traits)).all(),
        "one-hot tally": cat(*(tallied(*trait) for trait in traits)).all(),
        "table": cat(*(tabled(*trait) for trait in traits)).all(),
    }


@family((3, 1), (3, 2))
def motor_commutator(hall: Net, controls: Net) -> Architectures:
    """The high and low switches of three phases. The controls are reverse, then brake."""
    reverse = controls[0]

    def row(value: int) -> int:
        own = (value ^ 7 * (value >> 3)) & 7
        before = (own << 1 | own >> 2) & 7
        return own & ~before | (before & ~own) << 3

    def braked(switches: Net) -> Net:
        return mux(controls[1], 0b111000, switches) if controls.width > 1 else switches

    seen = idioms.flipped(reverse, hall)
    behind, driven = blocks.rotated(seen), hall ^ blocks.rotated(hall)
    gates = either(
        "formula", cat(seen & ~behind, behind & ~seen), cat(driven & seen, driven & ~seen)
    )
    return {"gates": braked(gates), "table": braked(parts.listed(cat(hall, reverse), 6, row))}


@family((3, 3), (3, 3, 3))
def quaternion_units(*factors: Net) -> Architectures:
    """The product of some of 1, i, j and k, each with a sign in its top bit."""
    negative = {(1, 1), (2, 2), (3, 3), (2, 1), (3, 2), (1, 3)}

    def gates(a: Net, b: Net) -> Net:
        sign = either(
            "formula",
            a[0] & b[0] ^ a[1] & b[1] ^ a[1] & b[0],
            a[0] & b[0] ^ a[1] & (b[0] ^ b[1]),
            mux(b[0], a[0] ^ a[1] & ~b[1], a[1] & b[1]),
        )
        return either("fields", cat(a[:2] ^ b[:2], a[2] ^ b[2] ^ sign), a ^ b ^ cat(0, 0, sign))

    def tabled(a: Net, b: Net) -> Net:
        row = parts.listed(
            cat(a[:2], b[:2]), 3, lambda v: (v & 3 ^ v >> 2) + 4 * ((v & 3, v >> 2) in negative)
        )
        return cat(
            row[:2], either("sign", row[2] ^ a[2] ^ b[2], mux(a[2].equals(b[2]), row[2], ~row[2]))
        )

    return {"gates": functools.reduce(gates, factors), "table": functools.reduce(tabled, factors)}


@family((4,), (6,))
def railway_signals(occupied: Net) -> Architectures:
    """Each signal counts the clear blocks ahead of it, up to three. Past the end all is clear."""
    size, line = occupied.width, cat(occupied, 0, 0)

    def aspects(value: int) -> int:
        clear = (next((k for k in range(3) if value >> n + k & 1), 3) for n in range(size))
        return sum(count << 2 * n for n, count in enumerate(clear))

    def looking(a: Net, b: Net, c: Net) -> Net:
        return either(
            "formula",
            cat(~a & (b | ~c), ~a & ~b),
            ~cat(a | ~b & c, a | b),
            blocks.masked(~a, cat(b | ~c, ~b)),
        )

    chain = [fit(3, 2)]
    for block in reversed(list(occupied)):
        chain.insert(0, blocks.masked(~block, parts.plus_if(~parts.reached(chain[0], 3), chain[0])))
    return {
        "look ahead": cat(*(looking(*line[n : n + 3]) for n in range(size))),
        "count from the next": cat(*chain[:-1]),
        "table": blocks.table(occupied, 2 * size, aspects),
    }


@family((5,), (6,))
def roulette_colour(number: Net) -> Architectures:
    """Red, then black. Zero and numbers past 36 are neither."""

    def colour(value: int) -> int:
        red = value % 2 != (11 <= value <= 18 or value >= 29)
        return (1 if red else 2) if 1 <= value <= 36 else 0

    def under(bound: int) -> Net:
        return either("bound", number < bound, ~(fit(bound - 1, number.width) < number))

    even_red = either(
        "ranges", ~under(11) & under(19) | ~under(29), ~(under(11) | ~under(19) & under(29))
    )
    red = either("parity", number[0] ^ even_red, mux(even_red, ~number[0], number[0]))
    valid = number.any() & under(37) if number.width > 5 else number.any()
    return {
        "ranges": blocks.masked(valid, cat(red, ~red)),
        "table": parts.listed(number, 2, colour),
    }


@family((2, 2), (3, 3))
def contour_cells(upper: Net, lower: Net) -> Architectures:
    """Marching squares: the sides of each cell that a contour crosses, and if it is a saddle."""
    cells = [cat(upper[n : n + 2], lower[n + 1], lower[n]) for n in range(upper.width - 1)]

    def row(corners: int) -> int:
        sides = corners ^ (corners << 1 | corners >> 3) & 15
        return sides | (sides == 15) << 4

    def gates(corners: Net) -> Net:
        sides = corners ^ blocks.rotated(corners)
        return cat(
            sides, either("saddle", sides.all(), sides[:3].all(), sides[0] & sides[2] & sides[3])
        )

    return {
        "gates": cat(*map(gates, cells)),
        "table": cat(*(parts.listed(c, 5, row) for c in cells)),
    }
