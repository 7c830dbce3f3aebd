"""Rewrites coding habits that change the circuit, but not the diagram an engineer would draw."""

from collections.abc import Sequence

from pytest_hwgen.similarity.canonical.arithmetic import (
    Arithmetic,
    Bits,
    bits_of,
    constant,
    fit,
    trim,
)
from pytest_hwgen.similarity.canonical.circuit import (
    HIGH,
    LOW,
    MOST_ADDRESS_BITS,
    Circuit,
    Op,
    nodes_of,
)
from pytest_hwgen.similarity.canonical.normalise import normalise


def redraw(circuit: Circuit) -> Circuit:
    opened = {number for number in circuit.drivers if _is_stray_latch(circuit, number)}
    return normalise(circuit, opened, _Idioms)


def _is_stray_latch(circuit: Circuit, number: int) -> bool:
    """Whether a latch is accidental, as when a state machine's `case` omits unused codes."""
    kind, last = circuit.nodes[number].detail, circuit.drivers[number][-1]
    if kind not in ("loop", "latch"):
        return False
    state = [circuit.is_flop(n) for n in circuit.cone([last >> 1]) if circuit.nodes[n].op < Op.AND]
    if kind == "loop":  # a latch from `always_comb` is a loop, with no enable to inspect
        return sum(state) > 1
    # An intended enable is one signal or a product, never a list of a register's values.
    product = circuit[last].op is Op.AND and not last & 1
    return len(state) > 1 and all(state) and not product


class _Idioms(Arithmetic):
    """Builds a sum that is an idiom for a table, an enable or a comparison in that plainer form."""

    def apply(self, name: str, arguments: Sequence[Bits], width: int) -> Bits:
        if name not in ("add", "sub"):
            return super().apply(name, arguments, width)
        a, b = (fit(argument, width) for argument in arguments)
        if name == "add" and constant(a) is not None:
            a, b = b, a
        if name == "add" and (step := constant(b)) is not None and (row := self._decoded(a, step)):
            return row
        orders = [(a, b), (b, a)] if name == "add" else [(a, b)]
        masked = [order for order in orders if self._mask(order[1])]
        return self._bypassed(name, *masked[0]) if len(masked) == 1 else self._plain(name, a, b)

    def _decoded(self, hot: Bits, step: int) -> Bits | None:
        """`(1 << n) - 1` is the same lookup table as `~(-1 << n)`."""
        circuit, lines = self._circuit, [bit for bit in hot if bit != LOW]
        addresses = {nodes_of(self._factors(line)) for line in lines}
        address = [2 * number for number in sorted(addresses.pop())] if len(addresses) == 1 else []
        if not 1 < len(address) <= min(len(set(lines)) - 1, MOST_ADDRESS_BITS):
            return None
        sums = []
        for value in range(1 << len(address)):
            holds = {bit ^ (~value >> place & 1) for place, bit in enumerate(address)}
            sums.append(
                step + sum(1 << n for n, bit in enumerate(hot) if self._factors(bit) == holds)
            )

        def column(place: int) -> int:
            return circuit.pick(address, lambda value: sums[value] >> place & 1)

        return tuple(map(column, range(len(hot))))

    def _bypassed(self, name: str, a: Bits, b: Bits) -> Bits:
        """`x + (on ? y : 0)` is `on ? x + y : x`."""
        circuit, mask = self._circuit, self._mask(b)
        total = self._plain(name, a, tuple(circuit.all(self._factors(bit) - mask) for bit in b))
        return tuple(circuit.mux(circuit.all(mask), *bits) for bits in zip(total, a, strict=True))

    def _plain(self, name: str, a: Bits, b: Bits) -> Bits:
        """The borrow of `x - 9` is `x < 9`, and that of `9 - x` is `9 < x`."""
        total = super().apply(name, (a, b), len(a))
        fixed, free = (b, trim(a)) if name == "add" else (a, trim(b))
        size = len(free)
        low, high = fixed[:size], constant(fixed[size:])
        if high is None or constant(low) is None or (name == "add" and fixed[-1] == LOW):
            return total
        carry = self.less(low if name == "sub" else tuple(bit ^ 1 for bit in low), free)
        moved = bits_of(high + (1 if name == "add" else -1), len(total) - size)
        pairs = zip(moved, fixed[size:], strict=True)
        return (*total[:size], *(self._circuit.mux(carry, *pair) for pair in pairs))

    def _factors(self, bit: int) -> set[int]:
        node = self._circuit[bit]
        return set(node.operands) if node.op is Op.AND and not bit & 1 else {bit}

    def _mask(self, bits: Bits) -> set[int]:
        """The signals that must be high for any of the bits to be high."""
        factors = [self._factors(bit) for bit in bits if bit != LOW]
        return set.intersection(*factors) - {HIGH} if factors else set()
