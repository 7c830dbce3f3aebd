"""The size and shape of the logic that leads from blocks to each node."""

import functools
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_hwgen.similarity.canonical import truth
from pytest_hwgen.similarity.canonical.circuit import HIGH, Circuit, Node, Op
from pytest_hwgen.similarity.diagram.blocks import Block, is_flop, nodes_of
from pytest_hwgen.similarity.graph import UNIT, Kind

_BROADCAST = 4
"""A signal with so many readers, where it gates a register's input, is a reset or a clear."""


class Area(NamedTuple):
    gates: int = 0
    xors: int = 0
    selections: int = 0
    tables: int = 0


class Cone(NamedTuple):
    """The sets are bit masks. Each result of a block has a bit, but a counter has only one."""

    sources: int = 0
    origins: int = 0
    operators: int = 0
    serial: int = 0
    depth: int = 0
    area: Area = Area()
    """The share of one reader."""


def union(masks: Iterable[int]) -> int:
    return functools.reduce(operator.or_, masks, 0)


def measure(circuit: Circuit, live: Sequence[int], blocks: Sequence[Block]) -> dict[int, Cone]:
    """`live` holds the nodes that matter, in order."""
    readers = _readers(circuit, live, blocks)
    owners = _owners(circuit, live, readers)
    block_of = {number: block for block in blocks for number in block.results}
    bit_of: dict[object, int] = {}
    cones: dict[int, Cone] = {}

    def bit(thing: object) -> int:
        return bit_of.setdefault(thing, 1 << len(bit_of))

    counters = {bit(block) for block in blocks if block.kind is Kind.COUNTER}

    def of_gate(number: int) -> Cone:
        operands, own = _gate(circuit, circuit.nodes[number], owners.get(number), readers)
        cone = _joined([cones[operand] for operand in operands])
        tests_a_count = cone.sources in counters and not (own.tables or own.xors or cone.area.gates)
        if tests_a_count:
            return Cone(cone.sources, cone.origins)
        whole = (UNIT * part + before for part, before in zip(own, cone.area, strict=True))
        share = Area(*(part // max(1, readers[number]) for part in whole))
        return cone._replace(depth=cone.depth + (own.gates > 0), area=share)

    @functools.cache
    def of_operator(block: Block) -> Cone:
        cone = _joined([cones[pin] for pin in block.pins])
        return Cone(0, cone.origins, cone.operators | bit(block), cone.serial + 1)

    for number in live:
        node, block = circuit.nodes[number], block_of.get(number)
        if node.op >= Op.AND:
            cones[number] = of_gate(number)
        elif block and node.op is Op.BIT and circuit[node.operands[0]].op is Op.WORD:
            cones[number] = of_operator(block)._replace(sources=bit(number))
        elif block:
            mask = bit(block if block.kind is Kind.COUNTER else number)
            cones[number] = Cone(mask, mask)
    return cones


def _readers(circuit: Circuit, live: Sequence[int], blocks: Sequence[Block]) -> Counter[int]:
    """All outputs together are one reader, and so are all clock pins."""
    gates = (node for number in live if (node := circuit.nodes[number]).op >= Op.AND)
    readers = Counter(number for gate in gates for number in nodes_of(gate.operands))
    readers.update(n for block in blocks if block.kind is not Kind.OUTPUT for n in block.pins)
    readers.update({n for block in blocks if block.kind is Kind.OUTPUT for n in block.pins})
    readers.update({n for block in blocks for n in block.clocks})
    return readers


def _joined(cones: Sequence[Cone]) -> Cone:
    sources, origins, operators, serial, depth, areas = zip(Cone(), *cones, strict=True)
    area = Area(*map(sum, zip(*areas, strict=True)))
    return Cone(union(sources), union(origins), union(operators), max(serial), max(depth), area)


def _owners(circuit: Circuit, live: Sequence[int], readers: Counter[int]) -> dict[int, int]:
    """For the gates that can hold or clear one flop and do nothing else, that flop."""
    owners = {}
    for flop in (number for number in live if is_flop(circuit, number)):
        pending = [circuit.drivers[flop][0] >> 1]
        while pending:
            number = pending.pop()
            if circuit.nodes[number].op in (Op.AND, Op.TABLE) and readers[number] == 1:
                owners[number] = flop
                pending += nodes_of(circuit.nodes[number].operands)
    return owners


def _gate(
    circuit: Circuit, node: Node, owner: int | None, readers: Counter[int]
) -> tuple[frozenset[int], Area]:
    """The operands that count, and the gate's own area."""
    operands = nodes_of(node.operands)
    size = len(operands) - 1
    if node.op is Op.XOR:
        return operands, Area(size, xors=size)
    if node.op is not Op.TABLE:
        private = sum(readers[operand] < _BROADCAST for operand in operands)
        return operands, Area(private - 1 if owner and private else size)
    if not (data := selected(node)):
        return operands, Area(size, tables=size)
    # To keep a register's value, or to pass by an adder, is an enable and no choice of paths.
    kept = data & {owner, *(n for datum in data for n in _addends(circuit, datum))}
    size = max(0, len(data - kept) - 1)
    return operands - kept, Area(size, selections=size)


def selected(table: Node) -> set[int]:
    """What a table selects from. A table of constants selects the signals that it only follows."""
    if data := {signal >> 1 for signal, _ in table.arms if signal > HIGH}:
        return data
    for index, signal in enumerate(table.controls):
        low, high = truth.cofactors(table.detail[0], index, len(table.controls))
        if not (low & ~high and high & ~low):
            data.add(signal >> 1)
    return data if 1 < len(data) < len(table.controls) else set()


def _addends(circuit: Circuit, number: int) -> frozenset[int]:
    node = circuit.nodes[number]
    word = circuit[node.operands[0]] if node.op is Op.BIT else node
    adds = word.op is Op.WORD and word.detail[0] in ("add", "sub")
    return nodes_of(word.operands if adds else ())
