"""Finds legal constructs that Icarus 11, 12 or 13 compiles and then gets wrong.

A construct that any of them gets wrong is reported under all, so that a verdict does not depend on
the version. tests/verilog/test_hazards.py holds an example of each.
"""

from collections.abc import Callable
from typing import Any

from pyslang import ast
from pyslang.ast import BinaryOperator, ExpressionKind, StatementKind, SymbolKind

from pytest_hwgen.verilog.races import has_race
from pytest_hwgen.verilog.tree import (
    CONSTANTS,
    NAMES,
    SELECTS,
    every,
    is_increment,
    root_of,
    unconverted,
)

_BIT_COUNTS = ("$countones", "$countbits", "$onehot", "$onehot0", "$isunknown")
_ARRAY_QUERIES = ("$bits", "$size", "$left", "$right", "$low", "$high", "$increment")
_ARITHMETIC = (
    BinaryOperator.Add,
    BinaryOperator.Subtract,
    BinaryOperator.Multiply,
    BinaryOperator.LogicalShiftLeft,
)
_EXTENDED_RIGHTLY = (ExpressionKind.NamedValue, ExpressionKind.IntegerLiteral)
_NEED_WHOLE_OPERAND = (
    BinaryOperator.Divide,
    BinaryOperator.Mod,
    BinaryOperator.LogicalShiftLeft,
    BinaryOperator.LogicalShiftRight,
    BinaryOperator.ArithmeticShiftLeft,
    BinaryOperator.ArithmeticShiftRight,
)
_NEED_SIGN = (
    BinaryOperator.ArithmeticShiftRight,
    BinaryOperator.Divide,
    BinaryOperator.Mod,
    BinaryOperator.LessThan,
    BinaryOperator.LessThanEqual,
    BinaryOperator.GreaterThan,
    BinaryOperator.GreaterThanEqual,
)
_WIDENED_BY_CONTEXT = (
    ExpressionKind.BinaryOp,
    ExpressionKind.UnaryOp,
    ExpressionKind.ConditionalOp,
)


def misleads_icarus(root: Any) -> bool:
    """Whether the elaborated design, its packages included, has such a construct."""
    return any(_CHECKS[node.kind](node) for node in every(root, *_CHECKS)) or has_race(root)


def _parameter(parameter: Any) -> bool:
    """12 and 13 misread strings. All widen a parameter without a type, so that it can't wrap."""
    written = parameter.declaredType.typeSyntax
    is_untyped = written is not None and not str(written).strip()
    return bool(parameter.type.isString or (is_untyped and _can_wrap(parameter.initializer)))


def _process(block: Any) -> bool:
    """All hang on an always_comb with `repeat (signal)`, and 13 on one with `forever`."""
    if block.procedureKind is ast.ProceduralBlockKind.AlwaysComb:
        return bool(every(block, StatementKind.ForeverLoop)) or any(
            _reads(loop.count) for loop in every(block, StatementKind.RepeatLoop)
        )
    # All drop the dead branch of `always @* y = PARAMETER ? 0 : x`, and then never run it.
    body = block.body
    if body.kind is StatementKind.Timed and body.timing.kind is ast.TimingControlKind.ImplicitEvent:
        choices = [(c, c.ifTrue, c.ifFalse) for c in every(body, StatementKind.Conditional)]
        choices += [(c, c.left, c.right) for c in every(body, ExpressionKind.ConditionalOp)]
        return any(
            not _reads(choice.conditions[0].expr)
            and _reads(choice) == _reads(body) > 0
            and not all(map(_reads, filter(None, branches)))
            for choice, *branches in choices
        )
    return False


def _foreach(loop: Any) -> bool:
    """Icarus 11 and 12 run `foreach` upwards over [7:0]."""
    return any(
        index.loopVar and index.range and index.range.left > index.range.right
        for index in loop.loopDims
    )


def _call(call: Any) -> bool:
    if not call.isSystemCall:
        # All pass `ref` arguments by value. In 12, a void function wakes no always_comb.
        function = call.subroutine
        if not any(map(_reads, call.arguments)) and _loses_sign(function, set()):
            return True
        return (function.subroutineKind is ast.SubroutineKind.Function and call.type.isVoid) or any(
            argument.direction is ast.ArgumentDirection.Ref for argument in function.arguments
        )
    if call.subroutineName in _BIT_COUNTS:  # all count stray bits in an unstored value
        return root_of(call.arguments[0]) is None
    if call.subroutineName not in _ARRAY_QUERIES:
        return False
    # 11 and 12 miscompute these for an unpacked array, and for a part of a variable.
    subject = call.arguments[0]
    if _is_array(subject):
        return bool(call.subroutineName != "$size" or subject.kind in SELECTS)
    return call.subroutineName != "$bits" and subject.kind in SELECTS


def _loses_sign(function: Any, seen: set[str]) -> bool:
    """In a constant call, 11 and 12 lose the sign of what they widen, and of results from it."""
    seen.add(function.hierarchicalPath)
    return any(
        cast.type.isSigned
        and cast.operand.type.bitWidth < cast.type.bitWidth
        and _reads(cast.operand)
        for operation in every(function.body, ExpressionKind.BinaryOp)
        if operation.op in _NEED_SIGN and operation.left.type.isSigned
        for cast in every(operation, ExpressionKind.Conversion)
    ) or any(
        _loses_sign(call.subroutine, seen)
        for call in every(function.body, ExpressionKind.Call)
        if not call.isSystemCall and call.subroutine.hierarchicalPath not in seen
    )


