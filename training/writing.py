"""Writes one architecture in one style."""

import functools
import random

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.ports import Port
from training.nets import Net

_IN_MODULES = 0.3
_PLAIN = 0.3
"""How often a style keeps to a habit's first form, apart from picking it by chance."""


def write(output: Net, inputs: list[Net], top: str, style: random.Random) -> Design:
    names = {net: net.habit for net in inputs}
    declarations: list[str] = []
    statements: list[str] = []
    modules: list[str] = []
    in_modules = style.random() < _IN_MODULES

    @functools.cache
    def liking(habit: str) -> float:
        return 0 if style.random() < _PLAIN else style.random()

    def name(net: Net) -> str:
        if net in names:
            return names[net]
        names[net] = own = f"n{len(names)}"
        declarations.append(f"logic {_range(net)} {own};")
        form = net.forms[int(liking(net.habit) * len(net.forms))]
        operands = [name(operand) for operand in form.operands]
        if in_modules and operands and style.random() < _IN_MODULES:
            pins = [f"i{index}" for index in range(len(operands))]
            body = form.text.format(*pins, y="y", w=net.width)
            modules.append(
                _module(f"{top}_{own}", dict(zip(pins, form.operands, strict=True)), net, body)
            )
            statements.append(f"{top}_{own} u_{own}({', '.join(operands)}, {own});")
        else:
            statements.append(form.text.format(*operands, y=own, w=net.width))
        return own

    statements.append(f"assign y = {name(output)};")
    style.shuffle(statements)
    body = "\n".join(declarations + statements)
    modules.append(_module(top, {net.habit: net for net in inputs}, output, body))
    ports = [Port(net.habit, "input", net.width) for net in inputs]
    return Design(top, "\n".join(modules), (*ports, Port("y", "output", output.width)))


def _module(name: str, inputs: dict[str, Net], output: Net, body: str) -> str:
    ports = "".join(f"input {_range(net)} {pin}, " for pin, net in inputs.items())
    return f"module {name}({ports}output logic {_range(output)} y);\n{body}\nendmodule"


def _range(net: Net) -> str:
    return f"[{net.width - 1}:0]"
