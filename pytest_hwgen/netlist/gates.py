"""Reads Yosys's gate-level netlist into a circuit."""

import re

from pytest_hwgen.netlist.aig import FALSE, TRUE, Aig, Refused, Storage
from pytest_hwgen.netlist.builder import AndBuilder
from pytest_hwgen.netlist.words import Bit, Json, initial_values

_STORAGE = re.compile(r"\$_(DFF|DFFSR|DLATCH)_([NP01]+)_")
_LOGIC = {
    "$_BUF_": "A",
    "$_NOT_": "A",
    "$_AND_": "AB",
    "$_ANDNOT_": "AB",
    "$_OR_": "AB",
    "$_ORNOT_": "AB",
    "$_XOR_": "AB",
    "$_XNOR_": "AB",
    "$_MUX_": "ABS",
}


def read_gates(module: Json, labels: dict[str, str]) -> Aig:
    """`labels` gives the source's names, as `in_word_order` returns them."""
    builder = _Builder()
    ports = sorted(module["ports"].items())
    inputs = {
        labels[name]: [builder.node(bit) for bit in port["bits"]]
        for name, port in ports
        if port["direction"] == "input"
    }
    cells = {}
    for cell in module["cells"].values():
        if cell["type"] in _LOGIC:
            builder.drivers[cell["connections"]["Y"][0]] = cell
        elif _STORAGE.fullmatch(cell["type"]):
            cells[builder.node(cell["connections"]["Q"][0])] = cell
        else:
            raise Refused(f"Yosys has no gates for its {cell['type']} cell")
    initial = {bit: int(value) for bit, value in initial_values(module).items()}
    outputs = {
        labels[name]: [builder.literal(bit) for bit in port["bits"]]
        for name, port in ports
        if port["direction"] == "output"
    }
    names = {
        bit: label
        for wire, net in module["netnames"].items()
        if wire in labels
        for position, bit in enumerate(net["bits"])
        if (label := labels.get(f"{wire} {position}"))
    }
    for cell in cells.values():
        word = labels.get(cell["attributes"].get("src", ""), "")
        names.setdefault(cell["connections"]["Q"][0], word)
    storage = {node: builder.storage(cell, initial, names) for node, cell in cells.items()}
    return Aig(inputs, outputs, storage, {gate >> 1: pair for gate, pair in builder.gates.items()})


class _Builder(AndBuilder):
    def __init__(self) -> None:
        super().__init__()
        self.drivers: dict[Bit, Json] = {}
        self._literals: dict[Bit, int] = {"1": TRUE}

    def node(self, bit: Bit) -> int:
        """A new node for an input or a stored bit."""
        self._literals[bit] = self.source()
        return self._literals[bit] >> 1

    def storage(self, cell: Json, initial: dict[Bit, int], names: dict[Bit, str]) -> Storage:
        _, kind, levels, _ = cell["type"].split("_")
        pins = cell["connections"]

        def active(pin: str, level: str) -> int:
            return self.literal(pins[pin][0]) ^ (level == "N")

        clear = preset = FALSE
        if kind == "DFFSR":
            clear, preset = active("R", levels[2]), active("S", levels[1])
        elif levels.endswith("0"):
            clear = active("R", levels[1])
        elif levels.endswith("1"):
            preset = active("R", levels[1])
        latch = kind == "DLATCH"
        clock = active("E" if latch else "C", levels[0])
        data, held = active("D", "P"), pins["Q"][0]
        return Storage(latch, clock, data, clear, preset, initial.get(held), names[held])

    def literal(self, wanted: Bit) -> int:
        literals, pending, opened = self._literals, [wanted], set()
        while pending:
            bit = pending[-1]
            if bit in literals or bit not in self.drivers:
                literals.setdefault(pending.pop(), FALSE)  # 0, or a value that doesn't matter
                continue
            cell = self.drivers[bit]
            operands = [cell["connections"][pin][0] for pin in _LOGIC[cell["type"]]]
            if missing := [operand for operand in operands if operand not in literals]:
                if bit in opened:
                    raise Refused("it has a combinational loop")
                opened.add(bit)
                pending += missing
            else:
                literals[bit] = self._logic(cell["type"], *(literals[b] for b in operands))
        return literals[wanted]

    def _logic(self, kind: str, a: int, b: int = FALSE, select: int = FALSE) -> int:
        match kind:
            case "$_AND_" | "$_ANDNOT_":
                return self.both(a, b ^ (kind == "$_ANDNOT_"))
            case "$_OR_" | "$_ORNOT_":
                return self.both(a ^ 1, b ^ (kind == "$_OR_")) ^ 1
            case "$_XOR_" | "$_XNOR_":
                return self._mux(a, a ^ 1, b) ^ (kind == "$_XNOR_")
            case "$_MUX_":
                return self._mux(a, b, select)
        return a ^ (kind == "$_NOT_")

    def _mux(self, low: int, high: int, select: int) -> int:
        """With the low input's gate first, since the gates' order can decide a tie later."""
        return self.mux(select ^ 1, low, high)