def _element(select: Any) -> bool:
    whole = select.value.type
    if _is_array(select.value):
        # 11 doesn't wrap `m[i + 1'b1]`. 12 and 13 swap the dimensions of an array of a typedef.
        return _can_wrap(select.selector) or (_is_array(select) and select.type.isAlias)
    # 11 and 12 err on the sign of a packed array's element. 12 and 13 misread a string's.
    is_signed = whole.isIntegral and (whole.isSigned or select.type.isSigned)
    return bool(whole.isString or (is_signed and select.type.bitWidth > 1))


def _member(select: Any) -> bool:
    """11 loses a member's sign and misreads a range other than [n:0]. 12 errs in nested structs."""
    member = select.type
    return bool(
        member.isSigned
        or (member.isPackedArray and member.fixedRange.right != 0)
        or select.value.kind is ExpressionKind.MemberAccess
    )


def _assignment(assignment: Any) -> bool:
    """11 and 12 copy arrays by index, not left to right. All cut the operand of `/=` or `>>=`."""
    if _is_array(assignment.left):
        return True
    if not assignment.isCompound:
        return False
    if assignment.op in _NEED_WHOLE_OPERAND:
        operand = unconverted(unconverted(assignment.right).right)
        if (operand.effectiveWidth or 0) > assignment.left.type.bitWidth:
            return True
    return _updates_array(assignment.left)


def _updates_array(target: Any) -> bool:
    """`m[2] += x` can give X in 11, and `m[i][3:0] += x` does in 12 and 13."""
    if (root := root_of(target)) is None or not _is_array(root):
        return False
    is_word = target.kind is ExpressionKind.ElementSelect and _is_array(target.value)
    return not (is_word and _reads(target.selector))


def _ports(instance: Any) -> bool:
    """11 and 12 misconnect array ports. All widen an input's value only after computing it."""
    for connection in instance.portConnections:
        value = connection.expression
        if value is None or connection.port.kind is not SymbolKind.Port:
            continue
        if _is_array(connection.port):
            return True
        if value.kind is not ExpressionKind.Assignment and _changes_when_widened(value):
            return True
    return False


def _changes_when_widened(value: Any) -> bool:
    width, value = value.type.bitWidth, unconverted(value)
    if value.kind is ExpressionKind.UnbasedUnsizedIntegerLiteral:
        return width > 1 and "0" not in str(value.syntax)
    if value.type.bitWidth < width:
        return bool(value.type.isSigned and value.kind not in _EXTENDED_RIGHTLY)
    return value.kind in _WIDENED_BY_CONTEXT and (value.effectiveWidth or width) < width


def _reads_default_zero(function: Any) -> bool:
    """An automatic `int` starts at 0 on each entry. In Icarus it starts at X or its last value."""
    outputs = [each for each in function.arguments if each.direction is ast.ArgumentDirection.Out]
    return any(
        variable.lifetime is ast.VariableLifetime.Automatic
        and not (variable.type.isFourState or variable.initializer)
        and not _is_set_first(variable, function.body)
        for variable in (*every(function, SymbolKind.Variable), *outputs)
    )


def _is_set_first(variable: Any, body: Any) -> bool:
    """Whether its first mention sets all of it, and is in no `if` without an `else`."""

    def mentions(part: Any) -> list[Any]:
        return [name for name in every(part, ExpressionKind.NamedValue) if name.symbol is variable]

    if not (found := mentions(body)):
        return True
    return any(
        assignment.left is found[0] and not assignment.isCompound and not mentions(assignment.right)
        for assignment in every(body, ExpressionKind.Assignment)
    ) and not any(
        choice.ifFalse is None
        and 0 < len(inside := mentions(choice)) < len(found)
        and inside[0] is found[0]
        for choice in every(body, StatementKind.Conditional)
    )


def _can_wrap(value: Any) -> bool:
    """Whether it has arithmetic on fewer than 32 bits."""
    return value is not None and any(
        operation.op in _ARITHMETIC and operation.type.bitWidth < 32
        for operation in every(value, ExpressionKind.BinaryOp)
    )


def _reads(part: Any) -> int:
    """How many times a statement or expression reads a signal."""
    mentions = sum(name.symbol.kind not in CONSTANTS for name in every(part, *NAMES))
    return mentions - sum(not each.isCompound for each in every(part, ExpressionKind.Assignment))


def _is_array(value: Any) -> bool:
    return bool(value.type.isUnpackedArray and value.type.hasFixedRange)


_CHECKS: dict[Any, Callable[[Any], bool]] = {
    StatementKind.ForeachLoop: _foreach,
    ExpressionKind.Call: _call,
    ExpressionKind.ElementSelect: _element,
    ExpressionKind.MemberAccess: _member,
    ExpressionKind.Assignment: _assignment,
    ExpressionKind.UnaryOp: lambda step: is_increment(step) and _updates_array(step.operand),
    # 13 does not cut the items of `'{a, b}` to a packed element's width.
    ExpressionKind.SimpleAssignmentPattern: lambda pattern: pattern.type.isIntegral,
    SymbolKind.Parameter: _parameter,
    SymbolKind.ProceduralBlock: _process,
    SymbolKind.Instance: _ports,
    SymbolKind.Subroutine: _reads_default_zero,
}
