"""Reads the cells that the flow can use from a Liberty file. For use in `process.call`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.synthesis.cells import (
    FALL,
    RISE,
    Arc,
    Cell,
    CellKind,
    Check,
    Energy,
    LookupTable,
    PinRole,
)
from pytest_hwgen.synthesis.liberty_syntax import Group, expression, parse_library

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_NOT_FOR_LOGIC = ("dont_use", "pad_cell", "always_on", "is_isolation_cell", "is_level_shifter")
_SLEWS = ("input_net_transition", "input_transition_time", "related_pin_transition")
_EDGES = {"rise": RISE, "fall": FALL}
_CLOCK_EDGES = {"rising": RISE, "falling": FALL}
_STORAGE_ROLES: dict[str, PinRole] = {
    "clocked_on": "clock",
    "enable": "clock",
    "next_state": "data",
    "data_in": "data",
    "clear": "clear",
    "preset": "preset",
}


@dataclass(frozen=True)
class Contents:
    name: str
    voltage: float
    cells: list[Cell]


class _Unusable(Exception):
    """The cell is of a kind that the flow never chooses."""


def read_liberty(text: str) -> Contents:
    """Raises an InputError that says what is wrong, but not in which file."""
    library = parse_library(text)
    place = "its header"
    try:
        reader = _LibraryReader(library)
        cells = []
        for group in library.groups("cell"):
            place = f"cell {group.name}"
            try:
                cells.append(reader.cell(group))
            except _Unusable:
                continue
        return Contents(library.name, reader.voltage, sorted(cells, key=lambda cell: cell.name))
    except InputError:
        raise
    except (ValueError, LookupError, SyntaxError) as error:
        raise InputError(f"{place} has a missing or malformed value") from error


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.replace(",", " ").split()]


def _unit(text: str, attribute: str) -> float:
    match = re.fullmatch(r"([\d.]+)\s*([munpf]?)[svwf]", text.lower())
    if match is None:
        raise InputError(f"its {attribute} is missing or unknown")
    return float(match[1]) * _PREFIXES[match[2]]


def _expression(text: str, names: Mapping[str, str]) -> str:
    try:
        return expression(text, names)
    except KeyError:  # it reads a supply or an internal node
        raise _Unusable from None


class _LibraryReader:
    def __init__(self, library: Group) -> None:
        self._library = library
        self._templates = {
            g.name: g for g in library.groups("lu_table_template", "power_lut_template")
        }
        load = library["capacitive_load_unit"].replace(",", "")
        volt = _unit(library["voltage_unit"] or "1V", "voltage_unit")
        self._ns = _unit(library["time_unit"] or "1ns", "time_unit") / 1e-9
        self._pf = _unit(load, "capacitive_load_unit") / 1e-12
        self._uw = _unit(library["leakage_power_unit"], "leakage_power_unit") / 1e-6
        self._pj = self._pf * volt**2
        voltages = [
            group["voltage"]
            for group in library.groups("operating_conditions")
            if group.name == library["default_operating_conditions"]
        ]
        voltage = voltages[0] if voltages else library["nom_voltage"]
        if not voltage:
            raise InputError("it has no nom_voltage")
        self.voltage = float(voltage) * volt

    def cell(self, group: Group) -> Cell:
        if any(group[key] == "true" for key in _NOT_FOR_LOGIC) or group.groups("bus"):
            raise _Unusable
        pins = {name: pin for pin in group.groups("pin") for name in pin.arguments}
        inputs = [name for name, pin in pins.items() if pin["direction"] == "input"]
        outputs = {name: pin for name, pin in pins.items() if pin["direction"] == "output"}
        if not inputs or not outputs or any(pin["three_state"] for pin in pins.values()):
            raise _Unusable
        names = {name: f"p[{number}]" for number, name in enumerate(inputs)}
        kind, roles, functions = _behaviour(group, pins, names, outputs)
        output = min(functions, key=lambda name: functions[name].count("~"))
        for name in outputs:
            opposite = functions[name] != functions[output]
            names[name] = "~" * opposite + f"p[{len(inputs)}]"
        arcs = tuple(self._arcs(outputs[output], inputs))
        if {arc.edge for arc in arcs} != {RISE, FALL}:
            raise _Unusable
        return Cell(
            name=group.name,
            kind=kind,
            area=float(group["area"]),
            leakage=self._leakage(group),
            inputs=tuple(inputs),
            output=output,
            capacitances=tuple(self._capacitances(pins[name]) for name in inputs),
            function=functions[output],
            roles=roles,
            arcs=arcs,
            checks=tuple(c for n, name in enumerate(inputs) for c in self._checks(pins[name], n)),
            energies=tuple(self._energies(pins, inputs, output, names)),
        )

    def _leakage(self, cell: Group) -> float:
        if average := cell["cell_leakage_power"]:
            return float(average) * self._uw
        by_state: defaultdict[str, float] = defaultdict(float)  # summed over the supplies
        for group in cell.groups("leakage_power"):
            by_state[group["when"]] += float(group["value"])
        default = float(self._library["default_cell_leakage_power"] or 0)
        mean = sum(by_state.values()) / len(by_state) if by_state else default
        return by_state.get("", mean) * self._uw

    def _capacitances(self, pin: Group) -> tuple[float, float]:
        either = pin["capacitance"] or self._library["default_input_pin_cap"]
        rise, fall = (float(pin[f"{edge}_capacitance"] or either) for edge in _EDGES)
        return rise * self._pf, fall * self._pf

    def _arcs(self, output: Group, inputs: list[str]) -> Iterator[Arc]:
        for timing in output.groups("timing"):
            clock_edge = _CLOCK_EDGES.get(timing["timing_type"].removesuffix("_edge"))
            for word, edge in _EDGES.items():
                delay = self._table(timing, f"cell_{word}", self._ns)
                slew = self._table(timing, f"{word}_transition", self._ns)
                if delay is None or slew is None:
                    continue
                causes = {"positive_unate": [edge], "negative_unate": [1 - edge]}.get(
                    timing["timing_sense"], [RISE, FALL]
                )
                for pin in _related(timing, inputs):
                    for cause in causes if clock_edge is None else [clock_edge]:
                        yield Arc(pin, cause, edge, delay, slew)

    def _checks(self, pin: Group, number: int) -> Iterator[Check]:
        for timing in pin.groups("timing"):
            kind, _, clock_edge = timing["timing_type"].partition("_")
            if kind in ("setup", "recovery"):
                for word, edge in _EDGES.items():
                    if table := self._table(timing, f"{word}_constraint", self._ns):
                        yield Check(number, edge, _CLOCK_EDGES[clock_edge], table)

    def _energies(
        self, pins: dict[str, Group], inputs: list[str], output: str, names: dict[str, str]
    ) -> Iterator[Energy]:
        # A library may give each supply its own group.
        merged: defaultdict[tuple[str, int, str], list[LookupTable]] = defaultdict(list)
        for name, pin in pins.items():
            for group in pin.groups("internal_power"):
                keys = ("rise_power", "fall_power", "power", "power")
                tables = [table for key in keys if (table := self._table(group, key, self._pj))]
                for cause in [inputs.index(name)] if name in inputs else _related(group, inputs):
                    merged[name, cause, group["when"]] += tables
        for (name, cause, when), tables in sorted(merged.items(), key=lambda item: not item[0][2]):
            at: Literal["input", "output", "spare output"] = (
                "input" if name in inputs else "output" if name == output else "spare output"
            )
            yield Energy(cause, at, _expression(when, names) if when else None, tuple(tables))

    def _table(self, parent: Group, key: str, scale: float) -> LookupTable | None:
        groups = parent.groups(key)
        if not groups:
            return None
        group = groups[0]
        template = self._templates.get(group.name, group)
        values = [value * scale for value in _numbers(group["values"])]
        # An axis that the table lacks, or has one point on, is a flat line.
        axis: list[tuple[float, ...]] = [(0.0, 1.0), (0.0, 1.0)]
        strides, stride = [0, 0], 1
        for n in (3, 2, 1):
            if variable := template[f"variable_{n}"]:
                index = _numbers(group[f"index_{n}"] or template[f"index_{n}"])
                if len(index) > 1 and "related_out" not in variable and "opposite" not in variable:
                    if index != sorted(set(index)):
                        raise ValueError("an index must increase")
                    unit = self._pf if "capacitance" in variable else self._ns
                    which = int(variable not in _SLEWS)
                    axis[which], strides[which] = tuple(x * unit for x in index), stride
                stride *= len(index)
        if len(values) != stride:
            raise ValueError("the values must fill the table")
        rows, columns = axis
        grid = (
            tuple(values[i * strides[0] + j * strides[1]] for j in range(len(columns)))
            for i in range(len(rows))
        )
        return LookupTable(rows, columns, tuple(grid))


def _related(group: Group, inputs: list[str]) -> list[int]:
    names = group["related_pin"].split() or inputs
    return [inputs.index(name) for name in names if name in inputs]


def _behaviour(
    cell: Group, pins: dict[str, Group], names: dict[str, str], outputs: dict[str, Group]
) -> tuple[CellKind, dict[PinRole, tuple[int, bool]], dict[str, str]]:
    """The cell's kind, the roles of its inputs, and the function of each output."""
    roles: dict[PinRole, tuple[int, bool]] = {}
    storage = cell.groups("ff", "latch")
    if gating := cell["clock_gating_integrated_cell"]:
        for number, name in enumerate(names):
            if pins[name]["clock_gate_clock_pin"] == "true":
                roles["clock"] = number, False
            elif pins[name]["clock_gate_enable_pin"] == "true":
                roles["data"] = number, False
        if not gating.startswith("latch_posedge") or len(roles) != 2 or len(outputs) != 1:
            raise _Unusable
        return "gate", roles, dict.fromkeys(outputs, "")
    if len(storage) > 1 or not all(pin["function"] for pin in outputs.values()):
        raise _Unusable
    if not storage:
        if len(outputs) > 1:
            raise _Unusable
        return "logic", {}, {n: _expression(p["function"], names) for n, p in outputs.items()}
    for key, role in _STORAGE_ROLES.items():
        if text := storage[0][key]:
            match = re.fullmatch(r"(~?)p\[(\d+)\]", _expression(text, names))
            if match is None:  # an enable or scan flop
                raise _Unusable
            roles[role] = int(match[2]), bool(match[1])
    if len(roles) != len(names) or not {"clock", "data"} <= roles.keys():
        raise _Unusable
    state = dict(zip(storage[0].arguments, ("p[0]", "~p[0]"), strict=False))
    functions = {name: _expression(pin["function"], state) for name, pin in outputs.items()}
    return "flop" if storage[0].kind == "ff" else "latch", roles, functions
