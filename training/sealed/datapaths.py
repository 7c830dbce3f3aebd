"""Arithmetic on a few numbers, or on a stream of them."""

import functools
import itertools
from collections.abc import Sequence

from training import blocks
from training.families import idioms, parts
from training.families.base import Architectures, family
from training.nets import Net, cat, either, fit, mux


@family((4,), (6,))
def negabinary(a: Net) -> Architectures:
    """The low digits of a number in base -2."""
    width = a.width + 1
    odd = sum(1 << n for n in range(1, width, 2))
    rest, digits = a.wide(width), []
    for _ in range(width - 1):
        digits.append(rest[0])
        rest = -rest[1:]
    carries = [a[1]]
    for n in range(2, a.width):
        low = carries[-1]
        carries.append(either("carry", a[n] | low, a[n] | ~a[n] & low) if n % 2 else a[n] & low)
    biased = idioms.roomy(lambda spare: a.wide(width + spare) + odd)
    return {
        "add and flip": either(
            "constant", biased ^ odd, (a.wide(width) - -odd % (1 << width)) ^ odd
        ),
        "halve and negate": cat(*digits, rest),
        "carry chain": a.wide(width) ^ cat(0, 0, *carries),
        "table": blocks.table(a, width, lambda value: (value + odd ^ odd) % (1 << width)),
    }


@family((4,), (5,))
def zeckendorf(a: Net) -> Architectures:
    """A number as a sum of Fibonacci numbers, no two of them neighbours."""
    weights = [n for n in (21, 13, 8, 5, 3, 2, 1) if n < 1 << a.width]

    def code(value: int) -> int:
        result = 0
        for weight in weights:
            result, value = 2 * result + value // weight, value % weight
        return result

    def greedy(narrowing: bool) -> Net:
        rest, digits = a, []
        for weight in weights[:-1]:
            digits.append(~parts.below(rest, weight))
            rest = parts.minus_if(digits[-1], rest, weight)
            rest = rest[: (weight - 1).bit_length()] if narrowing else rest
        return cat(rest[0], *reversed(digits))

    return {
        "greedy": either("spare bits", greedy(False), greedy(True)),
        "table": parts.listed(a, len(weights), code),
        "equations": blocks.equations(a, len(weights), code),
    }


@family((4, 4), (7, 7))
def carry_count(a: Net, b: Net) -> Architectures:
    """How many columns of a sum carry into the next."""

    def ones(word: Net) -> Net:
        return idioms.roomy(lambda spare: idioms.total(bit.wide(3 + spare) for bit in word))

    total, chain = a.wide(a.width + 1) + b, [a[0] & b[0]]
    for x, y in zip(a[1:], b[1:], strict=True):
        chain.append(blocks.majority(x, y, chain[-1]))
    recovered = either("carries", (total ^ a ^ b)[1:], a & b | (a | b) & ~total[:-1])
    return {
        "from the sum": ones(recovered),
        "carry chain": ones(cat(*chain)),
        "ones lost": either(
            "grouping", ones(a) + ones(b) - ones(total), ones(a) - ones(total) + ones(b)
        ),
    }


@family((3, 3), (4, 4))
def coprime(a: Net, b: Net) -> Architectures:
    primes = [p for p in (2, 3, 5, 7, 11, 13) if p < 1 << a.width]

    def factors(value: Net) -> Net:
        return parts.listed(
            value, len(primes), lambda v: sum((v % p == 0) << n for n, p in enumerate(primes))
        )

    def euclid(x: Net, y: Net) -> Net:
        for _ in range(2 * a.width - 2):
            x, y = mux(y.any(), y, x), blocks.masked(y.any(), x % y)
        return x.equals(1)

    shared = [
        either("both", (a % p).equals(0) & (b % p).equals(0), ~(a % p | b % p).any())
        for p in primes
    ]
    return {
        "a remainder for each prime": idioms.none(shared),
        "tables of factors": idioms.none(factors(a) & factors(b)),
        "Euclid": either("order", euclid(a, b), euclid(b, a)),
    }


@family((3,) * 4, (5,) * 4)
def polynomial_product(*coefficients: Net) -> Architectures:
    """The three coefficients of (a + bx)(c + dx)."""
    width = 2 * coefficients[0].width + 1
    a, b, c, d = (value.wide(width) for value in coefficients)
    low, high = (
        idioms.roomy(lambda n: a.wide(width + n) * c),
        idioms.roomy(lambda n: b.wide(width + n) * d),
    )
    both = (a + b) * (c + d)
    middle = either(
        "grouping", both - low - high, both - (low + high), low + high - (a - b) * (c - d)
    )
    packed = (cat(a, b).wide(3 * width) * cat(c, d), cat(b, a).wide(3 * width) * cat(d, c))
    return {
        "four products": cat(low, a * d + b * c, high),
        "Karatsuba": cat(low, middle, high),
        "one wide product": either("order", packed[0], cat(*blocks.words(packed[1], 3)[::-1])),
    }


