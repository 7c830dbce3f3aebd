"""Yosys's word-level netlist as a graph, without dead code, and checked for what isn't hardware."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pytest_hwgen.core.design import BLACK_BOX_PIN
from pytest_hwgen.netlist.aig import Refused

Json = dict[str, Any]
Bit = int | str
"""A net's number, or a constant: "0", "1", "x" or "z"."""

UNDRIVEN = "$undriven"
"""An extra input that stands for every bit without a driver."""
_UNDRIVEN_BIT = 0
_TRI_STATES = ("$tribuf", "$_TBUF_")

# The thresholds of Yosys's own `proc_rom`.
_TABLE_CASES = 8
_TABLE_DENSITY = 0.2


@dataclass(eq=False)
class WordCell:
    """A cell, or a port."""

    kind: str
    parameters: dict[str, str]
    inputs: dict[str, list[Bit]]
    outputs: dict[str, list[Bit]]
    port: str = ""
    initial: str = ""

    @property
    def nets(self) -> Iterator[int]:
        """The nets that this cell reads."""
        return (bit for bits in self.inputs.values() for bit in bits if isinstance(bit, int))

    @property
    def cases(self) -> list[list[Bit]]:
        """Each select of a parallel multiplexer, followed by the word that it selects."""
        width, words = len(self.inputs["A"]), self.inputs["B"]
        return [[s, *words[n * width : (n + 1) * width]] for n, s in enumerate(self.inputs["S"])]


def parameter(value: int) -> str:
    return f"{value:032b}"


def bit_name(name: str, position: int, width: int) -> str:
    """Bits are counted from the lowest, whatever range or type the source declares."""
    return f"{name} (bit {position})" if width > 1 else name


def initial_values(module: Json) -> dict[Bit, str]:
    return {
        bit: value
        for net in module["netnames"].values()
        for bit, value in zip(net["bits"], net["attributes"].get("init", "")[::-1], strict=False)
        if value in "01"
    }


