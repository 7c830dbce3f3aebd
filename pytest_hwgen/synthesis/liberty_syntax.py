"""Liberty's groups and Boolean expressions. For use inside `process.call`."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from libparse import LibertyParser

from pytest_hwgen.synthesis.liberty_files import LibertyError

# As Python's operators of the same rank: Liberty's XOR binds tighter than its AND.
_AS_PYTHON = {"!": "~", "'": ".inverse", "^": "*", "*": "&", "+": "|"}
_OPERATORS = {ast.Mult: " ^ ", ast.BitAnd: " & ", ast.BitOr: " | "}


class Group:
    def __init__(self, node: Any) -> None:
        self.kind: str = node.id
        self.arguments = [_unquoted(argument) for argument in node.args]
        self._children = node.children
        self._last = {child.id: child for child in self._children}

    @property
    def name(self) -> str:
        return self.arguments[0]

    def __getitem__(self, key: str) -> str:
        """An attribute's value, its values with commas between them, or nothing."""
        child = self._last.get(key)
        return ",".join(map(_unquoted, child.args or [child.value])) if child else ""

    def flag(self, key: str) -> bool:
        return self[key].lower() == "true"

    def groups(self, *kinds: str) -> list["Group"]:
        return [Group(child) for child in self._children if child.id in kinds]


def parse_library(text: str) -> Group:
    # The parser reads only a file, stops after one statement, and exits if there is none.
    path = Path("cells.lib")
    path.write_text(f"file () {{ {text}\n}}\n", encoding="utf-8")
    try:
        with path.open(encoding="utf-8") as file:
            statements = LibertyParser(file).ast.children
    except (RuntimeError, UnicodeDecodeError) as error:
        line, last = re.search(r"line (\d+)", repr(error)), text.rstrip().count("\n") + 1
        place = f"line {min(int(line[1]), last)}" if line else "it"
        raise LibertyError(f"{place} is not valid Liberty") from None
    if [statement.id for statement in statements] != ["library"]:
        raise LibertyError("it does not hold exactly one library")
    return Group(statements[0])


def expression(text: str, names: Mapping[str, str]) -> str:
    """In Python's operators and these names for the pins. Raises `KeyError` for another pin."""
    words = re.findall(r"\w+(?:\[\d+\])?|\S", text)
    python = " ".join(
        f"_{n}" if re.match(r"\w", word) else _AS_PYTHON.get(word, word)
        for n, word in enumerate(words)
    )
    python = re.sub(r"(?<=[\w)]) (?=[_(~])", "&", python)  # side by side means AND
    leaves = {"0": "0", "1": "~0", **names}

    def operands(node: ast.expr, operator: ast.operator) -> Iterator[str]:
        if isinstance(node, ast.BinOp) and type(node.op) is type(operator):
            yield from operands(node.left, operator)
            yield from operands(node.right, operator)
        else:
            yield write(node)

    def write(node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return leaves[words[int(name[1:])]]
            case ast.UnaryOp(ast.Invert(), operand) | ast.Attribute(operand, "inverse"):
                return f"~{write(operand)}".removeprefix("~~")
            case ast.BinOp(op=operator) if type(operator) in _OPERATORS:
                return f"({_OPERATORS[type(operator)].join(sorted(operands(node, operator)))})"
        raise ValueError(f"{text} is no Boolean expression")

    return write(ast.parse(python, mode="eval").body)


def _unquoted(value: str) -> str:
    return value.strip('"').replace("\\\n", "").strip()
