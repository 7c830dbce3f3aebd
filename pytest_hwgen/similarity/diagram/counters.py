"""Finds the registers that are counters."""

import functools
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.circuit import Circuit, Node, Op, nodes_of


class Counting(NamedTuple):
    flops: set[int]
    incrementers: set[int]


def step_and_value(incrementer: Node) -> list[arithmetic.Bits]:
    return sorted(arithmetic.operands(incrementer), key=lambda bits: len(nodes_of(bits)))


def find(circuit: Circuit, incrementers: Mapping[int, Collection[int]]) -> list[Counting]:
    """Each set of flops that feeds itself through `incrementers`, a map to their outputs."""
    stepped: dict[int, frozenset[int]] = {}  # each output bit's corresponding input bit
    for number, results in incrementers.items():
        _, value = step_and_value(circuit.nodes[number])
        stepped |= {n: nodes_of(value[circuit.nodes[n].detail :][:1]) for n in results}

    @functools.cache
    def behind(number: int) -> frozenset[int]:
        """The flops that lead here through gates and incrementers, as in `n + up - down`."""
        node = circuit.nodes[number]
        if circuit.is_flop(number):
            return frozenset([number])
        operands = nodes_of(node.operands) if node.op >= Op.AND else stepped.get(number, ())
        return frozenset().union(*map(behind, operands))

    @functools.cache
    def before(flop: int) -> set[int]:
        return circuit.cone([circuit.drivers[flop][0] >> 1])

    counters: list[Counting] = []
    for number, results in sorted(incrementers.items()):
        flops, steps = set[int](), {number}
        for result in results:
            if own := {flop for flop in behind(result) if result in before(flop)}:
                flops |= own
                earlier = (n for n in circuit.cone(stepped[result]) if n in stepped)
                steps |= {circuit.nodes[n].operands[0] >> 1 for n in earlier if behind(n) & own}
        if len(flops) > 1:
            for other in [counter for counter in counters if counter.flops & flops]:
                counters.remove(other)
                flops |= other.flops
                steps |= other.incrementers
            counters.append(Counting(flops, steps))
    return counters
