"""The area that each gate counts for in a block diagram. Resets, enables and masks are free."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pytest_hwgen.similarity.canonical import truth
from pytest_hwgen.similarity.canonical.circuit import Circuit, Node, Op, nodes_of
from pytest_hwgen.similarity.diagram.blocks import Block
from pytest_hwgen.similarity.graph import Kind

_BROADCAST = 4
"""A signal with at least this fan-out that gates another is taken for a reset, clear or mask."""
_STATE_BITS = 3
"""The address bits assumed for a counter or a state, whose declared width may have spare bits."""


class Area(NamedTuple):
    gates: int = 0
    xors: int = 0
    selections: int = 0
    tables: int = 0


class Gates:
    def __init__(self, circuit: Circuit, live: Sequence[int], blocks: Sequence[Block]) -> None:
        self._circuit = circuit
        self.readers = _readers(circuit, live, blocks)
        self._owners = _owners(circuit, live, self.readers)

    def weigh(self, number: int, tests: set[int], counts: set[int]) -> tuple[frozenset[int], Area]:
        """The operands that count as the gate's inputs, and its own area.

        `tests` holds the operands that depend only on counters and state machines. `counts` holds
        those of them that depend on a single counter.
        """
        node, owner = self._circuit.nodes[number], self._owners.get(number)
        operands = nodes_of(node.operands)
        others = operands - tests
        if node.op is Op.LIST:
            size = len(others) + _STATE_BITS * bool(tests)
            return operands, Area(size, tables=size)
        if node.op is Op.XOR:
            size = len(others) + len(counts) + bool(tests - counts) - 1
            size -= len(tests) == len(counts) == 1  # `count == last` is as free as `count >= last`
            return operands, Area(size, xors=size)
        if node.op is Op.TABLE and others and (data := selected(node) - (tests - counts)):
            # Holding a register's value or bypassing an adder is an enable, not a multiplexer.
            kept = data & {owner, *(n for datum in data for n in self._addends(datum))}
            size = max(0, len(data - kept) - 1)
            return operands - kept, Area(size, selections=size)
        private = sum(self.readers[operand] < _BROADCAST for operand in others)
        masks = node.op is Op.AND and (private == 1 or (private and owner))
        return operands, Area(max(0, (private if masks else len(others)) - 1))

    def _addends(self, number: int) -> frozenset[int]:
        node = self._circuit.nodes[number]
        word = self._circuit[node.operands[0]] if node.op is Op.BIT else node
        adds = word.op is Op.WORD and word.detail[0] in ("add", "sub")
        return nodes_of(word.operands if adds else ())


def selected(table: Node) -> set[int]:
    """A table's data inputs. In a table of constants, these are the inputs it is unate in."""
    if data := set(nodes_of(signal for signal, _ in table.arms)):
        return data
    for index, signal in enumerate(table.controls):
        low, high = truth.cofactors(table.detail[0], index, len(table.controls))
        if not (low & ~high and high & ~low):
            data.add(signal >> 1)
    return data if 1 < len(data) < len(table.controls) else set()


def _readers(circuit: Circuit, live: Sequence[int], blocks: Sequence[Block]) -> Counter[int]:
    """Each node's fan-out. All outputs count as one reader, and so do all clock pins."""
    gates = (node for number in live if (node := circuit.nodes[number]).op >= Op.AND)
    readers = Counter(number for gate in gates for number in nodes_of(gate.operands))
    readers.update(n for block in blocks if block.kind is not Kind.OUTPUT for n in block.pins)
    readers.update({n for block in blocks if block.kind is Kind.OUTPUT for n in block.pins})
    readers.update({n for block in blocks for n in block.clocks})
    return readers


def _owners(circuit: Circuit, live: Sequence[int], readers: Counter[int]) -> dict[int, int]:
    """Maps each gate that could only be one flop's enable or clear logic to that flop."""
    owners = {}
    for flop in (number for number in live if circuit.is_flop(number)):
        pending = [circuit.drivers[flop][0] >> 1]
        while pending:
            number = pending.pop()
            if circuit.nodes[number].op in (Op.AND, Op.TABLE, Op.LIST) and readers[number] == 1:
                owners[number] = flop
                pending += nodes_of(circuit.nodes[number].operands)
    return owners
