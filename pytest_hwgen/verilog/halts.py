"""Tells a `$finish` that can run from one behind a parameter check that holds."""

from collections.abc import Iterator
from typing import Any

from pyslang import ast
from pyslang.ast import ExpressionKind, StatementKind, SymbolKind

from pytest_hwgen.verilog.slang import SKIP
from pytest_hwgen.verilog.tree import is_known

HALTS = ("$finish", "$stop")


def reachable_calls(root: Any, tasks: tuple[str, ...] = HALTS) -> list[Any]:
    """The calls of these tasks in the elaborated design that no constant condition rules out."""
    context = ast.EvalContext(root)
    found, pending = [], [root]

    def call(expression: Any) -> None:
        if expression.subroutineName in tasks:
            found.append(expression)

    def choice(statement: Any) -> object:
        pending.extend(filter(None, _possible_branches(statement, context)))
        return SKIP

    table = {
        ExpressionKind.Call: call,
        StatementKind.Conditional: choice,
        StatementKind.Case: choice,
        SymbolKind.GenerateBlock: lambda block: SKIP if block.isUninstantiated else None,
    }
    while pending:
        pending.pop().visit(lookup_table=table)
    return found


def _possible_branches(statement: Any, context: Any) -> Iterator[Any]:
    def constant(expression: Any) -> Any:
        value = expression.eval(context)
        return value if is_known(value) else None

    if statement.kind is StatementKind.Conditional:
        values = [constant(condition.expr) for condition in statement.conditions]
        if not any(value is not None and not value.isTrue() for value in values):
            yield statement.ifTrue
        if not all(value is not None and value.isTrue() for value in values):
            yield statement.ifFalse
        return
    selector = constant(statement.expr)
    for item in statement.items:
        labels = [constant(label) for label in item.expressions]
        if selector is not None and any(label == selector for label in labels if label is not None):
            yield item.stmt
            return
        if selector is None or any(label is None for label in labels):
            yield item.stmt
    yield statement.defaultCase
