"""Finds the clock and the reset of an existing design, from its netlist."""

import re

from pytest_hwgen.benches.wiring import Reset, ResetKind, Wiring
from pytest_hwgen.netlist.aig import Aig, Refused
from pytest_hwgen.synthesis.clocks import find_roots

_NAMED = re.compile("rst|reset", re.IGNORECASE)


def wiring_of(circuit: Aig) -> Wiring:
    """Raises `Refused` for clocks that no shared bench can drive."""
    names = {node: name for name, nodes in circuit.inputs.items() for node in nodes}
    roots = find_roots(circuit)
    clocks = sorted({names[node] for node in roots})
    if not circuit.storage:
        return Wiring()
    if not clocks:
        raise Refused("it has storage, but no input is its clock")
    if len(clocks) > 1 or len(circuit.inputs[clocks[0]]) > 1:
        raise Refused(f"it has several clocks ({', '.join(clocks)})")
    ranked = [
        found
        for name, nodes in sorted(circuit.inputs.items())
        for level in (1, 0)
        if len(nodes) == 1 and nodes[0] not in roots
        if (found := _as_reset(circuit, name, level))
    ]
    return Wiring.of(clocks[0], max(ranked, key=lambda found: found[0])[1] if ranked else None)


def _as_reset(circuit: Aig, name: str, level: int) -> tuple[tuple[int, ...], Reset] | None:
    """How much the input looks like a reset that is active at this level, if at all.

    A clear or an enable may also set flops, so a synchronous one needs a reset's name, or else
    must set a flop that can hold its value, and do nothing but set flops. An input that is not
    taken for a reset is driven like any other, which checks no less.
    """
    [node] = circuit.inputs[name]
    true, reached = {1, 2 * node + 1 - level}, {node}
    for gate, (a, b) in circuit.gates.items():
        if a ^ 1 in true or b ^ 1 in true:
            true.add(2 * gate + 1)
        elif a in true and b in true:
            true.add(2 * gate)
        if a >> 1 in reached or b >> 1 in reached:
            reached.add(gate)
    storage = circuit.storage
    at_once = [n for n, s in storage.items() if s.clear in true or s.preset in true]
    touched = [n for n, s in storage.items() if s.data >> 1 in reached]
    at_edge = [n for n in touched if {storage[n].data, storage[n].data ^ 1} & true]
    named = bool(_NAMED.search(name))
    kind: ResetKind = "synchronous"
    if at_once:
        kind = "either" if set(at_edge) - set(at_once) else "asynchronous"
    elif not (named and at_edge):
        shown = any(bit >> 1 in reached for bits in circuit.outputs.values() for bit in bits)
        holds = (n in circuit.sources([storage[n].data]) for n in at_edge)
        if shown or at_edge != touched or not any(holds):
            return None
    rank = named, len(at_once), len(at_edge)
    return rank, Reset(name, active_low=not level, kind=kind)
