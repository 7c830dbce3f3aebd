"""The rules for the two gates."""

import numpy as np
from domain import fail

OFF, LOW, HIGH = 0, 1, 2
SHORTEST_PULSE, LONGEST_PULSE, LONGEST_START = 2, 128, 16


def check_gates(gates, expected):
    """`gates` holds OFF, LOW or HIGH for each cycle."""
    may_be_on = np.concatenate([[False], expected.running[:-1]])
    if (wrong := np.flatnonzero((gates != OFF) & ~may_be_on)).size:
        fail(f"Stop: a gate is high in cycle {wrong[0]}, though the bridge was not running")
    starts = np.flatnonzero(np.diff(gates, prepend=-1)).tolist()
    for start, end in zip(starts, [*starts[1:], len(gates)], strict=True):
        length, running = end - start, expected.running[start:end]
        unbroken = end < len(gates) and expected.running[max(start - 1, 0) : end + 1].all()
        if gates[start] != OFF:
            if start and gates[start - 1] != OFF:
                fail(f"Dead time: there is none before cycle {start}")
            if length > LONGEST_PULSE or (unbroken and length < SHORTEST_PULSE):
                fail(
                    f"Pulse width: a gate is high for {length} cycles from cycle {start}. "
                    f"The limits are {SHORTEST_PULSE} and {LONGEST_PULSE}"
                )
        elif unbroken:
            if length != expected.dead[start]:
                fail(f"Dead time: it is {length} at cycle {start}, not {expected.dead[start]}")
            if gates[start - 1] == gates[end]:
                fail(f"Alternation: the same gate is high before and after cycle {start}")
        else:
            stops = np.flatnonzero(np.concatenate([[True], ~running, [True]]))
            if np.diff(stops).max() - 1 > LONGEST_START:
                fail(
                    f"Start: after cycle {start}, the bridge runs for more than "
                    f"{LONGEST_START} cycles with both gates low"
                )
