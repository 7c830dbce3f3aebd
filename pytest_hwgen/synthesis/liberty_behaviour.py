"""Works out what a Liberty cell does: logic, a flop, a latch or a clock gate."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_hwgen.synthesis.cells import CellKind, PinRole, evaluator
from pytest_hwgen.synthesis.liberty_syntax import Group, expression

_CONTROLS: dict[str, PinRole] = {
    "clocked_on": "clock",
    "enable": "clock",
    "clear": "clear",
    "preset": "preset",
}
_MOST_DATA_PINS = 6


class Unusable(Exception):
    """The cell is of a kind that the flow never chooses."""


@dataclass(frozen=True)
class Behaviour:
    kind: CellKind
    functions: dict[str, str]
    """The function of each output and, in a flop or latch, of each state variable."""
    roles: dict[PinRole, tuple[int, bool]] = field(default_factory=dict)
    tied_high: tuple[int, ...] = ()


def pin_expression(text: str, names: Mapping[str, str]) -> str:
    """Raises `Unusable` for an expression that reads an internal node."""
    try:
        return expression(text, names)
    except KeyError:
        raise Unusable from None


def behaviour(cell: Group, inputs: dict[str, Group], outputs: dict[str, Group]) -> Behaviour:
    if cell["clock_gating_integrated_cell"]:
        return _clock_gate(cell, inputs, outputs)
    names = {name: f"p[{number}]" for number, name in enumerate(inputs)}
    storage = cell.groups("ff", "latch")
    if len(storage) > 1 or not all(pin["function"] for pin in outputs.values()):
        raise Unusable
    if storage:
        return _storage(storage[0], names, outputs)
    if len(outputs) > 1:
        raise Unusable
    return Behaviour("logic", {n: pin_expression(p["function"], names) for n, p in outputs.items()})


def _clock_gate(cell: Group, inputs: dict[str, Group], outputs: dict[str, Group]) -> Behaviour:
    roles: dict[PinRole, tuple[int, bool]] = {}
    for number, pin in enumerate(inputs.values()):
        if pin.flag("clock_gate_clock_pin"):
            roles["clock"] = number, False
        elif pin.flag("clock_gate_enable_pin"):
            roles["data"] = number, False
    rising = cell["clock_gating_integrated_cell"].startswith("latch_posedge")
    if not rising or len(roles) != 2 or len(outputs) != 1:
        raise Unusable
    return Behaviour("gate", dict.fromkeys(outputs, ""), roles)


def _storage(group: Group, names: dict[str, str], outputs: dict[str, Group]) -> Behaviour:
    roles: dict[PinRole, tuple[int, bool]] = {}
    for key, role in _CONTROLS.items():
        if text := group[key]:
            match = re.fullmatch(r"(~?)p\[(\d+)\]", pin_expression(text, names))
            if match is None:
                raise Unusable
            roles[role] = int(match[2]), bool(match[1])
    text = group["next_state"] or group["data_in"]
    if not text or "clock" not in roles:
        raise Unusable

    def state(pin: int) -> dict[str, str]:
        return dict(zip(group.arguments, (f"p[{pin}]", f"~p[{pin}]"), strict=False))

    next_state = pin_expression(text, names | state(len(names)))
    others = sorted(set(range(len(names))) - {pin for pin, _ in roles.values()})
    # A pin that is neither a control nor data is a second clock, or saves the state.
    if len(others) > _MOST_DATA_PINS or not all(f"p[{pin}]" in next_state for pin in others):
        raise Unusable
    roles["data"], tied_high = _data_pin(next_state, others, len(names))
    functions = {name: pin_expression(pin["function"], state(0)) for name, pin in outputs.items()}
    kind: CellKind = "flop" if group.kind == "ff" else "latch"
    return Behaviour(kind, state(0) | functions, roles, tied_high)


def _data_pin(
    next_state: str, pins: list[int], state: int
) -> tuple[tuple[int, bool], tuple[int, ...]]:
    """The pin that alone decides the next state, and the pins to tie high for that.

    That makes a plain flop of a scan or enable flop. The fewest are tied high, so scan stays off.
    """
    data, stored = 0b1010, 0b1100  # every pair of values
    for count in range(len(pins)):
        for pin in pins:
            for high in itertools.combinations([p for p in pins if p != pin], count):
                values = [-(n in high) for n in range(state)] + [stored]
                values[pin] = data
                result = evaluator(next_state)(values) & 0b1111
                if result in (data, data ^ 0b1111):
                    return (pin, result != data), high
    raise Unusable
