"""Word-level operators. They are not split into gates, so `a + b` is not a ripple-carry adder."""

import itertools
from collections import Counter
from collections.abc import Sequence

from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Node, Op

Bits = tuple[int, ...]
"""Signals, the least significant first."""

COMMUTATIVE = ("add", "mul")
MODULAR = ("add", "sub", "mul")
"""Operators whose low result bits depend only on the low bits of their operands."""

_ONE: Bits = (HIGH,)


def fit(bits: Sequence[int], width: int, *, signed: bool = False) -> Bits:
    return (*bits[:width], *[bits[-1] if signed and bits else LOW] * (width - len(bits)))


def operands(node: Node) -> list[Bits]:
    bounds = itertools.accumulate(node.detail[1], initial=0)
    return [node.operands[start:end] for start, end in itertools.pairwise(bounds)]


def live_operands(node: Node, width: int) -> list[Bits]:
    """The bits of each operand that can reach the low `width` bits of the result."""
    end = width if node.detail[0] in MODULAR else None
    return [bits[:end] for bits in operands(node)]


def constant(bits: Sequence[int]) -> int | None:
    if any(bit > HIGH for bit in bits):
        return None
    return sum(bit << index for index, bit in enumerate(bits))


def bits_of(value: int, width: int) -> Bits:
    return tuple(value >> index & 1 for index in range(width))


def trim(bits: Sequence[int]) -> Bits:
    end = len(bits)
    while end and bits[end - 1] == LOW:
        end -= 1
    return tuple(bits[:end])


