"""Arithmetic, and tests on the fields of a word."""

import functools
import itertools
import operator

from training import blocks
from training.families import parts
from training.families.base import Architectures, family
from training.nets import Net, Register, case, cat, either, fit, mux


@family((5,), (6,))
def divide_by_five(a: Net) -> Architectures:
    width = a.width - 2
    rest, digits = a[-2:], []
    for bit in reversed(list(a[:-2])):
        trial = cat(bit, rest)
        fits = ~parts.below(trial, 5)
        rest = parts.minus_if(fits, trial, 5)[:3]
        digits.append(fits)
    scaled = [(a.wide(a.width + n - 2) * factor)[n:] for factor, n in ((13, 6), (103, 9))]
    return {
        "operator": parts.quotient(a, 5)[:width],
        "reciprocal": either("precision", *scaled),
        "long division": cat(*reversed(digits)),
        "table": blocks.table(a, width, lambda value: value // 5),
    }


@family((4,) * 5, (8,) * 5)
def cubic_polynomial(x: Net, a: Net, b: Net, c: Net, d: Net) -> Architectures:
    def forms(x: Net) -> Architectures:
        square = x * x
        terms = [a * (square * x), b * square, c * x, d]
        sums = (functools.reduce(operator.add, t) for t in (terms, terms[::-1]))
        return {
            "Horner": ((a * x + b) * x + c) * x + d,
            "powers": either("direction", *sums),
            "Estrin": either(
                "grouping", (a * x + b) * square + (c * x + d), (a * x + b) * square + c * x + d
            ),
        }

    width = 2 * x.width
    tight, roomy = forms(x.wide(width)), forms(x.wide(width + 4))
    return {name: either("spare bits", net, roomy[name][:width]) for name, net in tight.items()}


@family((6, 2), (12, 3))
def align_up(address: Net, order: Net) -> Architectures:
    size = address.width
    low = either("mask", (fit(1, size) << order) - 1, ~(fit(-1, size) << order))
    ragged = (address & low).any()
    options = [address]
    for n in range(1, 1 << order.width):
        options.append(cat(fit(0, n), parts.plus_if(address[:n].any(), address[n:])))
    filled = address | low
    return {
        "add and mask": either("clear", (address + low) & ~low, ((address + low) | low) ^ low),
        "shift and count": parts.plus_if(ragged, address >> order) << order,
        "a counter each": case(order, options),
        "toggle chain": mux(ragged, filled ^ blocks.toggles(filled), address),
    }


@family((8,), (16,))
def upper_case(text: Net) -> Architectures:
    def lane(char: Net) -> Architectures:
        def cleared(letter: Net) -> Net:
            bit = either("clear", char[5] & ~letter, char[5] ^ letter)
            return cat(char[:5], bit, char[6:])

        within = either("range", ~(char < 97) & (char < 123), ~((char < 97) | (fit(122, 8) < char)))
        row = char[5:].equals(3)
        past = char[4] & char[3] & (char[2] | char[1] & char[0])
        spelt_out = char[2:5].all() | char[3:5].all() & char[:2].all()
        listed = blocks.table(char[:5], 1, lambda value: 1 <= value <= 26)
        return {
            "compare and subtract": parts.minus_if(within, char, 32),
            "gates": cleared(row & char[:5].any() & ~either("factor", past, spelt_out)),
            "table": cleared(row & listed),
        }

    chars = [lane(char) for char in blocks.words(text, text.width // 8)]
    return {name: cat(*(char[name] for char in chars)) for name in chars[0]}


@family((5,) * 4, (3,) * 8)
def hadamard_transform(*samples: Net) -> Architectures:
    count = len(samples)
    stages = range(count.bit_length() - 1)
    values = [sample.wide(sample.width + len(stages) + 1) for sample in samples]

    def butterflies(spans: list[int]) -> Net:
        row = values
        for span in spans:
            row = [
                row[n ^ span] - row[n] if n & span else row[n] + row[n ^ span] for n in range(count)
            ]
        return cat(*row)

    def direct(k: int) -> Net:
        signs = [(n & k).bit_count() % 2 for n in range(count)]
        running = values[0]
        for sign, value in zip(signs[1:], values[1:], strict=True):
            running = running - value if sign else running + value
        plus, minus = (
            [v for s, v in zip(signs, values, strict=True) if s == side] for side in (0, 1)
        )
        grouped = functools.reduce(operator.sub, minus, functools.reduce(operator.add, plus))
        return either("order", running, grouped)

    spans = [1 << stage for stage in stages]
    return {
        "butterflies": either("decimation", butterflies(spans), butterflies(spans[::-1])),
        "a sum for each row": cat(*map(direct, range(count))),
    }


@family((2,) * 4, (3,) * 5)
def all_distinct(*values: Net) -> Architectures:
    def none(flags: list[Net]) -> Net:
        return either("none", ~blocks.any_of(flags), cat(*(~flag for flag in flags)).all())

    def repeats(order: tuple[Net, ...]) -> Net:
        hots = [blocks.decode(value, 1 << value.width) for value in order]
        seen = itertools.accumulate(hots[:-1], operator.or_)
        return none([(before & hot).any() for before, hot in zip(seen, hots[1:], strict=True)])

    row = list(values)
    for step in range(len(row)):
        for n in range(step % 2, len(row) - 1, 2):
            x, y = row[n : n + 2]
            swap = either("tie", y < x, ~(x < y))
            row[n : n + 2] = mux(swap, y, x), mux(swap, x, y)
    return {
        "all pairs": none([a.equals(b) for a, b in itertools.combinations(values, 2)]),
        "set of values seen": either("direction", repeats(values), repeats(values[::-1])),
        "sort first": none([a.equals(b) for a, b in itertools.pairwise(row)]),
    }


@family((12,), (32,))
def zero_digit_finder(word: Net) -> Architectures:
    digits = blocks.words(word, word.width // 4)
    ones = int("1" * len(digits), 16)
    less = either("constant", word - ones, word + -ones % (1 << word.width))
    return {
        "test each digit": either(
            "polarity",
            blocks.any_of(digit.equals(0) for digit in digits),
            ~cat(*(digit.any() for digit in digits)).all(),
        ),
        "borrows": (either("formula", less & ~word, ~(~less | word)) & 8 * ones).any(),
    }


@family((6,), (8,))
def balanced_brackets(text: Net) -> Architectures:
    """A one opens a bracket, and the low bit comes first."""
    size = text.width

    def balanced(value: int) -> bool:
        depths = list(itertools.accumulate(2 * (value >> n & 1) - 1 for n in range(size)))
        return min(depths) == depths[-1] == 0

    def counted(opens: Net) -> Net:
        depth, faults = fit(0, 5), []
        for bit in opens:
            following = mux(bit, depth + 1, depth - 1)
            faults.append(either("fault", ~bit & ~depth.any(), following[-1]))
            depth = following
        return ~blocks.any_of(faults) & ~depth.any()

    def shifted(opens: Net) -> Net:
        depths = [fit(1, size // 2 + spare) for spare in (1, 3)]
        for bit in opens:
            depths = [mux(bit, depth << 1, depth >> 1) for depth in depths]
        return either("spare bits", *(depth[0] for depth in depths))

    backward = ~parts.mirrored(text)
    cases = [text.equals(value) for value in range(1 << size) if balanced(value)]
    return {
        "count the depth": either("direction", counted(text), counted(backward)),
        "one-hot depth": either("direction", shifted(text), shifted(backward)),
        "list": either("polarity", blocks.any_of(cases), ~cat(*(~c for c in cases)).all()),
    }


@family((1,), (2,))
def fibonacci_generator(enables: Net) -> Architectures:
    width, enable = 2 + enables.width, enables.any()

    def pair(add: parts.Binary) -> Net:
        older, newer = Register(width), Register(width, 1)
        newer.takes(add(older, newer), enable)
        return older.takes(newer, enable)

    even, odd, turn = Register(width), Register(width, 1), parts.Flag()
    turn.takes(~turn, enable)
    total = even + odd
    even.takes(total, enable & ~turn)
    odd.takes(total, enable & turn)
    # Modulo 2^n, the sequence repeats after 3 * 2^(n-1) terms.
    terms = [0, 1]
    while len(terms) < 3 << width - 1:
        terms.append(sum(terms[-2:]) % (1 << width))
    return {
        "operator": either(
            "spare bits", pair(operator.add), pair(lambda a, b: a.wide(width + 1) + b)
        ),
        "ripple": pair(blocks.ripple),
        "overwrite in turn": mux(turn, odd, even),
        "counter and table": case(parts.counter(len(terms), enable), terms),
    }


@family((7, 3), (12, 4))
def pattern_search(text: Net, pattern: Net) -> Architectures:
    size = pattern.width
    windows = [text[n : n + size] for n in range(text.width - size + 1)]
    misses = cat(*((window ^ pattern).any() for window in windows))
    present = blocks.any_of(blocks.decode(window, 1 << size) for window in windows)
    return {
        "a comparator each": either(
            "polarity", blocks.any_of(map(pattern.equals, windows)), ~misses.all()
        ),
        "set of windows": either("index", (present >> pattern)[0], case(pattern, list(present))),
    }
