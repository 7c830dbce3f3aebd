"""Tells padding from the small redundancies that ordinary designs have.

Bit 0 of `n == 9 ? 0 : n + 1` needs no multiplexer, and a one-hot machine may have a flop that it
could do without. Removing those would break up the counters and machines that the diagram shows.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from pytest_hwgen.similarity.canonical.circuit import HIGH, Op, nodes_of
from pytest_hwgen.similarity.padding.order import OrderedCircuit

_WEIGHTS = {Op.INPUT: 0, Op.BIT: 0, Op.STATE: 4, Op.WORD: 16}
"""In gates."""
_WORD = 6
"""So many gates on one control are worth removing, even if no other logic goes with them."""
_SEQUENTIAL = 16
"""The least weight that a fact about reachable states must remove."""


def whole_operators(ordered: OrderedCircuit, replaced: Collection[int]) -> set[int]:
    """Leaves out the bits of operators that would remain, such as a carry that is never set."""
    bits = {n for n in ordered.places if ordered.circuit.nodes[n].op is Op.BIT}
    needed = {ordered.whole(bit) for bit in bits.difference(replaced)}
    return {number for number in replaced if ordered.whole(number) not in needed}


def worthwhile(
    ordered: OrderedCircuit, replaced: Mapping[int, int], *, clocked: bool
) -> dict[int, int]:
    """The replacements that, with their neighbours, remove a large enough piece of logic."""
    replaced = {number: replaced[number] for number in whole_operators(ordered, replaced)}
    if not replaced:
        return {}
    nodes, live = ordered.circuit.nodes, ordered.live(replaced)
    dead = ordered.places.keys() - live

    def enough(chunk: set[int]) -> bool:
        if clocked:
            return sum(_WEIGHTS.get(nodes[number].op, 1) for number in chunk) >= _SEQUENTIAL
        signals = [replaced[number] for number in chunk & replaced.keys()]
        frees = not dead.isdisjoint(map(ordered.whole, chunk))
        return frees or len(signals) >= _WORD or any(signal <= HIGH for signal in signals)

    links = {}
    for number in dead | replaced.keys():
        drivers = nodes_of(ordered.circuit.drivers.get(number, ()))
        links[number] = [number, *dead.intersection([*ordered.reads[number], *drivers])]
    found = set().union(*filter(enough, _chunks(links)))
    if not found:  # the bits of a word may have nothing in common but a control that stays
        for number in replaced:
            if reads := ordered.reads[number]:
                control = max(reads, key=lambda n: (ordered.usage.readers[n], ordered.places[n]))
                links[number].append(-control)
        found = set().union(*filter(enough, _chunks(links)))
    return {number: signal for number, signal in replaced.items() if number in found}


def _chunks(links: Mapping[int, list[int]]) -> Iterator[set[int]]:
    """Groups the nodes that have a link in common."""
    members, left = defaultdict(list), dict(links)
    for number, own in links.items():
        for link in own:
            members[link].append(number)
    for first in links:
        if first in left:
            pending = [first]
            for number in pending:
                pending += (n for link in left.pop(number, ()) for n in members.pop(link, ()))
            yield set(pending)
