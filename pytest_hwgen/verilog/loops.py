"""Unrolls loops with constant bounds, which Icarus then runs several times as fast.

    for (int i = 0; i < 3; i++) y[i] = a[2 - i];
    for (int i = 0; i < 3; i++) begin y[0] = a[2]; y[1] = a[1]; i = 2; y[i] = a[2 - i]; end

The loop and its last iteration stay, so the process is sensitive to the same signals and the
counter ends at the same value. Only two things become constants, since Icarus treats them the same
either way: an index within a plain vector, and an `if` that compares the counter with a constant.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pyslang import ast
from pyslang.ast import ExpressionKind, StatementKind, SymbolKind

from pytest_hwgen.core.design import Design
from pytest_hwgen.verilog.slang import elaborate, find, kinds
from pytest_hwgen.verilog.tree import every, is_known, root_of, written

_MOST_COPIES = 2048
_MOST_CHARACTERS = 500_000
# A body with these can't be copied: it declares names, or it jumps, waits or forks.
_NOT_COPIED = kinds(
    """DataDeclaration ParameterDeclarationStatement TypedefDeclaration NamedLabel NamedBlockClause
    ScopedName JumpStatement ReturnStatement DisableStatement TimingControlStatement WaitStatement
    ParallelBlockStatement"""
)
_UPDATES_A_PART = re.compile(r"\] ?(?:(?:[-+*/%&|^]|<<<?|>>>?)=|\+\+|--)|(?:\+\+|--) ?\w+\[")
_SUM = re.compile(r"[\w\s()+*/%-]+")
_COMPARISON = re.compile(r"\s*\w+ (?:[=!<>]=|[<>]) [\w\s+-]+")

_Span = tuple[int, int]


def unrolled(design: Design) -> Design | None:
    """The design with its loops unrolled, or None if it has no loop that can be."""
    compilation = elaborate(design.source, design.top)
    top = compilation.getRoot().topInstances[0]
    writer = _Writer(design.source, top)
    # Instances with different parameters share their source, so they have to agree.
    versions: dict[_Span, set[str | None]] = defaultdict(set)
    for loop in _outermost_loops(top):
        versions[_span(loop.body)].add(writer.unrolled_body(loop))
    edits = {
        (start, end): text
        for (start, end), (text, *others) in versions.items()
        if text and not others and not any(start <= at < end for at in design.module_names)
    }
    source = writer.edited((0, len(design.source)), edits)
    if not edits or len(source) > _MOST_CHARACTERS:
        return None
    names = [len(writer.edited((0, at), edits)) for at in design.module_names]
    return replace(design, source=source, module_names=tuple(names))


class _Writer:
    def __init__(self, source: str, top: Any) -> None:
        self._source = source
        self._context = ast.EvalContext(top)
        self._context.pushEmptyFrame()
        self._allowance = _MOST_COPIES

    def edited(self, span: _Span, edits: Mapping[_Span, str]) -> str:
        """The source in `span`, with the edits applied. An edit inside another is ignored."""
        parts, (position, last) = [], span
        for (start, end), text in sorted(edits.items()):
            if position <= start and end <= last:
                parts += [self._source[position:start], text]
                position = end
        return "".join([*parts, self._source[position:last]])

    def unrolled_body(self, loop: Any) -> str | None:
        """A body for the loop that runs all its iterations in the first."""
        counter, start = _counter(loop)
        body = _span(loop.body)
        if counter is None or not _can_copy(loop, counter, self._source[slice(*body)]):
            return None
        values = self._values(loop, counter, start)
        if len(values) < 3:
            return None
        fixable, inner = list(_fixable(loop.body)), _outermost_loops(loop.body)
        mention = re.compile(rf"\b{re.escape(counter.name)}\b")
        lines = []
        for value in values:
            edits = {}
            if value is not values[-1]:
                self._context.createLocal(counter, value)
                edits = {span: text for span, *part in fixable if (text := self._fixed(*part))}
            edits |= {
                _span(each.body): text for each in inner if (text := self.unrolled_body(each))
            }
            self._context.deleteLocal(counter)
            copy = self.edited(body, edits)
            # Other processes may watch a counter that the loop does not declare.
            if value is values[-1] or not loop.loopVars or mention.search(copy):
                copy = f"{counter.name} = {int(value.value)}; {copy}"
            lines.append(copy)
            self._allowance -= len(copy) // 256
            if self._allowance < 0:
                return None
        return "\n".join([" begin", *lines, "end "])

    def _values(self, loop: Any, counter: Any, start: Any) -> list[Any]:
        """The counter's value in each iteration, or nothing if they can't be known."""
        context = self._context
        values: list[Any] = []
        value = start.eval(context)
        while is_known(value) and self._allowance > 0:
            context.createLocal(counter, value)
            goes_on = loop.stopExpr.eval(context)
            known = is_known(goes_on) and is_known(loop.steps[0].eval(context))
            following = context.findLocal(counter).convertToInt()
            context.deleteLocal(counter)
            if not known:
                break
            if not goes_on.isTrue():
                return values
            values.append(value)
            value = following
            self._allowance -= 1
        return []

    def _fixed(self, expression: Any, allowed: range) -> str | None:
        value = expression.eval(self._context)
        return str(int(value.value)) if is_known(value) and int(value.value) in allowed else None


def _counter(loop: Any) -> tuple[Any, Any]:
    """The one `int` or `integer` that the loop steps, and the expression that it starts from."""
    starts = [(variable, variable.initializer) for variable in loop.loopVars] + [
        (start.left.symbol if start.left.kind is ExpressionKind.NamedValue else None, start.right)
        for start in loop.initializers
    ]
    if len(starts) == len(loop.steps) == 1 and loop.stopExpr:
        counter, start = starts[0]
        if counter and start and str(counter.type) in ("int", "integer"):
            return (counter, start) if re.fullmatch(r"\w+", counter.name) else (None, None)
    return None, None


def _can_copy(loop: Any, counter: Any, text: str) -> bool:
    if find(loop.body.syntax, *_NOT_COPIED) or _UPDATES_A_PART.search(text):
        return False
    if any(every(part, ExpressionKind.Call) for part in (loop.stopExpr, *loop.steps)):
        return False
    calls = every(loop.body, ExpressionKind.Call)
    if not loop.loopVars and not all(call.isSystemCall for call in calls):
        return False  # a function can set the module's counter
    changed = [*written(loop.body), *written(loop.stopExpr)]
    return all((root := root_of(target)) and root.symbol is not counter for target in changed)


def _fixable(body: Any) -> Iterator[tuple[_Span, Any, range]]:
    """Each expression that may become a number, with the numbers that it may become."""
    found = []
    for select in every(body, ExpressionKind.ElementSelect, ExpressionKind.RangeSelect):
        vector = select.value
        if vector.kind is not ExpressionKind.NamedValue or not vector.type.isSimpleBitVector:
            continue
        bits = vector.type.fixedRange
        if vector.symbol.kind is SymbolKind.Parameter or bits.right != 0:
            continue
        if select.kind is ExpressionKind.ElementSelect:
            found.append((select.selector, range(bits.left + 1), _SUM))
        elif select.selectionKind is ast.RangeSelectionKind.IndexedUp:
            found.append((select.left, range(bits.left + 2 - select.type.bitWidth), _SUM))
    for choice in every(body, StatementKind.Conditional):
        found.append((choice.conditions[0].expr, range(2), _COMPARISON))
    for expression, allowed, shape in found:
        if (
            expression.syntax
            and shape.fullmatch(str(expression.syntax))
            and not every(expression, ExpressionKind.Call)
            and any(
                name.symbol.kind is SymbolKind.Variable
                for name in every(expression, ExpressionKind.NamedValue)
            )
        ):
            yield _span(expression), expression, allowed


def _outermost_loops(root: Any) -> list[Any]:
    found = []

    def take(loop: Any) -> ast.VisitAction:
        found.append(loop)
        return ast.VisitAction.Skip

    root.visit(lookup_table={StatementKind.ForLoop: take})
    return found


def _span(part: Any) -> _Span:
    where = part.syntax.sourceRange
    return where.start.offset, where.end.offset
