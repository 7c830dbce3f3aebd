"""Reads the cells that the flow can use from a Liberty file. For use in `process.call`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pytest_hwgen.synthesis.cells import (
    FALL,
    RISE,
    Arc,
    Cell,
    Check,
    Corner,
    Energy,
    LookupTable,
    evaluator,
)
from pytest_hwgen.synthesis.liberty_behaviour import Unusable, behaviour, pin_expression
from pytest_hwgen.synthesis.liberty_files import LibertyError
from pytest_hwgen.synthesis.liberty_syntax import Group, parse_library

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_NOT_FOR_LOGIC = (
    "dont_use",
    "pad_cell",
    "is_macro_cell",
    "always_on",
    "is_isolation_cell",
    "is_level_shifter",
)
_SLEWS = ("input_net_transition", "input_transition_time", "related_pin_transition")
_EDGES = {"rise": RISE, "fall": FALL}
_CLOCK_EDGES = {"rising": RISE, "falling": FALL}


@dataclass(frozen=True)
class Contents:
    name: str
    corner: Corner
    cells: list[Cell]


def read_liberty(text: str) -> Contents | None:
    """None for a file with no usable cell. Raises `LibertyError`."""
    library = parse_library(text)
    if library["include_file"]:
        raise LibertyError("it uses include_file, which is not read")
    place = "its header"
    try:
        reader = _LibraryReader(library)
        cells = []
        for group in library.groups("cell"):
            place = f"cell {group.name}"
            try:
                cells.append(reader.cell(group))
            except Unusable:
                continue
        place = "its header"
        return Contents(library.name, reader.corner(), cells) if cells else None
    except (ValueError, LookupError, SyntaxError, ZeroDivisionError) as error:
        raise LibertyError(f"{place} has a missing or malformed value") from error


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.replace(",", " ").split()]


class _LibraryReader:
    """Reads the header only as cells need it, since a file of pads or macros may lack parts."""

    def __init__(self, library: Group) -> None:
        self._library = library
        self._templates = {
            (group.kind, group.name): group
            for group in library.groups("lu_table_template", "power_lut_template")
        }

    @cached_property
    def _ns(self) -> float:
        return self._unit("time_unit", "1ns") / 1e-9

    @cached_property
    def _pf(self) -> float:
        return self._unit("capacitive_load_unit") / 1e-12

    @cached_property
    def _uw(self) -> float:
        return self._unit("leakage_power_unit") / 1e-6

    @cached_property
    def _pj(self) -> float:
        return self._pf * self._unit("voltage_unit", "1V") ** 2

    def _unit(self, attribute: str, default: str = "") -> float:
        text = self._library[attribute].replace(",", "") or default
        match = re.fullmatch(r"([\d.]+)\s*([munpf]?)[svwf]", text.lower())
        if match is None:
            raise LibertyError(f"its {attribute} is missing or unknown")
        return float(match[1]) * _PREFIXES[match[2]]

    def corner(self) -> Corner:
        library = self._library
        chosen = library["default_operating_conditions"]
        conditions = [g for g in library.groups("operating_conditions") if g.name == chosen]

        def condition(key: str) -> str:
            return (conditions[0][key] if conditions else "") or library[f"nom_{key}"]

        if not condition("voltage"):
            raise LibertyError("it has no nom_voltage")
        low = float(library["slew_lower_threshold_pct_rise"] or 20)
        high = float(library["slew_upper_threshold_pct_rise"] or 80)
        return Corner(
            voltage=float(condition("voltage")) * self._unit("voltage_unit", "1V"),
            temperature=float(condition("temperature") or 25),
            process=float(condition("process") or 1),
            slew_percent=(high - low) / float(library["slew_derate_from_library"] or 1),
        )

    def cell(self, group: Group) -> Cell:
        if any(map(group.flag, _NOT_FOR_LOGIC)) or group.groups("bus", "bundle"):
            raise Unusable
        pins = {name: pin for pin in group.groups("pin") for name in pin.arguments}
        inputs = {name: pin for name, pin in pins.items() if pin["direction"] == "input"}
        outputs = {name: pin for name, pin in pins.items() if pin["direction"] == "output"}
        if not inputs or not outputs or any(pin["three_state"] for pin in pins.values()):
            raise Unusable
        does = behaviour(group, inputs, outputs)
        output = min(outputs, key=lambda name: does.functions[name].count("~"))
        function = does.functions[output]
        # What a condition may read: the supplies, the inputs, the outputs and the stored bit.
        names = {g.name: "0" if "ground" in g["pg_type"] else "~0" for g in group.groups("pg_pin")}
        names |= {name: f"p[{number}]" for number, name in enumerate(inputs)}
        for name, other in does.functions.items():
            names[name] = "~" * (other != function) + f"p[{len(inputs)}]"
        logic = function if does.kind == "logic" else ""
        arcs = tuple(self._arcs(outputs[output], list(inputs), logic))
        if {arc.edge for arc in arcs} != {RISE, FALL} or float(group["area"]) <= 0:
            raise Unusable
        return Cell(
            name=group.name,
            kind=does.kind,
            area=float(group["area"]),
            leakage=self._leakage(group),
            inputs=tuple(inputs),
            output=output,
            capacitances=tuple(map(self._capacitances, inputs.values())),
            function=function,
            roles=does.roles,
            tied_high=does.tied_high,
            arcs=arcs,
            checks=tuple(c for n, pin in enumerate(inputs.values()) for c in self._checks(pin, n)),
            energies=tuple(self._energies(pins, list(inputs), output, names)),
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

    def _arcs(self, output: Group, inputs: list[str], logic: str) -> Iterator[Arc]:
        for timing in output.groups("timing"):
            clock_edge = _CLOCK_EDGES.get(timing["timing_type"].removesuffix("_edge"))
            for word, edge in _EDGES.items():
                delay = self._table(timing, f"cell_{word}", self._ns)
                slew = self._table(timing, f"{word}_transition", self._ns)
                if delay is None or slew is None:
                    continue
                for pin in _related(timing, inputs):
                    sense = timing["timing_sense"] or _sense(logic, pin, len(inputs))
                    causes = {"positive_unate": [edge], "negative_unate": [1 - edge]}.get(
                        sense, [RISE, FALL]
                    )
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
                when = group["when"] and pin_expression(group["when"], names)
                for cause in [inputs.index(name)] if name in inputs else _related(group, inputs):
                    merged[name, cause, when] += tables
        for (name, cause, when), tables in sorted(merged.items(), key=lambda item: not item[0][2]):
            at: Literal["input", "output", "spare output"] = (
                "input" if name in inputs else "output" if name == output else "spare output"
            )
            yield Energy(cause, at, when or None, _summed(tables))

    def _table(self, parent: Group, key: str, scale: float) -> LookupTable | None:
        groups = parent.groups(key)
        if not groups:
            return None
        group = groups[0]
        kind = "power_lut_template" if key.endswith("power") else "lu_table_template"
        # A template of the other kind is the wrong one only if both kinds have the name.
        others = (t for (_, name), t in self._templates.items() if name == group.name)
        template = self._templates.get((kind, group.name)) or next(others, group)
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


def _summed(tables: list[LookupTable]) -> tuple[LookupTable, ...]:
    """Those with the same indexes added up, which saves look-ups."""
    alike = defaultdict(list)
    for table in tables:
        alike[table.rows, table.columns].append(table.values)
    return tuple(
        LookupTable(
            *indexes,
            tuple(tuple(map(sum, zip(*rows, strict=True))) for rows in zip(*grids, strict=True)),
        )
        for indexes, grids in alike.items()
    )


def _related(group: Group, inputs: list[str]) -> list[int]:
    names = group["related_pin"].split() or inputs
    return [inputs.index(name) for name in names if name in inputs]


def _sense(logic: str, pin: int, count: int) -> str:
    """The `timing_sense` that a logic cell's function implies, for an arc that states none."""
    changes = set()
    for row in range(1 << count) if logic else ():
        low, high = (
            evaluator(logic)([level if n == pin else row >> n & 1 for n in range(count)]) & 1
            for level in (0, 1)
        )
        changes.add(high - low)
    changes.discard(0)
    return "positive_unate" if changes == {1} else "negative_unate" if changes == {-1} else ""
