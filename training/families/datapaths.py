"""Arithmetic on several operands, and on fields of a word."""

import functools
import itertools
import math
import operator

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.nets import Net, case, cat, either, fit, mux


def _chain(terms: list[Net]) -> Net:
    return either("direction", *(functools.reduce(operator.add, t) for t in (terms, terms[::-1])))


@family((5, 5), (9, 9))
def sign_magnitude_sum(a: Net, b: Net) -> Architectures:
    """Zero is always positive."""
    x, y, unlike = a[:-1].wide(a.width), b[:-1].wide(a.width), a[-1] ^ b[-1]
    swap = either("tie", x < y, ~(y < x))

    def signed(size: Net) -> Net:
        sign = mux(swap, b[-1], a[-1])
        return either("zero", cat(size, sign & size.any()), mux(size.any(), cat(size, sign), 0))

    def converted(value: Net) -> Net:
        size = value[:-1].wide(a.width + 1)
        return mux(value[-1], -size, size)

    big, small = mux(swap, y, x), mux(swap, x, y)
    total = converted(a) + converted(b)
    return {
        "three operators": signed(mux(unlike, mux(swap, y - x, x - y), x + y)),
        "swap, one adder": signed(blocks.add3(big, small ^ unlike.repeat(a.width), unlike)),
        "two's complement": cat(mux(total[-1], -total, total)[:-1], total[-1]),
    }


@family((12, 12), (18, 18))
def dot_product(first: Net, second: Net) -> Architectures:
    xs, ys = blocks.words(first, 6), blocks.words(second, 6)
    width = 2 * xs[0].width + 3
    products = [x.wide(width) * y for x, y in zip(xs, ys, strict=True)]
    planes = [
        _chain([blocks.masked(y[n], x).wide(width) for x, y in zip(xs, ys, strict=True)]) << n
        for n in range(xs[0].width)
    ]
    return {
        "chain": _chain(products),
        "tree": either(
            "split", *(blocks.tree(operator.add, p) for p in (products, products[::-1]))
        ),
        "bit planes": _chain(planes),
    }


@family((24,), (48,))
def running_totals(values: Net) -> Architectures:
    def totals(terms: list[Net]) -> Architectures:
        return {
            "chain": cat(*itertools.accumulate(terms, operator.add)),
            "prefix network": cat(*blocks.prefixes(operator.add, terms)),
        }

    terms = blocks.words(values, 8)
    size = terms[0].width
    tight, roomy = totals(terms), totals([term.wide(size + 3) for term in terms])
    return {
        name: either("spare bits", net, cat(*(t[:size] for t in blocks.words(roomy[name], 8))))
        for name, net in tight.items()
    }


@family((2,) * 9, (4,) * 9)
def determinant(*entries: Net) -> Architectures:
    a, b, c, d, e, f, g, h, i = (entry.wide(3 * entry.width + 2) for entry in entries)
    up, down = (a * e * i, b * f * g, c * d * h), (c * e * g, a * f * h, b * d * i)
    return {
        "cofactors": either(
            "expansion",
            a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g),
            a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g),
            a * (e * i - f * h) - d * (b * i - c * h) + g * (b * f - c * e),
        ),
        "six products": either(
            "grouping",
            blocks.add3(*up) - blocks.add3(*down),
            blocks.add3(*up) - down[0] - down[1] - down[2],
        ),
    }


@family((4, 4, 4), (6, 6, 6))
def triangle_test(*sides: Net) -> Architectures:
    a, b, c = (side.wide(side.width + 2) for side in sides)
    turns = ((a, b, c), (b, c, a), (c, a, b))
    each = [either("test", parts.below(x, y + z), ~(y + z < x + 1)) for x, y, z in turns]
    longest = either("order", *(functools.reduce(blocks.larger, turn) for turn in turns[:2]))
    x, y, z = sides
    rippled = (
        blocks.less_by_chain(p.wide(p.width + 1), blocks.ripple(q, r))
        for p, q, r in ((x, y, z), (y, z, x), (z, x, y))
    )
    return {
        "three sums": cat(*each).all(),
        "longest side": parts.below(longest << 1, blocks.add3(a, b, c)),
        "cells": cat(*rippled).all(),
    }


@family((5,), (6,))
def collatz_step(n: Net) -> Architectures:
    wide = n.wide(n.width + 2)
    tripled = either("plus one", blocks.add3(wide, wide << 1, 1), wide + cat(1, n))
    rippled = either("carry in", blocks.ripple(n, cat(0, n), 1), blocks.ripple(n, cat(1, n)))
    return {
        "operator": mux(n[0], tripled, n >> 1),
        "ripple": mux(n[0], rippled, n >> 1),
        "table": blocks.table(n, wide.width, lambda v: 3 * v + 1 if v % 2 else v // 2),
    }


@family((16,), (24,))
def luhn_check(number: Net) -> Architectures:
    digits = blocks.words(number, number.width // 4)

    def by_rule(digit: Net) -> Net:
        twice = cat(0, digit)
        small = either("test", digit < 5, twice < 10)
        return either("nine", mux(small, twice, twice - 9), twice - mux(small, 0, 9))

    def by_table(digit: Net) -> Net:
        return blocks.table(digit, 5, lambda d: 2 * d - 9 * (d > 4))

    ruled, tabled = (
        [(double(d) if n % 2 else d).wide(7) for n, d in enumerate(digits)]
        for double in (by_rule, by_table)
    )
    residues = (
        functools.reduce(lambda rest, term: (rest + term) % 10, terms)
        for terms in (ruled, ruled[::-1])
    )
    return {
        "one remainder": ~(_chain(ruled) % 10).any(),
        "table of doubles": ~(_chain(tabled) % 10).any(),
        "running remainder": ~either("direction", *residues).any(),
    }


@family((2, 2), (3, 2))
def binomial_coefficient(n: Net, k: Net) -> Architectures:
    width = 2 * n.width
    wide = n.wide(3 * n.width)
    pairs = either("expand", wide * (wide - 1), wide * wide - wide)
    triples = either(
        "halve", parts.quotient(pairs * (wide - 2), 6), parts.quotient((pairs >> 1) * (wide - 2), 3)
    )
    row = [fit(1, width), *[fit(0, width)] * 3]
    for step in range((1 << n.width) - 1):
        more = fit(step, n.width) < n
        row[1:] = [parts.plus_if(more, own, left) for left, own in itertools.pairwise(row)]
    rows = [case(k, [fit(math.comb(v, j), width) for j in range(4)]) for v in range(1 << n.width)]
    flat = blocks.table(cat(k, n), width, lambda value: math.comb(*divmod(value, 4)))
    return {
        "table": either("nesting", flat, case(n, rows)),
        "formula": case(k, [1, wide, pairs >> 1, triples])[:width],
        "Pascal's triangle": case(k, row),
    }


@family((6, 6), (16, 16))
def pipelined_sum(a: Net, b: Net) -> Architectures:
    """Two cycles late."""

    def split(cut: int) -> Net:
        low = parts.held(a[:cut].wide(cut + 1) + b[:cut])
        high = parts.held(a[cut:]).wide(a.width - cut + 1)
        return parts.held(cat(low[:-1], blocks.add3(high, parts.held(b[cut:]), low[-1])))

    wide, half = a.wide(a.width + 1), a.width // 2
    return {
        "registers after": parts.held(parts.held(wide + b)),
        "registers round": parts.held(parts.held(a).wide(wide.width) + parts.held(b)),
        "carry between stages": either("cut", split(half), split(half + 1)),
        "ripple": parts.held(blocks.ripple(parts.held(a), parts.held(b))),
    }
