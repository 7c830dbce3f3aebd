"""Removes padding from a circuit, until no pass finds any more."""

from collections.abc import Iterator, Sequence

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.arithmetic import Arithmetic, Bits
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Op
from pytest_hwgen.similarity.padding import equivalence, masking
from pytest_hwgen.similarity.padding.model import CircuitModel
from pytest_hwgen.similarity.padding.order import OrderedCircuit
from pytest_hwgen.similarity.padding.solver import Budget

_BUDGET = 50_000_000
_A_NODE = 300
"""The work of ordering, lowering and rebuilding one node."""


def without_padding(circuit: Circuit) -> Circuit:
    """Takes a circuit as it was read. After each removal, the passes start again from the first."""
    budget = Budget(_BUDGET)
    while budget:
        ordered = OrderedCircuit(circuit)
        replaced = next((found for found in _passes(ordered, budget) if found or not budget), None)
        if not replaced:
            break
        circuit = _Rebuild(ordered, replaced).new
        budget.spend(_A_NODE * len(ordered.places))
    return circuit


def _passes(ordered: OrderedCircuit, budget: Budget) -> Iterator[dict[int, int]]:
    """Proofs that hold in any state come first, since they are the cheaper."""
    circuit = ordered.circuit
    yield dict(_fixed_storage(ordered))
    has_flops = any(map(circuit.is_flop, ordered.places))
    modes = (False, True) if has_flops else (False,)
    for clocked in modes:
        model = CircuitModel(ordered, clocked=clocked)
        yield equivalence.replacements(model, budget, choose=clocked == has_flops)
    for clocked in modes:
        yield masking.replacements(ordered, budget, clocked=clocked)


def _fixed_storage(ordered: OrderedCircuit) -> Iterator[tuple[int, int]]:
    """The latches and large memories that only ever hold one constant."""
    circuit = ordered.circuit
    empty = set()
    for number in ordered.places:
        node, pins = circuit.nodes[number], circuit.drivers.get(number, ())
        if node.detail == "latch":
            (data, enable), initial = pins, circuit.initial.get(number)
            if enable == LOW:
                yield number, initial or LOW
            elif data <= HIGH and initial in (None, data):
                yield number, data
        elif (size := circuit.blank.get(number)) is not None:
            # Its last pins are the write ports' data, and then an enable for each bit of that.
            writes = pins[len(pins) - 2 * size :]
            if all(LOW in pair for pair in zip(writes[:size], writes[size:], strict=True)):
                empty.add(number)
        elif node.op is Op.BIT and node.operands[0] >> 1 in empty:
            yield number, LOW


class _Rebuild:
    """Copies a circuit with some nodes replaced, as if the source had never had them."""

    def __init__(self, ordered: OrderedCircuit, replaced: dict[int, int]) -> None:
        self.new = Circuit()
        self._old, self._widths, self._replaced = ordered.circuit, ordered.usage.widths, replaced
        self._arithmetic = Arithmetic(self.new)
        self._copies = {0: LOW}
        self._words: dict[int, Bits] = {}
        self._states: list[int] = []
        old, new = self._old, self.new
        new.outputs = {name: list(self._all(bits)) for name, bits in old.outputs.items()}
        for state in self._states:  # this finds more of them
            new.drivers[self._copies[state] >> 1] = self._all(old.drivers[state])
        for ours, theirs in ((new.initial, old.initial), (new.blank, old.blank)):
            ours |= {self._copies[n] >> 1: theirs[n] for n in self._states if n in theirs}
        new.tests = {self._copies[n] >> 1 for n in old.tests - replaced.keys() if n in self._copies}

    def _all(self, signals: Sequence[int]) -> Bits:
        for signal in signals:
            if signal >> 1 not in self._copies:
                self._copies[signal >> 1] = self._node(signal >> 1)
        return tuple(self._copies[signal >> 1] ^ signal & 1 for signal in signals)

    def _node(self, number: int) -> int:
        node, new = self._old.nodes[number], self.new
        if number in self._replaced:
            return self._all([self._replaced[number]])[0]
        if node.op is Op.BIT and self._old[node.operands[0]].op is Op.WORD:
            return self._word(node.operands[0] >> 1)[int(node.detail)]
        operands = self._all(node.operands)
        match node.op:
            case Op.AND:
                return new.both(*operands) if len(operands) == 2 else new.all(operands)
            case Op.XOR:
                return new.parity(operands)
            case Op.MUX:
                return new.mux(*operands)
            case Op.MARK if operands[0] <= HIGH:
                return operands[0]
            case Op.STATE:
                self._states.append(number)
        return new.add(node._replace(operands=operands))

    def _word(self, number: int) -> Bits:
        if number not in self._words:
            node, width = self._old.nodes[number], self._widths[number]
            arguments = [self._all(bits) for bits in arithmetic.live_operands(node, width)]
            self._words[number] = self._arithmetic.apply(node.detail[0], arguments, width)
        return self._words[number]
