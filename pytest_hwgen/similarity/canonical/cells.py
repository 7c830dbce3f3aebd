"""Reads a flat Yosys netlist bit by bit, starting at its outputs, which leaves out dead logic."""

import functools
from collections.abc import Callable, Sequence

from pytest_hwgen.netlist.words import Bit, Json, initial_values
from pytest_hwgen.similarity.canonical import selection
from pytest_hwgen.similarity.canonical.arithmetic import Arithmetic, Bits, fit
from pytest_hwgen.similarity.canonical.circuit import HIGH, LOW, Circuit, Node, Op

MARK = "hwgen_mark"
"""The type of a buffer cell that labels a signal as an output of a module."""

_FLOPS = ("$dff", "$adff", "$aldff")
_SHIFTS = ("$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx")
_ORDERINGS = {"$lt": ("AB", 0), "$ge": ("AB", 1), "$gt": ("BA", 0), "$le": ("BA", 1)}


def read(module: Json) -> Circuit:
    return _CellReader(module).circuit


class _Cell:
    def __init__(self, cell: Json) -> None:
        self.type: str = cell["type"]
        self.pins: dict[str, list[Bit]] = cell["connections"]
        self.parameters: dict[str, str] = cell["parameters"]
        directions = cell.get("port_directions") or {"Y": "output"}
        self.outputs = sorted(pin for pin in self.pins if directions.get(pin) == "output")
        self.inputs = sorted(self.pins.keys() - self.outputs)

    def flag(self, name: str) -> bool:
        return "1" in self.parameters.get(name, "")

    @property
    def signed(self) -> bool:
        return self.flag("A_SIGNED") and ("B" not in self.pins or self.flag("B_SIGNED"))


