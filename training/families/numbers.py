"""Arithmetic, and tests on the fields of a word."""

import itertools
import operator
from collections.abc import Callable, Sequence

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.nets import Net, Register, case, cat, either, fit, mux


@family((4, 4), (5, 5))
def difference_of_squares(a: Net, b: Net) -> Architectures:
    width = 2 * a.width + 1

    def widened(formula: parts.Binary) -> Net:
        return idioms.roomy(lambda spare: formula(a.wide(width + spare), b.wide(width + spare)))

    def looked_up(value: Net) -> Net:
        return blocks.table(value, width, lambda n: n * n)

    return {
        "two squares": widened(lambda x, y: x * x - y * y),
        "sum times difference": widened(
            lambda x, y: either("sign", (x + y) * (x - y), -((x + y) * (y - x)))
        ),
        "tables": looked_up(a) - looked_up(b),
    }


@family((3,) * 4, (4,) * 4)
def intervals_overlap(a_low: Net, a_high: Net, b_low: Net, b_high: Net) -> Architectures:
    """Both ends belong to an interval, and one that ends before it starts is empty."""
    points = 1 << a_low.width

    def covered(low: Net, high: Net) -> Net:
        up_to = either("top", (fit(2, points) << high) - 1, ~(fit(-2, points) << high))
        return up_to & ~idioms.ones_below(low, points)

    pairs = itertools.product((a_low, b_low), (a_high, b_high))
    end = either("tie", mux(a_high < b_high, a_high, b_high), mux(b_high < a_high, b_high, a_high))
    return {
        "four comparators": idioms.none(parts.below(high, low) for low, high in pairs),
        "intersect first": idioms.at_most(blocks.larger(a_low, b_low), end),
        "sets of points": (covered(a_low, a_high) & covered(b_low, b_high)).any(),
    }


def _bit_length(value: Net) -> Net:
    length = fit(0, value.width.bit_length())
    for place, bit in enumerate(value):
        length = mux(bit, place + 1, length)
    return length


@family((5, 5), (10, 10))
def same_octave(a: Net, b: Net) -> Architectures:
    """Whether two words have their highest one in the same place."""

    def smeared(value: Net) -> Net:
        bits = parts.mirrored(value)
        ones = cat(*itertools.accumulate(bits, operator.or_))
        return either("polarity", ones, cat(*itertools.accumulate(~bits, operator.and_)))

    apart = either("apart", a ^ b, (a | b) & ~(a & b))
    return {
        "priority encoders": _bit_length(a).equals(_bit_length(b)),
        "smear": smeared(a).equals(smeared(b)),
        "one comparator": idioms.at_most(apart, either("upper", a & b, a & ~apart)),
    }


@family((5,), (8,))
def contiguous_mask(word: Net) -> Architectures:
    """Whether the ones, if there are any, form a single run."""

    def scanned(bits: Net) -> Net:
        starts = list(bits & ~(bits << 1))
        earlier = itertools.accumulate(either("seen", bits, cat(*starts))[:-1], operator.or_)
        return idioms.none(s & e for s, e in zip(starts[1:], earlier, strict=True))

    lowest = either("lowest", word & -word, word & ~(word - 1))
    spans = itertools.combinations(range(word.width + 1), 2)
    runs = [0, *((1 << high) - (1 << low) for low, high in spans)]
    return {
        "carry through the run": ((word + lowest) & word).equals(0),
        "scan for a second start": either(
            "direction", scanned(word), scanned(parts.mirrored(word))
        ),
        "list": ~idioms.none(map(word.equals, runs)),
    }


