"""Finds the state registers of state machines.

This runs before the logic is simplified, since what is left then depends on the state encoding.
"""

from collections import defaultdict

from pytest_hwgen.similarity.canonical.circuit import Circuit, Op, nodes_of
from pytest_hwgen.similarity.canonical.normalise import Usage


def mark(circuit: Circuit) -> None:
    """Fills `circuit.machines`."""
    by_register = defaultdict(set)
    for test in circuit.tests & Usage(circuit).readers.keys():
        node = circuit.nodes[test]
        if node.op is Op.AND and all(map(circuit.is_flop, flops := nodes_of(node.operands))):
            by_register[flops].add(test)
    found = [flops for flops, own in by_register.items() if _is_machine(circuit, flops, own)]
    for flops in found:
        if all(flops == other or flops.isdisjoint(other) for other in found):
            circuit.machines |= dict.fromkeys(flops, min(flops))


def _is_machine(circuit: Circuit, flops: frozenset[int], tests: set[int]) -> bool:
    """Whether a register is compared with several codes, and its next value depends on that."""
    ones = [sum(~signal & 1 for signal in circuit.nodes[test].operands) for test in tests]
    # A one-hot machine counts as separate flops, whether it is compared whole or bit by bit.
    one_hot = len(flops) > 2 and set(ones) == {1}
    only_empty_and_full = set(ones) <= {0, len(flops)}
    if len(tests) < 2 or one_hot or only_empty_and_full:
        return False
    before = circuit.cone(circuit.drivers[flop][0] >> 1 for flop in flops)
    # A `case` that omits unused codes infers latches, so look through them.
    latches = [number for number in before if circuit.nodes[number].detail == "latch"]
    before |= circuit.cone(circuit.drivers[latch][0] >> 1 for latch in latches)
    nodes = [circuit.nodes[number] for number in before]
    added = (nodes_of(circuit[node.operands[0]].operands) for node in nodes if node.op is Op.BIT)
    toggled = (nodes_of(node.operands) for node in nodes if node.op is Op.XOR)
    counts = any(n & flops for n in added) or any(n & flops and n - flops for n in toggled)
    return bool(tests & before) and not counts
