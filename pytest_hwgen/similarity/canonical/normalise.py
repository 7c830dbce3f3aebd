"""Simplifies a circuit by rebuilding it from its outputs, until its size stops changing."""

import functools
from collections import Counter
from collections.abc import Container, Sequence

from pytest_hwgen.similarity.canonical import arithmetic, selection
from pytest_hwgen.similarity.canonical.arithmetic import Arithmetic
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Node, Op

_MOST_PASSES = 12
_SMALL_GATE = 4
_GATES_ROUND_A_FLOP = 2


def normalise(
    circuit: Circuit, opened: Container[int] = (), operators: type[Arithmetic] = Arithmetic
) -> Circuit:
    """The canonical form. Latches in `opened` become wires, low where they would have held."""
    # Multiplexers become tables last: until redundant logic is gone, fan-out counts are wrong.
    first = _Copy(
        circuit, Usage(circuit), small_gate=_SMALL_GATE, opened=opened, operators=operators
    )
    circuit = _settle(first.new)
    return _settle(_Copy(circuit, Usage(circuit), tabulate=True).new)


def _settle(circuit: Circuit) -> Circuit:
    usage = Usage(circuit)
    for _ in range(_MOST_PASSES):
        before = (len(usage.readers), usage.readers.total())
        circuit = _Copy(circuit, usage).new
        usage = Usage(circuit)
        if (len(usage.readers), usage.readers.total()) == before:
            break
    return circuit


def _stays(circuit: Circuit, flop: int, level: int, data: int) -> bool:
    """Whether a flop at `level` stays there for ever, like a state register's unused bit."""

    @functools.cache
    def surely(signal: int, value: int, gates: int) -> bool:
        node, value = circuit[signal], value ^ signal & 1
        if signal <= HIGH or signal & ~1 == flop:
            return value == (LOW if signal <= HIGH else level)
        if node.op is Op.MUX:
            return all(surely(arm, value, gates) for arm in node.operands[1:])
        if node.op is Op.AND and gates:
            return (all if value else any)(surely(s, value, gates - 1) for s in node.operands)
        return False

    return surely(data, level, _GATES_ROUND_A_FLOP)


class Usage:
    """The live nodes, which are those that some output depends on."""

    def __init__(self, circuit: Circuit) -> None:
        self.readers: Counter[int] = Counter()
        """Each live node's fan-out: the number of operands and outputs that it drives."""
        self.widths: Counter[int] = Counter()
        """For each WORD, the number of its low bits that are live."""
        pending = [signal for bits in circuit.outputs.values() for signal in bits]
        while pending:
            number = pending.pop() >> 1
            self.readers[number] += 1
            node = circuit.nodes[number]
            if self.readers[number] > 1:
                continue
            if node.op is not Op.WORD or node.detail[0] not in arithmetic.MODULAR:
                pending += circuit.drivers.get(number, node.operands)
            if node.op is Op.BIT and (word := circuit[node.operands[0]]).op is Op.WORD:
                known = self.widths[node.operands[0] >> 1]
                self.widths[node.operands[0] >> 1] = max(known, node.detail + 1)
                if word.detail[0] in arithmetic.MODULAR:
                    for bits in arithmetic.operands(word):
                        pending += bits[known : node.detail + 1]
        del self.readers[0]