class Words:
    """One module's ports and word-level cells. Raises `Refused` for what is not hardware."""

    def __init__(self, module: Json, *, undriven_is_free: bool) -> None:
        self._names: Json = module["netnames"]
        self._undriven: Bit = "x" if undriven_is_free else _UNDRIVEN_BIT
        self.undriven = ""
        """The name of a signal that is read but not driven, if there is one."""
        self._conflicts: set[Bit] = set()
        self.ports = [_port(name, port) for name, port in sorted(module["ports"].items())]
        self.ports.append(WordCell("input", {}, {}, {"Y": [_UNDRIVEN_BIT]}, UNDRIVEN))
        self.drivers: dict[Bit, tuple[WordCell, int]] = {}
        """The node that drives each net, and the net's place among its output bits."""
        for node in (*self.ports, *_cells(module)):
            for position, bit in enumerate(bit for bits in node.outputs.values() for bit in bits):
                if bit in self.drivers:
                    self._conflicts.add(bit)
                self.drivers[bit] = node, position
        for name, cell in sorted(module["cells"].items()):
            if BLACK_BOX_PIN in cell["connections"]:
                self._cut(name, cell["connections"][BLACK_BOX_PIN])
        for node in self.reached(self._connect):
            if node.kind == "$pmux":
                self._tabulate(node)
            elif node.kind == "$pow":
                _square(node)

    def reached(self, visit: Callable[[WordCell], None] = lambda node: None) -> list[WordCell]:
        """The ports and the cells that they depend on, each after its drivers but for loops.

        `visit` may change what a node reads, before the walk goes on from it.
        """
        order, seen = [], set()
        pending = [(port, False) for port in reversed(self.ports)]
        while pending:
            node, finished = pending.pop()
            if finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                visit(node)
                pending.append((node, True))
                drivers = dict.fromkeys(self.drivers[net][0] for net in node.nets)
                pending += ((driver, False) for driver in drivers if driver not in seen)
        return order

    def stored_names(self) -> dict[Bit, str]:
        """The source's name for each bit that a flop or latch holds."""
        held = {bit for bit, (driver, _) in self.drivers.items() if "Q" in driver.outputs}
        names: dict[Bit, str] = {}
        for name, net in sorted(self._names.items(), key=lambda item: (len(item[0]), item[0])):
            for position, bit in enumerate([] if net["hide_name"] else net["bits"]):
                if bit in held and bit not in names:
                    names[bit] = bit_name(name, position, len(net["bits"]))
        return names

    def _cut(self, name: str, bits: list[Bit]) -> None:
        """Makes ports of a connection to a black box, which drives what nothing else does."""
        name = name.replace("\\", "").replace(" ", "")
        for bit in bits:
            while bit in self.drivers and self._origin(bit) == "x":
                driver, position = self.drivers[bit]
                if driver.inputs["A"][position] == "x":
                    del self.drivers[bit]
                bit = driver.inputs["A"][position]
        nets = [net for net in dict.fromkeys(map(self._origin, bits)) if isinstance(net, int)]
        read: list[Bit] = [net for net in nets if net in self.drivers]
        driven: list[Bit] = [net for net in nets if net not in self.drivers]
        if read:
            self.ports.append(WordCell("output", {}, {"A": read}, {}, name + "'" * bool(driven)))
        if driven:
            self.ports.append(port := WordCell("input", {}, {}, {"Y": driven}, name))
            self.drivers |= {net: (port, position) for position, net in enumerate(driven)}

    def _connect(self, node: WordCell) -> None:
        node.inputs = {pin: list(map(self._source, bits)) for pin, bits in node.inputs.items()}
        read = {bit for bits in node.inputs.values() for bit in bits}
        if node.kind in ("$eqx", "$nex") and read & {"x", "z", _UNDRIVEN_BIT}:
            raise Refused("it tests for X or Z, which hardware can't do")
        if node.kind in _TRI_STATES or "z" in read:
            raise Refused("it has a tri-state driver. Select with a multiplexer instead")
        if not node.port and not node.kind.startswith("$"):
            raise Refused(f"it instantiates {node.kind}, which has no body")

    def _source(self, bit: Bit) -> Bit:
        bit = self._origin(bit)
        if isinstance(bit, str) or bit in self.drivers:
            return bit
        self.undriven = self.undriven or self._name(bit)
        return self._undriven

    def _origin(self, bit: Bit) -> Bit:
        """The bit that drives this one, through any buffers."""
        for _ in range(len(self.drivers) + 1):
            if bit not in self.drivers:
                return bit
            driver, position = self.drivers[bit]
            if bit in self._conflicts and driver.kind not in _TRI_STATES:
                raise Refused(f"{self._name(bit)} has more than one driver")
            if driver.kind not in ("$buf", "$_BUF_"):
                return bit
            bit = driver.inputs["A"][position]
        raise Refused(f"{self._name(bit)} is assigned to itself")

    def _name(self, bit: Bit) -> str:
        names = (n for n, net in self._names.items() if bit in net["bits"] and not net["hide_name"])
        return min(names, key=lambda name: (len(name), name), default="a signal")

    def _tabulate(self, node: WordCell) -> None:
        """Turns a case statement of constants into a look-up table, which maps a third smaller."""
        if any(isinstance(bit, int) for bit in (*node.inputs["A"], *node.inputs["B"])):
            return
        rows = [(match, word) for select, *word in node.cases for match in self._matches(select)]
        if len(rows) < _TABLE_CASES or not all(match for match, _ in rows):
            return
        address = list(rows[0][0])
        if len(rows) < _TABLE_DENSITY * 2 ** len(address):
            return
        table = [node.inputs["A"]] * 2 ** len(address)
        for match, word in rows:
            if list(match) != address:
                return
            table[int("".join(match.values())[::-1], 2)] = word
        node.kind = "$bmux"
        node.parameters["S_WIDTH"] = parameter(len(address))
        node.inputs = {"A": [bit for word in table for bit in word], "S": address}

    def _matches(self, select: Bit) -> list[dict[Bit, str]]:
        """Each assignment of nets that makes the select true. An empty one stands for unknown."""
        node = self.drivers[select][0] if isinstance(select, int) else None
        if node and node.kind == "$reduce_or":
            return [match for bit in node.inputs["A"] for match in self._matches(bit)]
        if not node or node.kind != "$eq" or len(node.inputs["A"]) != len(node.inputs["B"]):
            return [{}]
        match: dict[Bit, str] = {}
        for bit, value in zip(node.inputs["A"], node.inputs["B"], strict=True):
            if not isinstance(value, str) or value not in "01":
                return [{}]
            if (match.setdefault(bit, value) if isinstance(bit, int) else bit) != value:
                return [{}]
        return [match]


def _square(power: WordCell) -> None:
    """Turns `a ** 2` into `a * a`, since Yosys builds only powers of two."""
    low, high = power.inputs["B"][:3], power.inputs["B"][3:]
    signed = int(power.parameters["B_SIGNED"], 2)
    if (low == ["0", "1", "0"] and set(high) <= {"0"}) or (low == ["0", "1"] and not signed):
        power.kind, power.inputs["B"] = "$mul", power.inputs["A"]
        power.parameters |= {
            f"B_{key}": power.parameters[f"A_{key}"] for key in ("SIGNED", "WIDTH")
        }


def _port(name: str, port: Json) -> WordCell:
    if port["direction"] == "inout":
        raise Refused(f"{name} is an inout port, which needs a tri-state driver")
    if port["direction"] == "input":
        return WordCell("input", {}, {}, {"Y": port["bits"]}, name)
    return WordCell("output", {}, {"A": port["bits"]}, {}, name)


def _cells(module: Json) -> Iterator[WordCell]:
    initial = initial_values(module)
    for cell in module["cells"].values():
        node = WordCell(cell["type"], dict(sorted(cell["parameters"].items())), {}, {})
        for pin, bits in sorted(cell["connections"].items()):
            reads = cell.get("port_directions", {}).get(pin) == "input"
            (node.inputs if reads else node.outputs)[pin] = bits
        node.initial = "".join(initial.get(bit, "x") for bit in node.outputs.get("Q", [])[::-1])
        yield node
