"""Irons out two habits that make another circuit, but not another block diagram."""

from pytest_hwgen.similarity.canonical import arithmetic
from pytest_hwgen.similarity.canonical.circuit import Circuit, Op
from pytest_hwgen.similarity.canonical.normalise import Usage, normalise


def redraw(circuit: Circuit) -> Circuit:
    """Opens stray latches, and makes `x + (on ? y : 0)` into `on ? x + y : x`."""
    opened = {number for number in circuit.drivers if _is_stray_latch(circuit, number)}
    words = (circuit.nodes[number] for number in Usage(circuit).widths)
    bypass = any(
        arithmetic.masked_operand(circuit, word.detail[0], arithmetic.operands(word))
        for word in words
    )
    return normalise(circuit, opened, bypass=bypass) if opened or bypass else circuit


def _is_stray_latch(circuit: Circuit, number: int) -> bool:
    """Such as a state machine's `case` leaves by not listing unused codes."""
    kind, last = circuit.nodes[number].detail, circuit.drivers[number][-1]
    if kind not in ("loop", "latch"):
        return False
    state = [circuit.is_flop(n) for n in circuit.cone([last >> 1]) if circuit.nodes[n].op < Op.AND]
    if kind == "loop":  # as `always_comb` leaves it, with no enable to look at
        return sum(state) > 1
    # An intended enable is one signal or a product, never a list of a register's values.
    product = circuit[last].op is Op.AND and not last & 1
    return len(state) > 1 and all(state) and not product