class _CellReader:
    def __init__(self, module: Json) -> None:
        self.circuit = Circuit()
        self._arithmetic = Arithmetic(self.circuit)
        self._whole = functools.cache(self._read_whole)
        self._label = functools.cache(self._read_label)
        self._too_wide = functools.cache(functools.partial(selection.too_wide, self.circuit))
        self._signals: dict[Bit, int] = {"1": HIGH}  # x, z and undriven nets read as low
        self._open: dict[Bit, int | None] = {}
        self._unwired: list[tuple[int, Callable[[], Sequence[int]]]] = []
        self._sources: dict[Bit, list[tuple[_Cell, int]]] = {}
        self._initial = initial_values(module)
        for cell in map(_Cell, module["cells"].values()):
            for index, wire in enumerate(wire for pin in cell.outputs for wire in cell.pins[pin]):
                self._sources.setdefault(wire, []).append((cell, index))
        ports = sorted(module["ports"].items())
        for name, port in ports:
            for index, wire in enumerate(port["bits"]):
                if port["direction"] != "output" and wire not in self._sources:
                    detail = (name, index, len(port["bits"]))
                    self._signals[wire] = self.circuit.add(Node(Op.INPUT, (), detail))
        for name, port in ports:
            if port["direction"] != "input":
                self.circuit.outputs[name] = [self._signal(wire) for wire in port["bits"]]
        while self._unwired:
            state, drivers = self._unwired.pop()
            self.circuit.drivers[state >> 1] = tuple(drivers())

    def _signal(self, wire: Bit) -> int:
        if wire in self._signals:
            return self._signals[wire]
        if wire in self._open:  # a combinational loop holds state, as a latch does
            loop = self._open[wire] or self._state("loop", lambda: [self._signals[wire]])
            self._open[wire] = loop
            return loop
        self._open[wire] = None
        signal = self.circuit.any([self._bit(*source) for source in self._sources.get(wire, [])])
        del self._open[wire]
        self._signals[wire] = signal
        return signal

    def _state(self, kind: str, drivers: Callable[[], Sequence[int]]) -> int:
        state = self.circuit.add(Node(Op.STATE, (), kind))
        self._unwired.append((state, drivers))
        return state

    def _pin(self, cell: _Cell, pin: str) -> Bits:
        return tuple([self._signal(wire) for wire in cell.pins[pin]])

    def _at(self, cell: _Cell, pin: str, index: int, *, signed: bool = False) -> int:
        wires = cell.pins[pin]
        if index >= len(wires) and signed:
            index = len(wires) - 1
        return self._signal(wires[index]) if 0 <= index < len(wires) else LOW

    def _active(self, cell: _Cell, pin: str) -> int:
        return self._at(cell, pin, 0) ^ (not cell.flag(f"{pin}_POLARITY"))

    def _bit(self, cell: _Cell, index: int) -> int:
        circuit = self.circuit

        def at(pin: str) -> int:
            return self._at(cell, pin, index, signed=cell.signed)

        match cell.type:
            case "$pos" | "$buf":
                return at("A")
            case "$not":
                return at("A") ^ 1
            case "$and":
                return circuit.both(at("A"), at("B"))
            case "$or":
                return circuit.both(at("A") ^ 1, at("B") ^ 1) ^ 1
            case "$xor" | "$xnor":
                return circuit.parity([at("A"), at("B"), cell.type == "$xnor"])
            case "$mux" if "x" in (cell.pins["A"][index], cell.pins["B"][index]):
                return at("A") | at("B")  # the input that is not x, since x reads as low
            case "$mux":
                return circuit.mux(self._at(cell, "S", 0), at("B"), at("A"))
            case "$bwmux":
                return circuit.mux(at("S"), at("B"), at("A"))
            case "$tribuf":
                return circuit.mux(self._at(cell, "EN", 0), at("A"), LOW)
            case "$pmux":
                return self._case(cell, index)
            case "$bmux":
                width = len(cell.pins["Y"])
                return circuit.pick(
                    self._pin(cell, "S"), lambda i: self._at(cell, "A", i * width + index)
                )
            case "$demux":
                slot, offset = divmod(index, len(cell.pins["A"]))
                hit = circuit.equals(self._pin(cell, "S"), slot)
                return circuit.mux(hit, self._at(cell, "A", offset), LOW)
            case "$dlatch":
                return self._state("latch", lambda: [at("D"), self._active(cell, "EN")])
            case kind if kind in _FLOPS:
                return self._flop(cell, index)
            case kind if kind in _SHIFTS:
                return self._shift(cell, index)
            case kind if kind == MARK:
                signal = at("A")
                mark = Node(Op.MARK, (signal,), cell.parameters["MODULE"].strip())
                return signal if signal <= HIGH else circuit.add(mark)
        return self._whole(cell)[index]

    def _case(self, cell: _Cell, index: int) -> int:
        circuit, width = self.circuit, len(cell.pins["Y"])
        selects = self._pin(cell, "S")
        arms = [(s, self._at(cell, "B", i * width + index)) for i, s in enumerate(selects)]
        result = self._at(cell, "A", index)
        # Too wide for one truth table: use a sum of products, which ignores the items' order.
        if self._too_wide(selects):
            arms.append((circuit.any(selects) ^ 1, result))
            return circuit.any([circuit.all(arm) for arm in arms])
        # A chain's simplification depends on its order, so sort the items by their labels.
        labels = map(self._label, cell.pins["S"])
        for _, (select, data) in sorted(zip(labels, arms, strict=True), key=lambda item: item[0]):
            result = circuit.mux(select, data, result)
        return result

    def _read_label(self, select: Bit) -> str:
        """A `case` item's smallest label, as a string of bits."""
        for cell, _ in self._sources.get(select, []):
            if cell.type == "$reduce_or":
                return min(map(self._label, cell.pins["A"]))
            if cell.type == "$eq":
                wires = cell.pins["A"] + cell.pins["B"]
                return "".join(wire for wire in reversed(wires) if isinstance(wire, str))
        return ""

    def _flop(self, cell: _Cell, index: int) -> int:
        def drivers() -> list[int]:
            load, value = LOW, LOW
            if cell.type == "$aldff":
                load, value = self._active(cell, "ALOAD"), self._at(cell, "AD", index)
            elif cell.type == "$adff":
                load = self._active(cell, "ARST")
                value = int(cell.parameters["ARST_VALUE"][~index] == "1")
            return [self._at(cell, "D", index), self._active(cell, "CLK"), load, value]

        state = self._state("flop", drivers)
        if (wire := cell.pins["Q"][index]) in self._initial:
            self.circuit.initial[state >> 1] = int(self._initial[wire])
        return state

    def _shift(self, cell: _Cell, index: int) -> int:
        """One bit of a shift, built as a multiplexer so that it equals an index or a `case`."""
        circuit, amount = self.circuit, self._pin(cell, "B")
        span = max(len(cell.pins["A"]), len(cell.pins["Y"]))
        size = (span - 1).bit_length()
        signed = cell.flag("A_SIGNED") and cell.type != "$shiftx"
        step = -1 if cell.type in ("$shl", "$sshl") else 1
        sign = amount[-1] if cell.flag("B_SIGNED") and cell.type.startswith("$shift") else LOW

        def source(position: int) -> int:
            if position >= span and cell.type != "$sshr":
                return LOW
            return self._at(cell, "A", position, signed=signed)

        near = (*fit(amount, size, signed=sign != LOW), sign)
        result = circuit.pick(near, lambda i: source(index + step * (i - (i >> size << size + 1))))
        far = circuit.any([circuit.parity([bit, sign]) for bit in amount[size:]])
        return circuit.mux(far, source(step * 2 * span), result)

    def _read_whole(self, cell: _Cell) -> Bits:
        """The outputs of a cell whose bits can't be read one at a time."""
        width = sum(len(cell.pins[pin]) for pin in cell.outputs)
        if cell.outputs != ["Y"]:  # a large memory, or a flop with both set and reset
            state = self._state(
                cell.type, lambda: [s for p in cell.inputs for s in self._pin(cell, p)]
            )
            if "WR_DATA" in cell.pins and not cell.flag("INIT"):
                self.circuit.blank[state >> 1] = len(cell.pins["WR_DATA"])
            return tuple(self.circuit.add(Node(Op.BIT, (state,), index)) for index in range(width))
        if (result := self._test(cell)) is not None:
            self.circuit.tests.add(result >> 1)
            return fit([result], width)
        name, arguments = cell.type[1:], [self._pin(cell, pin) for pin in cell.inputs]
        if name == "neg":
            name, arguments = "sub", [(LOW,), *arguments]
        if cell.signed:
            if name in ("div", "mod") and any(bits[-1] != LOW for bits in arguments):
                name = f"signed {name}"
            arguments = [fit(bits, max(width, len(bits)), signed=True) for bits in arguments]
        return self._arithmetic.apply(name, arguments, width)

    def _test(self, cell: _Cell) -> int | None:
        """The result of a comparison, reduction or logical operator. None for any other cell."""
        circuit = self.circuit
        width = max(len(cell.pins[pin]) for pin in cell.inputs)

        def wide(pin: str) -> Bits:
            return fit(self._pin(cell, pin), width, signed=cell.signed)

        match cell.type:
            case "$reduce_and":
                return circuit.all(wide("A"))
            case "$reduce_or" | "$reduce_bool" | "$logic_not":
                return circuit.any(wide("A")) ^ (cell.type == "$logic_not")
            case "$reduce_xor" | "$reduce_xnor":
                return circuit.parity(wide("A")) ^ (cell.type == "$reduce_xnor")
            case "$logic_and":
                return circuit.both(circuit.any(wide("A")), circuit.any(wide("B")))
            case "$logic_or":
                return circuit.both(circuit.any(wide("A")) ^ 1, circuit.any(wide("B")) ^ 1) ^ 1
            case "$eq" | "$eqx" | "$ne" | "$nex":
                pairs = zip(wide("A"), wide("B"), strict=True)
                return circuit.any([circuit.parity(p) for p in pairs]) ^ cell.type.startswith("$eq")
            case kind if kind in _ORDERINGS:
                pins, inverted = _ORDERINGS[kind]
                a, b = ((*bits[:-1], bits[-1] ^ cell.signed) for bits in map(wide, pins))
                return self._arithmetic.less(a, b) ^ inverted
        return None
