"""Combinational arithmetic."""

import functools
import operator

from training import blocks
from training.families.base import Architectures, family
from training.nets import Net, cat, either, fit, mux


@family((4, 4), (12, 12))
def subtractor(a: Net, b: Net) -> Architectures:
    half = a.width // 2
    low = a[:half].wide(half + 1) - b[:half]
    high = a[half:] - b[half:]
    return {
        "operator": a - b,
        "ripple": blocks.ripple(a, ~b, 1)[:-1],
        "lookahead": blocks.lookahead(a, ~b, 1)[:-1],
        "borrow select": cat(low[:-1], mux(low[-1], a[half:] + ~b[half:], high)),
    }


@family((4, 4, 1), (10, 10, 1))
def add_or_subtract(a: Net, b: Net, minus: Net) -> Architectures:
    flipped = either("flip", b ^ minus.repeat(b.width), mux(minus, ~b, b))
    return {
        "two operators": mux(minus, a - b, a + b),
        "shared operator": blocks.add3(a, flipped, minus),
        "ripple": blocks.ripple(a, flipped, minus)[:-1],
    }


@family((8,), (16,))
def incrementer(a: Net) -> Architectures:
    return {
        "operator": a + 1,
        "chain": a ^ blocks.toggles(a),
        "prefix": a ^ cat(1, *blocks.prefixes(operator.and_, a[:-1])),
    }


@family((5,), (6,))
def negation(a: Net) -> Architectures:
    return {
        "operator": -a,
        "chain": a ^ blocks.toggles(~a) ^ -1,
        "table": blocks.table(a, a.width, operator.neg),
    }


@family((6,), (12,))
def magnitude(a: Net) -> Architectures:
    signs = a[-1].repeat(a.width)
    return {
        "negate and select": mux(a[-1], -a, a),
        "flip and add": either("order", (a ^ signs) + a[-1], (a ^ signs) - signs),
        "chain": a ^ signs & ~blocks.toggles(~a),
    }


@family((6, 6), (12, 12))
def comparator(a: Net, b: Net) -> Architectures:
    def join(low: tuple[Net, Net], high: tuple[Net, Net]) -> tuple[Net, Net]:
        return high[0] | high[1] & low[0], high[1] & low[1]

    return {
        "operator": a < b,
        "chain": blocks.less_by_chain(a, b),
        "tree": blocks.tree(join, list(zip(~a & b, ~(a ^ b), strict=True)))[0],
    }


@family((5, 5), (12, 12))
def distance(a: Net, b: Net) -> Architectures:
    swap = either("tie", a < b, ~(b < a))
    signed = a.wide(a.width + 1) - b
    return {
        "both differences": mux(swap, b - a, a - b),
        "swap first": mux(swap, b, a) - mux(swap, a, b),
        "negate after": mux(signed[-1], -signed[:-1], signed[:-1]),
    }


@family((4, 4), (10, 10))
def saturating_sum(a: Net, b: Net) -> Architectures:
    def clip(total: Net) -> Net:
        return either(
            "clip", mux(total[-1], -1, total[:-1]), total[:-1] | total[-1].repeat(a.width)
        )

    return {
        "carry out": clip(a.wide(a.width + 1) + b),
        "compare first": mux(~a < b, -1, a + b),
        "ripple": clip(blocks.ripple(a, b)),
    }


@family((5, 5), (9, 9))
def midpoint(a: Net, b: Net) -> Architectures:
    return {
        "wide sum": (a.wide(a.width + 1) + b)[1:],
        "common bits": (a & b) + ((a ^ b) >> 1),
        "lookahead": blocks.lookahead(a, b)[1:],
    }


@family((4, 4, 4, 4), (8, 8, 8, 8))
def maximum(*values: Net) -> Architectures:
    wins = [cat(*(~(v < other) for other in values if other is not v)).all() for v in values]
    return {
        "tournament": blocks.tree(blocks.larger, values),
        "all pairs": blocks.one_hot_mux(wins, values),
    }


