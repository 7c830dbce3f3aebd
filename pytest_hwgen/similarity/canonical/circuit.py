"""A bit-level circuit that drops redundant gates as it is built.

A signal is twice its node's number, plus one if it is inverted. A node's operands come before it.
"""

import functools
import itertools
import operator
import random
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from pytest_hwgen.similarity.canonical import truth
from pytest_hwgen.similarity.graph import NoGraph

LOW, HIGH = 0, 1
MOST_NODES = 400_000

_PATTERNS = 256
_ALL_PATTERNS = (1 << _PATTERNS) - 1
_WINDOW_INPUTS = 12
_WINDOW_GATES = 32
_SKIP_TERMS, _SKIP_GATES, _SKIPPED_NODES = 3, 128, 2_000
"""A carry skip's fewest terms and most gates, and the most nodes that it can bypass."""
MOST_ADDRESS_BITS = 6
"""A table with a wider address is built as a multiplexer tree, since listing its rows is slow."""


class Op(IntEnum):
    ZERO = 0
    INPUT = 1  # detail: port, index, width
    STATE = 2  # detail: "flop", "latch", "loop", or a cell's type. Its inputs are in `drivers`.
    WORD = 3  # detail: the operator, and the length of each operand
    BIT = 4  # detail: which bit of a WORD, or of a STATE that is a whole cell
    MARK = 5  # detail: the name of the module that the signal leaves
    AND = 6
    XOR = 7
    MUX = 8  # operands: select, value if high, value if low
    TABLE = 9  # operands: controls, then data. detail: when each data input is chosen
    LIST = 10  # a lookup table: a TABLE whose source lists its rows, rather than giving a formula


class Node(NamedTuple):
    op: Op
    operands: tuple[int, ...] = ()
    detail: Any = None

    @property
    def controls(self) -> tuple[int, ...]:
        return self.operands[: -len(self.detail)]

    @property
    def arms(self) -> list[tuple[int, int]]:
        return list(zip(self.operands[-len(self.detail) :], self.detail, strict=True))

    def evaluate(self, value: Callable[[int], int], true: int) -> int:
        """Simulates a gate on many patterns, one per bit. `true` has all of those bits set."""
        if self.op is Op.AND:
            return functools.reduce(operator.and_, map(value, self.operands))
        if self.op is Op.XOR:
            return functools.reduce(operator.xor, map(value, self.operands))
        if self.op is Op.MUX:
            select, high, low = map(value, self.operands)
            return select & high | ~select & low
        controls = [value(control) for control in self.controls]
        return sum(value(data) & truth.compose(when, controls, true) for data, when in self.arms)


def nodes_of(signals: Iterable[int]) -> frozenset[int]:
    return frozenset(signal >> 1 for signal in signals if signal > HIGH)


def skip_logic(nodes: Sequence[Node], operands: Sequence[int], ripple: int) -> set[int]:
    """Finds a carry skip, which never changes a value, yet is an architecture and no padding.

    Gives the gates by which a gate with these operands bypasses the node `ripple`, if it does so.
    Beside `ripple`, such a gate reads only a carry in and a product of propagate signals. Each of
    those is the XOR or the OR of two bits of its own, and `ripple` depends on them all.
    """
    gates, terms = set[int](), set[int]()
    pending = [signal for signal in operands if signal >> 1 != ripple]
    if len(pending) == len(operands):
        return set()
    # The product is inverted where it is ORed with the ripple carry.
    pending = [pending[0] & ~1] if len(pending) == 1 else pending
    while pending:
        if len(gates) + len(terms) > _SKIP_GATES:
            return set()
        signal = pending.pop()
        if nodes[signal >> 1].op is Op.AND and not signal & 1:
            if signal >> 1 not in gates:
                gates.add(signal >> 1)
                pending += nodes[signal >> 1].operands
        elif signal > 1:
            terms.add(signal >> 1)
    pairs = {n for n in terms if nodes[n].op in (Op.AND, Op.XOR) and len(nodes[n].operands) == 2}
    bits = [*(terms - pairs), *(bit for n in pairs for bit in nodes_of(nodes[n].operands))]
    if len(terms) < _SKIP_TERMS or len(terms - pairs) > 1 or len(set(bits)) < len(bits):
        return set()
    seen, missing, layer = {ripple}, set(bits), {ripple}
    while missing and layer and len(seen) < _SKIPPED_NODES:
        layer = set(nodes_of(signal for n in layer for signal in nodes[n].operands)) - seen
        seen |= layer
        missing -= layer
    return set() if missing else gates | pairs