@family((3,) * 4, (5,) * 4)
def same_diagonal(x0: Net, y0: Net, x1: Net, y1: Net) -> Architectures:
    size = x0.width

    def distance(a: Net, b: Net) -> Net:
        return either("tie", mux(a < b, b - a, a - b), mux(b < a, a - b, b - a))

    def squared(a: Net, b: Net, spare: int) -> Net:
        gap = either("sign", a.wide(2 * size + spare) - b, b.wide(2 * size + spare) - a)
        return gap * gap

    def numbered(spare: int) -> Net:
        u, v = x0.wide(size + 1 + spare), x1.wide(size + 1 + spare)
        falling = either("sides", (u - y0).equals(v - y1), (y0 - u).equals(y1 - v))
        return (u + y0).equals(v + y1) | falling

    return {
        "distances": distance(x0, x1).equals(distance(y0, y1)),
        "number the diagonals": idioms.roomy(numbered),
        "squares": idioms.roomy(lambda n: squared(x0, x1, n).equals(squared(y0, y1, n))),
    }


@family((5,), (6,))
def next_combination(word: Net) -> Architectures:
    """The next larger number with as many ones."""
    width = word.width + 1

    def following(value: int) -> int:
        larger = (n for n in itertools.count(value + 1) if n.bit_count() == value.bit_count())
        return next(larger) if value else 0

    def stepped(lower: parts.Binary) -> Net:
        x = word.wide(width)
        lowest = either("lowest", x & -x, x & ~(x - 1))
        raised = x + lowest
        moved = either("order", lower((x ^ raised) >> 2, lowest), lower(x ^ raised, lowest) >> 2)
        return raised | moved

    return {
        "divide": stepped(lambda value, low: blocks.masked(word.any(), parts.quotient(value, low))),
        "encode and shift": stepped(lambda value, low: value >> blocks.encode(low)),
        "table": blocks.table(word, width, following),
    }


@family((10,), (14,))
def decimal_length(value: Net) -> Architectures:
    """The number of digits after the first."""
    powers = [10**n for n in range(1, len(str(1 << value.width)))]
    rising, falling = fit(0, 3), fit(len(powers), 3)
    for n, power in enumerate(powers):
        rising = mux(parts.below(value, power), rising, n + 1)
        falling = mux(parts.below(value, powers[-1 - n]), len(powers) - 1 - n, falling)
    rest, divided = value, fit(0, 3)
    for _ in powers:
        rest = parts.quotient(rest, 10)
        divided = parts.plus_if(rest.any(), divided)
    guesses = [len(str(1 << max(n - 1, 0))) - 1 for n in range(value.width + 1)]
    guess = case(_bit_length(value), guesses).wide(3)
    limit = case(guess, [*(power - 1 for power in powers), (1 << value.width) - 1])
    return {
        "a comparator each": either("direction", rising, falling),
        "repeated division": divided,
        "logarithm and correction": parts.plus_if(parts.below(limit, value), guess),
    }


@family((3,) * 3, (2,) * 5)
def majority_element(*values: Net) -> Architectures:
    """The value that more than half of the inputs have, and whether there is one."""
    half = len(values) // 2

    def most(flags: Sequence[Net]) -> Net:
        count = idioms.total(flag.wide(3) for flag in flags)
        return either("bound", fit(half, 3) < count, ~(count < half + 1))

    def verified(candidate: Net) -> Net:
        found = most([candidate.equals(value) for value in values])
        return cat(blocks.masked(found, candidate), found)

    def survivor(order: Sequence[Net]) -> Net:
        candidate, lead = order[0], fit(1, 3)
        for value in order[1:]:
            candidate = mux(lead.any(), candidate, value)
            lead = mux(candidate.equals(value), lead + 1, lead - 1)
        return candidate

    def tallied(order: Sequence[Net]) -> Net:
        wins = [
            most([fit(1, 1), *(own.equals(other) for other in order[n + 1 :])])
            for n, own in enumerate(order[: half + 1])
        ]
        return cat(blocks.one_hot_mux(wins, order[: half + 1]), blocks.any_of(wins))

    return {
        "all pairs": either("direction", tallied(values), tallied(values[::-1])),
        "vote on each bit": verified(cat(*map(most, zip(*values, strict=True)))),
        "running candidate": verified(
            either("direction", survivor(values), survivor(values[::-1]))
        ),
    }


