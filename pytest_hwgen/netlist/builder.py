"""Builds and-inverter graphs, with literals as in `aig.py`."""

from pytest_hwgen.netlist.aig import FALSE, TRUE


class AndBuilder:
    """Folds constants, and shares the gates that read the same two literals."""

    def __init__(self) -> None:
        self.size = 1
        """One more than the highest node."""
        self.gates: dict[int, tuple[int, int]] = {}
        """The two literals that each gate reads, by the gate's literal, in topological order."""
        self._known: dict[tuple[int, int], int] = {}

    def source(self) -> int:
        """The literal of a new node that is no gate: an input or a register."""
        self.size += 1
        return 2 * self.size - 2

    def both(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        gate = self._known.get(pair := (a, b))
        if gate is None:
            gate = self._known[pair] = 2 * self.size
            self.gates[gate] = pair
            self.size += 1
        return gate

    def mux(self, select: int, high: int, low: int) -> int:
        if high == low:
            return low
        return self.both(self.both(select, high) ^ 1, self.both(select ^ 1, low) ^ 1) ^ 1