class Circuit:
    def __init__(self) -> None:
        self.nodes = [Node(Op.ZERO)]
        self.levels = [0]
        self.outputs: dict[str, list[int]] = {}
        self.drivers: dict[int, tuple[int, ...]] = {}
        """Inputs of each STATE node: (data, clock, load, loaded value) or (data, enable)."""
        self.initial: dict[int, int] = {}
        self.machines: dict[int, int] = {}
        """For each flop in a state register, a number that identifies its state machine."""
        self.tests: set[int] = set()
        """The nodes that compare or reduce a whole vector in the source."""
        self.blank: dict[int, int] = {}
        """For each large memory that starts with no bit set, the width of all its write ports."""
        self._known: dict[Node, int] = {}
        # Random simulation only saves time: a gate with a new response can't be redundant.
        self._random = random.Random(0)
        self._responses = [0]
        self._seen = {0}

    def __getitem__(self, signal: int) -> Node:
        return self.nodes[signal >> 1]

    def is_flop(self, number: int) -> bool:
        return bool(self.nodes[number].detail == "flop")

    def add(self, node: Node) -> int:
        if node in self._known:
            return self._known[node]
        if len(self.nodes) > MOST_NODES:
            raise NoGraph(f"The design has more than {MOST_NODES:,} gates.")
        signal = 2 * len(self.nodes)
        if node.op >= Op.AND:
            response = node.evaluate(self._response, _ALL_PATTERNS)
        else:
            response = self._random.getrandbits(_PATTERNS)
        either = min(response, response ^ _ALL_PATTERNS)
        simpler = self._redundant(node, response) if either in self._seen else None
        if simpler is None:
            self.nodes.append(node)
            self.levels.append(1 + max((self.levels[s >> 1] for s in node.operands), default=-1))
            self._responses.append(response)
            self._seen.add(either)
        else:
            signal = simpler
        # Equal multiplexers are not merged: a shared one would split the tree of a `case`.
        if node.op not in (Op.STATE, Op.MUX):
            self._known[node] = signal
        return signal

    def all(self, signals: Iterable[int]) -> int:
        operands = set(signals) - {HIGH}
        if LOW in operands or any(signal ^ 1 in operands for signal in operands):
            return LOW
        if len(operands) < 2:
            return operands.pop() if operands else HIGH
        return self.add(Node(Op.AND, tuple(sorted(operands))))

    def both(self, a: int, b: int) -> int:
        """`a & b`. Recognises a multiplexer or an XOR that is written as `s & x | ~s & y`."""
        first, second = self[a], self[b]
        if a & b & 1 and all(n.op is Op.AND and len(n.operands) == 2 for n in (first, second)):
            if {signal ^ 1 for signal in first.operands} == set(second.operands):
                return self.parity(first.operands)
            for select in first.operands:
                if select ^ 1 in second.operands:
                    high, low = sum(first.operands) - select, sum(second.operands) - (select ^ 1)
                    return self.mux(select, high, low) ^ 1
        return self.all([a, b])

    def any(self, signals: Iterable[int]) -> int:
        return self.all(signal ^ 1 for signal in signals) ^ 1

    def parity(self, signals: Iterable[int]) -> int:
        operands: set[int] = set()
        inverted = 0
        for signal in signals:
            inverted ^= signal & 1
            operands ^= {signal & ~1}
        operands.discard(LOW)
        if len(operands) < 2:
            return (operands.pop() if operands else LOW) ^ inverted
        return self.add(Node(Op.XOR, tuple(sorted(operands)))) ^ inverted

    def mux(self, select: int, high: int, low: int) -> int:
        if select & 1:
            select, high, low = select ^ 1, low, high
        if select == LOW or high == low:
            return low
        if (high, low) in ((HIGH, LOW), (LOW, HIGH)):
            return select ^ low
        return self.add(Node(Op.MUX, (select, high, low)))

    def equals(self, bits: Sequence[int], value: int) -> int:
        return self.all(bit ^ (~value >> place & 1) for place, bit in enumerate(bits))

    def pick(self, index: Sequence[int], option: Callable[[int], int]) -> int:
        """`option(i)`, where i is the value of `index`. Constant options make a lookup table."""
        if sum(bit > HIGH for bit in index) <= MOST_ADDRESS_BITS:
            levels = itertools.product(*((0, 1) if bit > HIGH else (bit,) for bit in index))
            values = [sum(level << place for place, level in enumerate(row)) for row in levels]
            if all(option(value) <= HIGH for value in values) and LOW in map(option, values):
                rows = (self.equals(index, value) for value in values if option(value))
                return functools.reduce(lambda rest, row: self.mux(row, HIGH, rest), rows, LOW)
        return self._tree(index, option, 0)

    def _tree(self, index: Sequence[int], option: Callable[[int], int], start: int) -> int:
        if not index:
            return option(start)
        *rest, top = index
        if top <= HIGH:
            return self._tree(rest, option, start + (top << len(rest)))
        low = self._tree(rest, option, start)
        return self.mux(top, self._tree(rest, option, start + (1 << len(rest))), low)

    def cone(self, ends: Iterable[int]) -> set[int]:
        """The combinational fan-in cone of `ends`: its gates, and the nodes that they read."""
        seen, pending = set(), set(ends)
        while pending:
            seen.add(number := pending.pop())
            if self.nodes[number].op >= Op.AND:
                pending |= nodes_of(self.nodes[number].operands) - seen
        return seen - {0}

    def truth_tables(self, inputs: Collection[int]) -> Callable[[int], int]:
        """A function that gives a signal's truth table over the nodes in `inputs`."""
        true = truth.ones(len(inputs))
        tables = {0: 0} | {n: truth.variable(i, len(inputs)) for i, n in enumerate(inputs)}

        def value(signal: int) -> int:
            if signal >> 1 not in tables:
                tables[signal >> 1] = self[signal].evaluate(value, true)
            return tables[signal >> 1] ^ (true if signal & 1 else 0)

        return value

    def _response(self, signal: int) -> int:
        return self._responses[signal >> 1] ^ (_ALL_PATTERNS if signal & 1 else 0)

    def _redundant(self, node: Node, response: int) -> int | None:
        """A constant or a fan-in signal that a truth table proves equal to the gate, if any."""
        edge, inside = self._window(node)
        near = [signal for n in (0, *edge, *inside) for signal in (2 * n, 2 * n + 1)]
        candidates = [signal for signal in near if self._response(signal) == response]
        if not candidates or len(edge) > _WINDOW_INPUTS:
            return None
        value = self.truth_tables(edge)
        output = node.evaluate(value, value(HIGH))
        equal = sorted((self.levels[s >> 1], s) for s in candidates if value(s) == output)
        # A tie could be broken only by node number, which depends on the source's order.
        if not equal or (len(equal) > 1 and equal[0][0] == equal[1][0]):
            return None
        return None if skip_logic(self.nodes, node.operands, equal[0][1] >> 1) else equal[0][1]

    def _window(self, node: Node) -> tuple[set[int], set[int]]:
        """A small part of a gate's fan-in cone: the nodes at its edge, and the gates inside."""
        edge = set(nodes_of(node.operands))
        inside: set[int] = set()
        while len(inside) < _WINDOW_GATES:
            # Grow by a whole level at a time, so that the result doesn't depend on node numbers.
            gates = [number for number in edge if self.nodes[number].op >= Op.AND]
            level = max((self.levels[number] for number in gates), default=0)
            opened = {number for number in gates if self.levels[number] == level}
            wider = (
                edge.union(s >> 1 for n in opened for s in self.nodes[n].operands) - opened - {0}
            )
            if not opened or len(wider) > _WINDOW_INPUTS:
                break
            edge = wider
            inside |= opened
        return edge, inside
