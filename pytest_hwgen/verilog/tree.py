"""Helpers for walking the design that slang has elaborated."""

from collections.abc import Iterator
from typing import Any

from pyslang.ast import ExpressionKind, SymbolKind

NAMES = (ExpressionKind.NamedValue, ExpressionKind.HierarchicalValue)
CONSTANTS = (SymbolKind.Parameter, SymbolKind.EnumValue)
SELECTS = (ExpressionKind.ElementSelect, ExpressionKind.RangeSelect, ExpressionKind.MemberAccess)


def every(root: Any, *kinds: Any) -> list[Any]:
    """The symbols, statements or expressions of these kinds."""
    found: list[Any] = []
    root.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return found


def targets(left: Any) -> list[Any]:
    """The parts of an assignment's left side."""
    if left.kind is ExpressionKind.Concatenation:
        return [target for operand in left.operands for target in targets(operand)]
    return [left]


def written(part: Any) -> Iterator[Any]:
    """Each expression that this part of the design assigns to, increments or decrements."""
    for assignment in every(part, ExpressionKind.Assignment):
        yield from targets(assignment.left)
    for operation in every(part, ExpressionKind.UnaryOp):
        if is_increment(operation):
            yield operation.operand


def root_of(value: Any) -> Any:
    """The whole signal that an expression names or selects from, or None."""
    while value.kind in SELECTS:
        value = value.value
    return value if value.kind in NAMES else None


def unconverted(value: Any) -> Any:
    """The expression without the conversions that slang adds to fit it to its context."""
    while value.kind is ExpressionKind.Conversion and value.isImplicit:
        value = value.operand
    return value


def is_increment(operation: Any) -> bool:
    """Whether a unary operation is `++` or `--`."""
    return bool(operation.op.name.endswith("crement"))


def is_known(value: Any) -> bool:
    """Whether an expression evaluated to a constant without X or Z."""
    return value.value is not None and not value.hasUnknown()