class _Copy:
    """One pass of simplification, which rebuilds `old` as `new`."""

    def __init__(
        self,
        old: Circuit,
        usage: Usage,
        *,
        tabulate: bool = False,
        small_gate: int = 0,
        opened: Container[int] = (),
        operators: type[Arithmetic] = Arithmetic,
    ) -> None:
        self.new = Circuit()
        self._old, self._usage, self._tabulate = old, usage, tabulate
        self._small_gate, self._opened = small_gate, opened
        self._arithmetic = operators(self.new)
        self._copies = {0: LOW}
        self._words: dict[int, arithmetic.Bits] = {}
        self._states: dict[object, int] = {}
        self._unwired: list[tuple[int, int]] = []
        self._open: set[int] = set()
        self._machine_sizes = Counter(old.machines[n] for n in old.machines if n in usage.readers)
        for name, bits in old.outputs.items():
            self.new.outputs[name] = self._all(bits)
        while self._unwired:
            number, state = self._unwired.pop()
            self.new.drivers[state >> 1] = tuple(self._all(old.drivers[number]))

    def _all(self, signals: Sequence[int]) -> list[int]:
        return [self._signal(signal) for signal in signals]

    def _signal(self, signal: int) -> int:
        number = signal >> 1
        if number not in self._copies:
            copy = self._node(number)
            self._copies.setdefault(number, copy)
        return self._copies[number] ^ signal & 1

    def _private(self, signal: int) -> bool:
        return self._usage.readers[signal >> 1] == 1

    def _node(self, number: int) -> int:
        node = self._old.nodes[number]
        match node.op:
            case Op.STATE:
                return self._state(number)
            case Op.AND if self._tabulate and (
                listed := selection.minterms(self._old, node.operands)
            ):
                return self._table(*listed)
            case Op.AND:
                return self.new.all(self._all(self._spread(node)))
            case Op.XOR:
                return self.new.parity(self._all(self._spread(node)))
            case Op.MUX if self._tabulate:
                return self._table(*selection.gather(self._old, 2 * number, self._private))
            case Op.MUX:
                return self.new.mux(*self._all(node.operands))
            case Op.TABLE:
                return self._table(list(node.controls), node.arms)
            case Op.LIST:  # LOW stands for the address bits that were dropped as unused
                return self._table(list(node.controls), node.arms, (LOW, *node.operands))
            case Op.BIT if self._old[node.operands[0]].op is Op.WORD:
                return self._word(node.operands[0] >> 1)[int(node.detail)]
            case Op.MARK if (signal := self._signal(node.operands[0])) <= HIGH:
                return signal
        return self.new.add(node._replace(operands=tuple(self._all(node.operands))))

    def _spread(self, gate: Node) -> list[int]:
        """The operands of a flattened tree of like gates, so `(a & b) & c` is `a & (b & c)`.

        A gate with other readers is not flattened, or every prefix network would look alike.
        The first pass exempts small gates at a tree's leaves, which are often shared by chance.
        """

        def alike(signal: int) -> bool:
            return self._old[signal].op is gate.op and not signal & 1

        operands, pending = [], list(gate.operands)
        while pending:
            signal = pending.pop()
            inner = self._old[signal].operands
            if alike(signal) and (
                self._private(signal)
                or (len(inner) <= self._small_gate and not any(map(alike, inner)))
            ):
                pending += inner
            else:
                operands.append(signal)
        return operands

    def _table(self, controls: list[int], arms: selection.Arms, address: Sequence[int] = ()) -> int:
        copied = [(self._signal(data), when) for data, when in arms]
        return selection.choose(
            self.new, self._all(controls), copied, {s & ~1 for s in self._all(address)}
        )

    def _word(self, number: int) -> arithmetic.Bits:
        if number not in self._words:
            node, width = self._old.nodes[number], self._usage.widths[number]
            arguments = [tuple(self._all(bits)) for bits in arithmetic.live_operands(node, width)]
            self._words[number] = self._arithmetic.apply(node.detail[0], arguments, width)
        return self._words[number]

    def _state(self, number: int) -> int:
        node, drivers = self._old.nodes[number], self._old.drivers[number]
        initial = self._old.initial.get(number)
        if node.detail == "flop":
            data, _, load, value = drivers
            for level in (LOW, HIGH):
                starts = initial in (None, level) and (load == LOW or value == level)
                if starts and _stays(self._old, 2 * number, level, data):
                    return level
        elif number in self._opened:
            self._copies[number] = LOW
            self._copies[number] = self._signal(drivers[0])
            return self._copies[number]
        elif node.detail == "latch" and drivers[1] == HIGH and number not in self._open:
            self._open.add(number)  # always transparent, as after a `case` that lists every value
            return self._signal(drivers[0])
        twin = (node.detail, drivers, initial)
        if twin not in self._states:
            self._states[twin] = state = self.new.add(node)
            self._unwired.append((number, state))
            if initial is not None:
                self.new.initial[state >> 1] = initial
        if self._machine_sizes[machine := self._old.machines.get(number, 0)] > 1:
            self.new.machines[self._states[twin] >> 1] = machine
        return self._states[twin]
