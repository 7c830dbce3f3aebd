"""The parts from which families are built."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from training.nets import Net, Operand, alike, case, cat, either, fit, mux

T = TypeVar("T")


def tree(join: Callable[[T, T], T], items: Sequence[T]) -> T:
    half = len(items) // 2
    return join(tree(join, items[:half]), tree(join, items[half:])) if half else items[0]


def prefixes(join: Callable[[T, T], T], items: Iterable[T]) -> list[T]:
    """What `itertools.accumulate` gives, by a Kogge-Stone network."""
    row, span = list(items), 1
    while span < len(row):
        row = row[:span] + [join(row[i - span], row[i]) for i in range(span, len(row))]
        span *= 2
    return row


def any_of(nets: Iterable[Net]) -> Net:
    return functools.reduce(operator.or_, nets)


def majority(a: Net, b: Net, c: Net) -> Net:
    return either("majority", a & b | a & c | b & c, a & b | c & (a ^ b), a & b | c & (a | b))


def ripple(a: Net, b: Operand, carry: Operand = 0) -> Net:
    """One bit wider than its operands, as are the other adders."""
    bits, chain = [], fit(carry, 1)
    for x, y in zip(*alike(a, b), strict=True):
        bits.append(x ^ y ^ chain)
        chain = majority(x, y, chain)
    return cat(*bits, chain)


def lookahead(a: Net, b: Operand, carry: Operand = 0) -> Net:
    def join(low: tuple[Net, Net], high: tuple[Net, Net]) -> tuple[Net, Net]:
        return high[0] | high[1] & low[0], high[1] & low[1]

    passes = either("propagate", a ^ b, a | b)
    groups = prefixes(join, [(fit(carry, 1), fit(0, 1)), *zip(a & b, passes, strict=True)])
    return (a ^ b) ^ cat(*(generate for generate, _ in groups))


def add3(a: Net, b: Operand, c: Operand) -> Net:
    return either("grouping", a + b + c, a + c + b)


def carry_save(terms: Sequence[Net]) -> Net:
    rows = list(terms)
    while len(rows) > 2:
        a, b, c, *rows = rows
        rows += [a ^ b ^ c, majority(a, b, c) << 1]
    return rows[0] + rows[1]


def masked(keep: Net, value: Net) -> Net:
    return either("mask", mux(keep, value, 0), value & keep.repeat(value.width))


def partial_products(a: Net, b: Net, width: int) -> list[Net]:
    return [masked(bit, a.wide(width) << index) for index, bit in enumerate(b)]


def shift_and_add(a: Net, b: Net, width: int) -> Net:
    skipping = fit(0, width)
    for index, bit in enumerate(b):
        skipping = mux(bit, skipping + (a.wide(width) << index), skipping)
    return either("skip", functools.reduce(operator.add, partial_products(a, b, width)), skipping)


def toggles(enables: Net) -> Net:
    """Bit i is set where all lower bits are: what an increment flips."""
    return cat(1, *itertools.accumulate(enables[:-1], operator.and_))


def less_by_chain(a: Net, b: Net) -> Net:
    result = fit(0, 1)
    for x, y in zip(a, b, strict=True):
        result = either("step", ~x & y | ~(x ^ y) & result, ~x & y | (~x | y) & result)
    return result


def larger(a: Net, b: Net) -> Net:
    return either("tie", mux(a < b, b, a), mux(b < a, a, b))


def decode(value: Net, size: int) -> Net:
    return either("decode", cat(*map(value.equals, range(size))), fit(1, size) << value)


def one_hot_mux(selects: Iterable[Net], options: Iterable[Net]) -> Net:
    return any_of(o & s.repeat(o.width) for s, o in zip(selects, options, strict=True))


def encode(hot: Net) -> Net:
    return cat(
        *(
            any_of(bit for index, bit in enumerate(hot) if index >> place & 1)
            for place in range((hot.width - 1).bit_length())
        )
    )


def rotated(value: Net, places: int = 1) -> Net:
    return cat(value[-places:], value[:-places]) if places else value


def words(value: Net, count: int) -> list[Net]:
    size = value.width // count
    return [value[start : start + size] for start in range(0, value.width, size)]


def gray_to_binary(code: Net) -> Net:
    return cat(*reversed(list(itertools.accumulate(reversed(list(code)), operator.xor))))


def wrapping(count: Net, last: int) -> Net:
    """The next value of a count from 0 to `last`."""
    plus = count + 1
    forms = (mux(count.equals(last), 0, plus), mux(count < last, plus, 0))
    return either(
        "wrap",
        *forms,
        mux(plus.equals(last + 1), 0, plus) if last + 1 < 1 << count.width else forms[0],
    )


def table(value: Net, width: int, function: Callable[[int], int]) -> Net:
    return case(value, [fit(function(index), width) for index in range(1 << value.width)])


def equations(value: Net, width: int, function: Callable[[int], int]) -> Net:
    """Each bit as a minimised formula: a sum of products, factored or not, or a product of sums."""
    every, outputs = set(range(1 << value.width)), []
    for place in range(width):
        ones = {index for index in every if function(index) >> place & 1}
        cubes = _cover(ones, value.width)
        forms = [_factored(value, cubes, bit) for bit in (0, value.width - 1)]
        inverse = _sum_of_products(value, _cover(every - ones, value.width))
        outputs.append(either("formula", _sum_of_products(value, cubes), *forms, ~inverse))
    return cat(*outputs)


def _sum_of_products(value: Net, cubes: Iterable[tuple[int, int]]) -> Net:
    terms = (
        [bit if level >> i & 1 else ~bit for i, bit in enumerate(value) if care >> i & 1]
        for care, level in cubes
    )
    return any_of([fit(0, 1), *(cat(1, *term).all() for term in terms)])


def _factored(value: Net, cubes: Sequence[tuple[int, int]], index: int) -> Net:
    """The same products, with one variable taken out of those that have it."""
    mask = 1 << index
    low, high = (
        _sum_of_products(value, [(c ^ mask, v) for c, v in cubes if c & mask and v & mask == side])
        for side in (0, mask)
    )
    rest = _sum_of_products(value, [cube for cube in cubes if not cube[0] & mask])
    return value[index] & high | ~value[index] & low | rest


def _cover(ones: set[int], size: int) -> list[tuple[int, int]]:
    """A greedy cover by cubes, each the bits that it cares for and their levels."""
    every = range(1 << size)
    cubes = {
        (care, level): {index for index in every if index & care == level}
        for care in every
        for level in sorted({index & care for index in ones})
    }
    implicants = {cube: points for cube, points in cubes.items() if points <= ones}
    cover, left = [], set(ones)
    while left:
        best = max(implicants, key=lambda c: (len(implicants[c] & left), len(implicants[c])))
        cover.append(best)
        left -= implicants[best]
    return cover