@family((4, 2, 2), (8, 3, 3))
def bit_swapper(word: Net, i: Net, j: Net) -> Architectures:
    size = word.width
    differ = idioms.bit_at(word, i) ^ idioms.bit_at(word, j)
    first, second = blocks.decode(i, size), blocks.decode(j, size)
    both = either("join", first | second, first ^ second)
    sources = (
        either(
            "order",
            mux(i.equals(n), j, mux(j.equals(n), i, n)),
            mux(j.equals(n), i, mux(i.equals(n), j, n)),
        )
        for n in range(size)
    )
    return {
        "flip both": either(
            "guard", word ^ blocks.masked(differ, both), mux(differ, word ^ both, word)
        ),
        "crossbar": cat(*(idioms.bit_at(word, source) for source in sources)),
    }


@family((5, 5), (10, 10))
def hypotenuse_estimate(a: Net, b: Net) -> Architectures:
    """The longer side, and half of the shorter."""

    def added(x: Net, y: Net) -> Net:
        return idioms.roomy(lambda spare: x.wide(a.width + 1 + spare) + y)

    def ordered(less: parts.Binary, add: parts.Binary) -> Net:
        swap = either("tie", less(a, b), ~less(b, a))
        shorter = either("halve", mux(swap, a, b) >> 1, mux(swap, a >> 1, b >> 1))
        return add(mux(swap, b, a), shorter)

    return {
        "sort first": ordered(parts.below, added),
        "larger of two sums": blocks.larger(added(a, b >> 1), added(b, a >> 1)),
        "gates": ordered(blocks.less_by_chain, blocks.ripple),
    }


@family((4, 3, 2), (5, 4, 3))
def arithmetic_series(first: Net, step: Net, count: Net) -> Architectures:
    width = first.width + 2 * count.width

    def widened(formula: Callable[[Net, Net, Net], Net]) -> Net:
        return idioms.roomy(
            lambda spare: formula(*(x.wide(width + 1 + spare) for x in (first, step, count)))
        )[:width]

    def closed(a: Net, d: Net, n: Net) -> Net:
        last = a + (n - 1) * d
        return n * either("grouping", a + last, (a << 1) + (n - 1) * d) >> 1

    def tabled(a: Net, d: Net, n: Net) -> Net:
        return n * a + d * blocks.table(count, d.width, lambda k: k * (k - 1) // 2)

    def summed(term: Net, d: Net, _: Net) -> Net:
        total = blocks.masked(count.any(), term)
        for index in range(1, (1 << count.width) - 1):
            term = term + d
            total = parts.plus_if(parts.below(index, count), total, term)
        return total

    return {
        "closed form": widened(closed),
        "table of weights": widened(tabled),
        "term by term": widened(summed),
    }


@family((3, 1), (5, 2))
def raster_address(stride: Net, ticks: Net) -> Architectures:
    """Walks a tile of a picture whose rows are `stride` apart."""
    tick, columns, rows = ticks.any(), 1 + 2 * ticks.width, 4 * ticks.width
    width = stride.width + 1 + ticks.width
    x = parts.counter(columns, tick)
    line = tick & parts.reached(x, columns - 1)
    y = parts.counter(rows, line)
    frame = line & parts.reached(y, rows - 1)
    pitch = parts.held(stride, frame).wide(width)
    base, address = Register(width), Register(width)
    base.takes(blocks.masked(~frame, parts.plus_if(line, base, pitch)))
    jump = either("grouping", address + pitch - (columns - 1), address + (pitch - (columns - 1)))
    address.takes(blocks.masked(~frame, mux(line, jump, address + 1)), tick)
    addresses = {
        "multiplier": pitch * y + x,
        "shift and add": blocks.shift_and_add(pitch, y, width) + x,
        "row base": base + x,
        "running address": address,
    }
    return {name: cat(net, frame) for name, net in addresses.items()}