class Arithmetic:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._sums: dict[int, tuple[Bits, Counter[Bits]]] = {}
        """Each sum's result and its terms with their coefficients, keyed by its lowest bit."""
        self._halves: set[Bits] = set()
        """Results of half adders: one more bit added to these makes a full adder."""

    def apply(self, name: str, arguments: Sequence[Bits], width: int) -> Bits:
        """Builds an operator, simplified where possible. Unsigned, unless `name` says otherwise."""
        if name in MODULAR:
            a, b = (fit(argument, width) for argument in arguments)
            return self._multiply(a, b) if name == "mul" else self._sum(name, a, b)
        if name == "lt":
            return fit([self.less(*arguments)], width)
        if name in ("div", "mod"):
            return fit(self._divide(name, *map(trim, arguments)), width)
        if name in ("signed div", "pow") and trim(arguments[1]) == _ONE:
            return fit(arguments[0], width)
        return self._word(name, arguments, width)

    def less(self, a: Sequence[int], b: Sequence[int]) -> int:
        pairs = [(x, y) for x, y in itertools.zip_longest(a, b, fillvalue=LOW) if x != y]
        if len(pairs) == 1:
            return self._circuit.all([pairs[0][0] ^ 1, pairs[0][1]])
        sides = list(zip(*pairs, strict=True))
        if sides and all(constant(side) is None for side in sides):
            return self._word("lt", sides, 1)[0]
        result = LOW  # a comparison with a constant is a few gates, as `==` is
        for x, y in pairs:
            fixed, other = sorted((x ^ 1, y))
            result = (self._circuit.any if fixed == HIGH else self._circuit.all)([result, other])
        return result

    def _word(self, name: str, arguments: Sequence[Bits], width: int) -> Bits:
        ordered = sorted(arguments) if name in COMMUTATIVE else arguments
        detail = (name, tuple(map(len, ordered)))
        word = self._circuit.add(Node(Op.WORD, tuple(itertools.chain(*ordered)), detail))
        return tuple(self._circuit.add(Node(Op.BIT, (word,), index)) for index in range(width))

    def _sum(self, name: str, a: Bits, b: Bits) -> Bits:
        width = len(a)
        total = self._terms(a)
        (total.update if name == "add" else total.subtract)(self._terms(b))
        offset = total.pop(_ONE, 0) % (1 << width)
        added = [term for term, times in total.items() if times > 0 for _ in range(min(times, 3))]
        taken = [term for term, times in total.items() if times < 0 for _ in range(min(-times, 3))]
        if offset or not added:
            added.append(bits_of(offset, width))
        # If terms cancel, as in `x + y - y`, one operator may be enough for what is left.
        if len(added) + len(taken) <= 2:
            name = "sub" if taken else "add"
            a, b, *_ = (*added, *taken, ())
        elif name == "sub" and (value := constant(b)) is not None:
            name, b = "add", bits_of(-value, width)
        result = self._adder(name, trim(a), trim(b), width)
        if self._circuit[result[0]].op is Op.BIT and result[0] not in (*a[:1], *b[:1]):
            total[_ONE] = offset
            self._sums[result[0]] = (result, total)
        return result

    def _terms(self, bits: Bits) -> Counter[Bits]:
        if (value := constant(bits)) is not None:
            return Counter({_ONE: value})
        if all(bit & 1 for bit in bits):  # ~x is -x - 1
            terms = Counter({_ONE: -1})
            terms.subtract(self._terms(tuple(bit ^ 1 for bit in bits)))
            return terms
        result, known = self._sums.get(bits[0], ((), Counter()))
        terms = Counter()
        for term, times in known.items() if result[: len(bits)] == bits else [(bits, 1)]:
            terms[trim(term[: len(bits)])] += times
        return terms

    def _adder(self, name: str, a: Bits, b: Bits, width: int) -> Bits:
        pairs = list(itertools.zip_longest(a, b, fillvalue=LOW))
        if width == 1 or not b or (name == "add" and all(LOW in pair for pair in pairs)):
            return fit([self._circuit.parity(pair) for pair in pairs], width)  # nothing carries
        if name == "sub" and a == (HIGH,) * width:  # nothing borrows
            return tuple(bit ^ 1 for bit in fit(b, width))
        if name == "add" and a == b:
            return fit((LOW, *a), width)
        # Half and full adders become gates, however written. A two-bit incrementer does not.
        wider = max(a, b, key=len)
        cell = len(wider) == 1 or wider in self._halves or min(wider) <= HIGH
        if len(a) + len(b) <= 3 and cell:
            result = tuple(self._ripple(pairs, subtract=name == "sub"))
            self._halves.add(result)
            return fit(result, width, signed=name == "sub")
        result = self._word(name, [a, b], min(width, len(pairs) + 1))
        return fit(result, width, signed=name == "sub")

    def _ripple(self, pairs: Sequence[tuple[int, int]], *, subtract: bool) -> list[int]:
        circuit, result, carry = self._circuit, [], LOW
        for x, y in pairs:
            result.append(circuit.parity([x, y, carry]))
            ways = itertools.combinations((x ^ subtract, y, carry), 2)
            carry = circuit.any([circuit.all(way) for way in ways])
        return [*result, carry]

    def _multiply(self, a: Bits, b: Bits) -> Bits:
        width = len(a)
        a, b = trim(a), trim(b)
        if (x := constant(a)) is not None and (y := constant(b)) is not None:
            return bits_of(x * y, width)
        for one, other in ((a, b), (b, a)):
            if all(bit == LOW for bit in one[:-1]):  # a single partial product
                product = (self._circuit.all([bit, *one[-1:]]) for bit in other if one)
                return fit((*one[:-1], *product), width)
        return fit(self._word("mul", [a, b], min(width, len(a) + len(b))), width)

    def _divide(self, name: str, a: Bits, b: Bits) -> Bits:
        dividend, divisor = constant(a), constant(b)
        if divisor and dividend is not None:
            return bits_of(dividend // divisor if name == "div" else dividend % divisor, len(a))
        if divisor and divisor.bit_count() == 1:
            return a[len(b) - 1 :] if name == "div" else a[: len(b) - 1]
        return self._word(name, [a, b], len(a) if name == "div" else min(len(a), len(b)))