@family((4, 4), (6, 6))
def multiplier(a: Net, b: Net) -> Architectures:
    width = 2 * a.width
    return {
        "operator": a.wide(width) * b,
        "shift and add": blocks.shift_and_add(a, b, width),
        "carry save": blocks.carry_save(blocks.partial_products(a, b, width)),
    }


@family((4,), (5,))
def square(a: Net) -> Architectures:
    width = 2 * a.width
    return {
        "operator": a.wide(width) * a,
        "table": blocks.table(a, width, lambda value: value * value),
        "shift and add": blocks.shift_and_add(a, a, width),
    }


@family((4,), (5,))
def times_eleven(a: Net) -> Architectures:
    wide = a.wide(a.width + 4)
    return {
        "operator": wide * 11,
        "shifted sums": blocks.add3(wide, wide << 1, wide << 3),
        "table": blocks.table(a, wide.width, lambda value: 11 * value),
    }


@family((4,) * 8, (7,) * 8)
def sum_of_eight(*values: Net) -> Architectures:
    terms = [value.wide(value.width + 3) for value in values]
    return {
        "chain": either(
            "direction", *(functools.reduce(operator.add, t) for t in (terms, terms[::-1]))
        ),
        "tree": blocks.tree(operator.add, terms),
        "carry save": blocks.carry_save(terms),
    }


@family((4, 4, 4), (8, 8, 8))
def sum_of_products(a: Net, b: Net, c: Net) -> Architectures:
    a, b = a.wide(2 * a.width), b.wide(2 * a.width)
    return {"two multipliers": a * b + a * c, "factored": a * (b + c)}


@family((5,), (6,))
def residue_of_three(a: Net) -> Architectures:
    rest = fit(0, 2)
    for bit in reversed(list(a)):
        rest = blocks.table(cat(bit, rest), 2, lambda value: value % 3)
    return {
        "operator": (a % 3)[:2],
        "table": blocks.table(a, 2, lambda value: value % 3),
        "digit by digit": rest,
    }


@family((4, 4), (7, 7))
def modular_sum(a: Net, b: Net) -> Architectures:
    modulus = (1 << a.width) + 3
    total = a.wide(a.width + 2) + b
    less = total - modulus
    return {
        "operator": total % modulus,
        "subtract if over": either(
            "test", mux(total < modulus, total, less), mux(less[-1], total, less)
        ),
    }


@family((4, 4, 4), (9, 9, 9))
def sum_equals(a: Net, b: Net, k: Net) -> Architectures:
    return {
        "add and compare": either("side", (a + b).equals(k), (k - b).equals(a)),
        "carry free": (a ^ b ^ k).equals(blocks.majority(a, b, ~k) << 1),
        "ripple": blocks.ripple(a, b)[:-1].equals(k),
    }


@family((5, 5), (8, 8))
def signed_overflow(a: Net, b: Net) -> Architectures:
    def flagged(total: Net) -> Net:
        x, y, s = a[-1], b[-1], total[-1]
        return cat(
            total, either("flag", ~(x ^ y) & (x ^ s), x & y & ~s | ~x & ~y & s, (x ^ s) & (y ^ s))
        )

    return {"operator": flagged(a + b), "ripple": flagged(blocks.ripple(a, b)[:-1])}


@family((4, 4, 4, 4, 1), (9, 9, 9, 9, 1))
def chosen_sum(a: Net, b: Net, c: Net, d: Net, first: Net) -> Architectures:
    return {
        "two adders": mux(first, a + b, c + d),
        "shared adder": mux(first, a, c) + mux(first, b, d),
    }


@family((4, 4, 4), (10, 10, 10))
def in_window(x: Net, start: Net, size: Net) -> Architectures:
    end = start.wide(start.width + 1) + size
    return {
        "two comparators": ~(x < start) & (x < end),
        "offset": x.wide(x.width + 1) - start < size,
        "chains": ~blocks.less_by_chain(x, start) & blocks.less_by_chain(x.wide(end.width), end),
    }