@family((3,) * 3, (4,) * 4)
def scaled_variance(*samples: Net) -> Architectures:
    """The variance times the square of the number of samples."""
    count = len(samples)

    def widened(spare: int) -> list[Net]:
        return [sample.wide(2 * sample.width + 2 + spare) for sample in samples]

    def moments(spare: int) -> Net:
        total, squares = idioms.total(widened(spare)), idioms.total(x * x for x in widened(spare))
        scaled = either(
            "scale", squares * count, squares << 2 if count == 4 else (squares << 1) + squares
        )
        return scaled - total * total

    def pairwise(spare: int) -> Net:
        gaps = [either("sign", x - y, y - x) for x, y in itertools.combinations(widened(spare), 2)]
        return idioms.total(gap * gap for gap in gaps)

    return {"moments": idioms.roomy(moments), "pairwise gaps": idioms.roomy(pairwise)}


@family((2, 2), (3, 3))
def chinese_remainder(a: Net, b: Net) -> Architectures:
    """The number that leaves `a` modulo 2^n - 1, and `b` modulo 2^n."""
    size = a.width
    odd, even = (1 << size) - 1, 1 << size

    def solution(value: int) -> int:
        high, low = divmod(value, even)
        return next(n for n in range(high, odd * even, even) if n % odd == low % odd)

    def weighted(spare: int) -> Net:
        x, y = (value.wide(3 * size + 1 + spare) for value in (a, b))
        return ((either("scale", x * even, x << size) + y * (odd * odd)) % (odd * even))[: 2 * size]

    gap = a.wide(size + 1) + either("complement", ~b, fit(odd, size) - b)
    folded = parts.plus_if(gap[-1], gap[:-1])
    return {
        "weighted sum": idioms.roomy(weighted),
        "mixed radix": cat(b, blocks.masked(~parts.reached(folded, odd), folded)),
        "table": blocks.table(cat(a, b), 2 * size, solution),
    }


@family((4, 2, 2, 2), (4, 3, 3, 3, 3))
def subset_sum(goal: Net, *weights: Net) -> Architectures:
    def enumerated(order: Sequence[Net]) -> Net:
        sums: list[Net] = []
        for weight in order:
            own = weight.wide(weight.width + 2)
            sums += [own, *(other + own for other in sums)]
        return ~idioms.none([~goal.any(), *map(goal.equals, sums)])

    def reachable(order: Sequence[Net]) -> Net:
        totals = fit(1, 1 << goal.width)
        for weight in order:
            totals = totals | totals << weight
        return idioms.bit_at(totals, goal)

    return {
        "every sum": either("order", enumerated(weights), enumerated(weights[::-1])),
        "set of sums": either("order", reachable(weights), reachable(weights[::-1])),
    }


@family((4, 1), (5, 2))
def sliding_maximum(sample: Net, valids: Net) -> Architectures:
    """Of the last four or eight samples, this one included."""
    levels, valid = 1 + valids.width, valids.any()

    def delayed(value: Net, cycles: int) -> list[Net]:
        taps = [value]
        for _ in range(cycles):
            taps.append(parts.held(taps[-1], valid))
        return taps

    taps, running, doubled = delayed(sample, (1 << levels) - 1), sample, sample
    for _ in taps[1:]:
        running = blocks.larger(sample, parts.held(running, valid))
    for level in range(levels):
        doubled = blocks.larger(doubled, delayed(doubled, 1 << level)[-1])
    return {
        "chain": either(
            "direction", *(functools.reduce(blocks.larger, t) for t in (taps, taps[::-1]))
        ),
        "tree": either(
            "pairing", *(blocks.tree(blocks.larger, t) for t in (taps, taps[::2] + taps[1::2]))
        ),
        "transposed": running,
        "doubling": doubled,
    }


@family((3, 1), (5, 1))
def teager_energy(sample: Net, valid: Net) -> Architectures:
    """The square of the last sample, less the product of its two neighbours."""
    width = 2 * sample.width + 1
    last = parts.held(sample, valid)
    older = parts.held(last, valid)

    def product(a: Net, b: Net) -> Net:
        return either("room", a.wide(width) * b, (a.wide(width - 1) * b).wide(width))

    def rows(a: Net, b: Net) -> Net:
        return blocks.shift_and_add(a, b, width)

    return {
        "square the tap": product(last, last) - product(sample, older),
        "register the square": parts.held(product(sample, sample), valid) - product(sample, older),
        "shift and add": rows(last, last)
        - either("order", rows(sample, older), rows(older, sample)),
    }
