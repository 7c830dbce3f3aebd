"""Word-level operators as gates.

Identities such as `(a + b) * c == a * c + b * c` are too hard for SAT. So each sum and product is
also expanded as a polynomial in its input bits, and equal polynomials share their gates.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pytest_hwgen.similarity.canonical.arithmetic import MODULAR, Bits, constant, fit, trim
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW
from pytest_hwgen.similarity.padding.system import TransitionSystem

Polynomial = Counter[frozenset[int]]
"""The coefficient of each product of bits."""

_MOST_GATES = 60_000
"""A multiplier or divider that would take the graph past this size gets free outputs instead."""
_MOST_TERMS = 20_000
_GATES_FOR_A_CELL = 8
_HIGHEST_POWER = 8


class _Expansion(NamedTuple):
    bits: Bits
    polynomial: Polynomial
    exact: bool
    """Whether the bits hold the polynomial's whole value, and not just its low bits."""


class Operators:
    def __init__(self, system: TransitionSystem) -> None:
        self._system, self._graph = system, system.graph
        self._results: dict[object, Bits] = {}
        self._expansions: defaultdict[int, dict[Bits, _Expansion]] = defaultdict(dict)
        """By the result's lowest bit that is not constant."""

    def apply(self, name: str, arguments: Sequence[Bits], width: int) -> Bits:
        if name == "pow" and (power := constant(arguments[1])) and power <= _HIGHEST_POWER:
            product = base = fit(arguments[0], width)
            for _ in range(power - 1):
                product = self.apply("mul", [trim(product), trim(base)], width)
            return product
        key: object = (name, tuple(arguments), width)
        expansion = self._expand(name, *arguments, width=width) if name in MODULAR else None
        if expansion:
            terms = ((term, times % (1 << width)) for term, times in expansion[0].items())
            key = (frozenset(term for term in terms if term[1]), width)
        if key not in self._results:
            self._results[key] = fit(self._build(name, arguments, width), width)
        bits = self._results[key]
        if expansion and (first := next((bit for bit in bits if bit > HIGH), None)):
            self._expansions[first].setdefault(bits, _Expansion(bits, *expansion))
        return bits

    def _expand(self, name: str, a: Bits, b: Bits, *, width: int) -> tuple[Polynomial, bool] | None:
        (x, whole_x), (y, whole_y) = self._polynomial(a, width), self._polynomial(b, width)
        most_a, most_b = (sum(1 << n for n, bit in enumerate(v) if bit != LOW) for v in (a, b))
        if name != "mul":
            (x.update if name == "add" else x.subtract)(y)
            return x, whole_x and whole_y and name == "add" and most_a + most_b < 1 << width
        if len(x) * len(y) > _MOST_TERMS:
            return None
        product: Polynomial = Counter()
        for (one, times), (other, more) in itertools.product(x.items(), y.items()):
            product[one | other] += times * more
        return product, whole_x and whole_y and most_a * most_b < 1 << width

    def _polynomial(self, bits: Bits, width: int) -> tuple[Polynomial, bool]:
        """The value of the bits modulo 2 ** width, and whether it is their exact value too."""
        total: Polynomial = Counter()
        place, exact = 0, True
        while place < len(bits):
            bit, size = bits[place], 1
            terms = {frozenset([bit & ~1]): -1 if bit & 1 else 1} if bit > HIGH else {}
            terms[frozenset()] = bit & 1
            for known in self._expansions.get(bit, {}).values():
                low = known.bits.index(bit)
                start = place - low
                shown = trim(known.bits[: width - start])
                enough = known.exact or len(known.bits) >= width - start
                rest = (*[LOW] * low, *bits[place:])
                if start >= 0 and enough and len(shown) > low + 1 and rest[: len(shown)] == shown:
                    exact &= known.exact and shown == trim(known.bits)
                    place, size, terms = start, len(shown), known.polynomial
                    break
            for term, times in terms.items():
                total[term] += times << place
            place += size
        return total, exact

    def _build(self, name: str, arguments: Sequence[Bits], width: int) -> Sequence[int]:
        if name in ("add", "sub"):
            a, b = (fit(bits, width) for bits in arguments)
            return self._add(a, b) if name == "add" else self._subtract(a, b)
        if name == "lt":
            size = max(map(len, arguments))
            return [self._subtract(*(fit(bits, size) for bits in arguments))[-1] ^ 1]
        cells = len(arguments[0]) * len(arguments[-1])
        if self._graph.size + _GATES_FOR_A_CELL * cells <= _MOST_GATES:
            if name == "mul":
                return self._multiply(arguments[0], arguments[1], width)
            if name in ("div", "mod"):
                return self._divide(*arguments)[name == "mod"]
            if name in ("signed div", "signed mod"):
                a, b = (fit(bits, max(map(len, arguments)), signed=True) for bits in arguments)
                quotient, remainder = self._divide(self._negate(a, a[-1]), self._negate(b, b[-1]))
                if name == "signed mod":
                    return self._negate(remainder, a[-1])
                return self._negate(quotient, self._graph.xor(a[-1], b[-1]))
        return self._system.port(width)

    def _add(self, a: Sequence[int], b: Sequence[int], carry: int = LOW) -> Bits:
        """The sum, with the carry out as its last bit."""
        graph, total = self._graph, []
        for x, y in zip(a, b, strict=True):
            odd = graph.xor(x, y)
            total.append(graph.xor(odd, carry))
            carry = graph.either(graph.both(x, y), graph.both(odd, carry))
        return (*total, carry)

    def _subtract(self, a: Sequence[int], b: Sequence[int]) -> Bits:
        """The difference, with a last bit that is high unless it borrows."""
        return self._add(a, [bit ^ 1 for bit in b], HIGH)

    def _negate(self, bits: Bits, when: int) -> Bits:
        return self._add([self._graph.xor(bit, when) for bit in bits], fit((), len(bits)), when)[
            :-1
        ]

    def _multiply(self, a: Bits, b: Bits, width: int) -> Bits:
        total = fit((), width)
        for place, bit in enumerate(b[:width]):
            row = fit([self._graph.both(bit, other) for other in a[: width - place]], width - place)
            total = total[:place] + self._add(total[place:], row)[:-1]
        return total

    def _divide(self, a: Bits, b: Bits) -> tuple[Bits, Bits]:
        """The quotient and remainder. Verilog leaves them open for a divisor of 0."""
        quotient: Bits = ()
        remainder = fit((), len(b))
        for bit in reversed(a):
            *less, fits = self._subtract((bit, *remainder), (*b, LOW))
            pairs = zip(less[:-1], (bit, *remainder), strict=False)
            remainder = tuple(self._graph.mux(fits, *pair) for pair in pairs)
            quotient = (fits, *quotient)
        return quotient, remainder
