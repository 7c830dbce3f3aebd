"""Measures each node's fan-in cone: the logic between it and the blocks that drive it."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_hwgen.similarity.canonical.circuit import Circuit, Op, nodes_of
from pytest_hwgen.similarity.diagram.blocks import SEQUENCERS, Block
from pytest_hwgen.similarity.diagram.counters import step_and_value
from pytest_hwgen.similarity.diagram.gates import Area, Gates
from pytest_hwgen.similarity.graph import UNIT, Kind


class Cone(NamedTuple):
    """As in `Figures`. Sets are bit masks: a bit per block output, or per counter or machine."""

    sources: int = 0
    origins: int = 0
    operators: int = 0
    serial: int = 0
    depth: int = 0
    area: Area = Area()
    """The cone's area, divided by the node's fan-out."""


def union(masks: Iterable[int]) -> int:
    return functools.reduce(operator.or_, masks, 0)


def measure(circuit: Circuit, live: Sequence[int], blocks: Sequence[Block]) -> dict[int, Cone]:
    """The cone of each node in `live`, which lists the live nodes in order."""
    gates = Gates(circuit, live, blocks)
    block_of = {number: block for block in blocks for number in block.results}
    bit_of: dict[object, int] = {}
    cones: dict[int, Cone] = {}

    def bit(thing: object) -> int:
        return bit_of.setdefault(thing, 1 << len(bit_of))

    def joined(numbers: Iterable[int]) -> Cone:
        parts = zip(Cone(), *(cones[number] for number in numbers), strict=True)
        sources, origins, operators, serial, depth, areas = parts
        area = Area(*map(sum, zip(*areas, strict=True)))
        return Cone(union(sources), union(origins), union(operators), max(serial), max(depth), area)

    counters = {bit(block) for block in blocks if block.kind is Kind.COUNTER}
    states = union(bit(block) for block in blocks if block.kind in SEQUENCERS)

    def of_gate(number: int) -> Cone:
        bare = (n for n in nodes_of(circuit.nodes[number].operands) if not cones[n].area.gates)
        tests = {n for n in bare if 0 < cones[n].sources == cones[n].sources & states}
        operands, own = gates.weigh(
            number, tests, {n for n in tests if cones[n].sources in counters}
        )
        cone = joined(operands)
        whole = (UNIT * part + before for part, before in zip(own, cone.area, strict=True))
        share = Area(*(part // max(1, gates.readers[number]) for part in whole))
        return cone._replace(depth=cone.depth + (own.gates > 0), area=share)

    @functools.cache
    def of_operator(block: Block) -> Cone:
        cone = joined(block.pins)
        return Cone(0, cone.origins, cone.operators | bit(block), cone.serial + 1)

    def through(block: Block, result: int) -> Cone:
        if len(block.results) == 1:
            return joined(block.pins)
        node = circuit.nodes[result]
        step, value = step_and_value(circuit[node.operands[0]])
        own = nodes_of(value[node.detail : node.detail + 1] or value[-1:])
        return joined(own | nodes_of(step) & block.pins)._replace(area=joined(own).area)

    for number in live:
        node, block = circuit.nodes[number], block_of.get(number)
        if node.op >= Op.AND:
            cones[number] = of_gate(number)
        elif block and block.absorbed:
            cones[number] = through(block, number)
        elif block and node.op is Op.BIT and circuit[node.operands[0]].op is Op.WORD:
            cones[number] = of_operator(block)._replace(sources=bit(number))
        elif block:
            mask = bit(block if block.kind in SEQUENCERS else number)
            cones[number] = Cone(mask, mask)
    return cones
