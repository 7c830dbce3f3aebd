"""Stimulus for a design that has no testbench."""

import hashlib

from pytest_hwgen.core.trace import Trace
from pytest_hwgen.netlist.aig import Aig

_RESET_CYCLES = 8
_CYCLES = 2048


def _noise(label: str, bits: int) -> int:
    """Random bits that are the same on every machine and in every version of Python."""
    data = hashlib.shake_128(label.encode()).digest((bits + 7) // 8)
    return int.from_bytes(data, "little") & ((1 << bits) - 1)


def power_up_states(circuit: Aig, count: int) -> list[int]:
    """For each flop and latch, a word with a bit for each power-up state.

    The states are the declared initial values, all zeros, all ones, and then random ones.
    """
    return [
        (_noise(f"state {n}", count) << 3 | 0b100 | (storage.initial or 0)) % (1 << count)
        for n, storage in enumerate(circuit.storage.values())
    ]


def random_trace(circuit: Aig, clocks: list[int]) -> Trace:
    """A reset, then a new random value on every other input in each cycle."""
    resets = _resets(circuit, clocks)
    total = _RESET_CYCLES + _CYCLES
    inputs = {}
    for name, nodes in circuit.inputs.items():
        width = len(nodes)
        if nodes[0] in resets:
            level = resets[nodes[0]]
            inputs[name] = [level] * _RESET_CYCLES + [1 - level] * _CYCLES
        else:
            size = (width + 7) // 8
            data = hashlib.shake_128(f"input {nodes[0]}".encode()).digest(size * total)
            mask = (1 << width) - 1
            inputs[name] = (
                [byte & mask for byte in data]
                if size == 1
                else [
                    int.from_bytes(data[n : n + size], "little") & mask
                    for n in range(0, len(data), size)
                ]
            )
    return Trace(None, inputs, {}, (_RESET_CYCLES, total))


def _resets(circuit: Aig, clocks: list[int]) -> dict[int, int]:
    """The active level of each one-bit input that is a reset.

    Those are the ones wired to asynchronous pins or, if none is, the one that by itself decides the
    next value of the most flops.
    """
    singles = [n[0] for n in circuit.inputs.values() if len(n) == 1 and n[0] not in clocks]
    flops = [storage for storage in circuit.storage.values() if not storage.latch]
    # Bit 2n + level of a literal's entry: it is certainly false while input n is at that level.
    false = [0] * (2 * circuit.size)
    false[0] = (1 << 2 * len(singles)) - 1
    for n, node in enumerate(singles):
        false[2 * node], false[2 * node + 1] = 1 << 2 * n, 2 << 2 * n
    for node, (a, b) in circuit.gates.items():
        false[2 * node], false[2 * node + 1] = false[a] | false[b], false[a ^ 1] & false[b ^ 1]

    def counts(decided: list[int]) -> dict[tuple[int, int], int]:
        return {
            (node, level): count
            for n, node in enumerate(singles)
            for level in (0, 1)
            if (
                count := sum(
                    bits >> 2 * n + level & ~bits >> 2 * n + 1 - level & 1 for bits in decided
                )
            )
        }

    forced = counts([false[flop.clear ^ 1] | false[flop.preset ^ 1] for flop in flops])
    if forced:
        return dict(forced.keys())
    decided = counts([false[flop.data] | false[flop.data ^ 1] for flop in flops])
    return dict([max(decided, key=decided.__getitem__)]) if decided else {}
