"""Rewrites legal constructs that Yosys refuses or misreads. For use inside `process.call`.

Each rule keeps what the source means in simulation. Where it can't, it leaves the construct for
Yosys to refuse.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pyslang.ast import ArgumentDirection, ExpressionKind, StatementKind, SymbolKind
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.verilog import slang
from pytest_hwgen.verilog.slang import Syntax, find, kinds
from pytest_hwgen.verilog.tree import CONSTANTS, every, root_of, written

_Edit = tuple[int, int, str]
"""The start and end of some text, and what replaces it."""

_LOOPS = kinds(
    "ForLoopStatement ForeachLoopStatement LoopStatement DoWhileStatement ForeverStatement"
)
# What may have a side effect, and so must not be copied.
_EFFECT = re.compile(r"\+\+|--|[^=!<>]=[^=]|(?<![.\w])\w+\((?!\))")
_REDUCTIONS = {"sum": "+", "product": "*", "and": "&", "or": "|", "xor": "^"}


def rewritten(design: Design) -> Design:
    """The same circuit, in constructs that Yosys reads."""
    while True:
        source = _Source(design)
        edits = next((found for rule in _RULES if (found := list(rule(source)))), None)
        if edits is None:
            return design
        design = source.edited(edits)


def cut_short(design: Design, turns: int, at_cut: str) -> Design:
    """Limits each loop that may end on data to `turns`. One that would go on runs `at_cut`."""
    source = _Source(design)
    loops = every(source.root, StatementKind.ForLoop, StatementKind.WhileLoop)
    counted = [loop for loop in loops if loop.kind is StatementKind.ForLoop]
    fixed = {symbol for loop in counted for step in loop.steps for symbol in _written(step)}
    edits: list[_Edit] = []
    for loop in {_span(loop.syntax): loop for loop in loops if not _is_fixed(loop, fixed)}.values():
        cut = f"if ({source.fresh}++ == {turns}) begin {at_cut} break; end"
        edits += _wrapped(loop.syntax, f"begin automatic int {source.fresh} = 0;", "end")
        edits += _wrapped(loop.syntax.statement, f"begin {cut}", "end")
    return source.edited(edits)


class _Source:
    def __init__(self, design: Design) -> None:
        self._design = design
        self._compilation = slang.elaborate(design.source, design.top)
        self.root: Any = self._compilation.getRoot()
        self.syntax: Syntax = self._compilation.getSyntaxTrees()[0].root
        self.fresh = f"v{digest(design.source)[:12]}"
        """A name that the source does not use."""

    def text(self, node: Syntax) -> str:
        return self._design.source[slice(*_span(node))]

    def edited(self, edits: Iterable[_Edit]) -> Design:
        """An edit inside another is left for the next pass."""
        text, position = self._design.source, 0
        parts: list[str] = []
        for start, end, new in sorted(edits, key=lambda e: (e[0], e[0] != e[1], -e[1])):
            if start >= position:
                parts += text[position:start], f" {new} "
                position = end
        return Design(self._design.top, "".join(parts) + text[position:], self._design.ports)


def _initial_values(source: _Source) -> Iterator[_Edit]:
    """`initial q <= 0` becomes `initial q = 0`."""
    for block in find(source.syntax, Kind.InitialBlock):
        for assignment in find(block, Kind.NonblockingAssignmentExpression):
            start = assignment.operatorToken.location.offset
            yield start, start + 2, "="


def _primitives(source: _Source) -> Iterator[_Edit]:
    """A combinational user-defined primitive becomes a module, which is X where no row fits."""
    for primitive in find(source.syntax, Kind.UdpDeclaration):
        name = primitive.name.valueText
        header, _, table = re.sub(r"\s", " ", source.text(primitive)).partition(" table ")
        rows = [row.replace(" ", "").lower().split(":") for row in table.split(";")[:-1]]
        if not rows or re.search(r"\breg\b", header):
            continue
        inputs = [f"i{n}" for n in range(len(rows[0][0]))]
        choices = ""
        for levels, value in rows:
            pairs = zip(inputs, levels, strict=True)
            tests = [f"{pin} == {level}" for pin, level in pairs if level in "01"]
            if "x" not in levels:
                choices += f"{' && '.join(tests) or 1} ? 1'b{value} : "
        ports = f"output o, input {', '.join(inputs)}"
        yield *_span(primitive), f"module {name}({ports}); assign o = {choices} 1'bx; endmodule"
        # Unlike a module's instance, a primitive's needs no name.
        for statement in find(source.syntax, Kind.HierarchyInstantiation):
            for instance in slang.nodes(statement.instances):
                if statement.type.valueText == name and not instance.decl:
                    start = _span(instance)[0]
                    yield start, start, f"{source.fresh}_{start}"


def _disable(source: _Source) -> Iterator[_Edit]:
    """The innermost block that disables itself becomes a loop of one turn, left by `break`."""
    done = source.fresh
    for block in reversed(find(source.syntax, Kind.SequentialBlockStatement)):
        label = block.blockName or block.label
        exits = [
            statement
            for statement in find(block, Kind.DisableStatement)
            if label and source.text(statement.name) == label.name.valueText
        ]
        # The new loop would catch a `break` or `continue` that is meant for one around the block.
        if exits and all(_loops_between(jump, block) for jump in find(block, Kind.JumpStatement)):
            yield from _wrapped(block, f"for (bit {done} = 0; !{done}; {done} = 1)", "")
            loops = {_span(loop): loop for each in exits for loop in _loops_between(each, block)}
            for loop in loops.values():
                yield from _wrapped(loop, "begin", f"if ({done}) break; end")
            yield from ((*_span(each), f"begin {done} = 1; break; end") for each in exits)
            return


def _other_loops(source: _Source) -> Iterator[_Edit]:
    """`do` becomes `for`, and `forever` becomes `while`."""
    first = source.fresh
    for loop in find(source.syntax, Kind.DoWhileStatement, Kind.ForeverStatement):
        header = "while (1)"
        if loop.kind is Kind.DoWhileStatement:
            header = f"for (bit {first} = 1; {first} || ({source.text(loop.expr)}); {first} = 0)"
        yield *_span(loop), f"{header} begin {source.text(loop.statement)} end"


def _ref(source: _Source) -> Iterator[_Edit]:
    """Yosys silently ignores `ref`. `inout` is the same, unless the variable has a second name."""
    for call, arguments in _calls(source, ArgumentDirection.Ref):
        shared = [root_of(actual) for actual in arguments.values()]
        names = [name.symbol for name in shared if name]
        inner = every(call.subroutine, ExpressionKind.Call, ExpressionKind.HierarchicalValue)
        if len(set(names) - _read(call.subroutine)) < len(shared) or not all(
            each.kind is ExpressionKind.Call and each.isSystemCall for each in inner
        ):
            raise Refused(f"a `ref` argument of {call.subroutineName} may be reached by two names")
        if not call.subroutine.syntax.prototype.portList:
            raise Refused(f"{call.subroutineName} declares a `ref` argument outside its header")
    for port in find(source.syntax, Kind.FunctionPort):
        if port.direction and port.direction.rawText == "ref":
            direction = "input" if port.constKeyword else "inout"
            yield _span(port)[0], port.direction.location.offset + len("ref"), direction


def _inout(source: _Source) -> Iterator[_Edit]:
    """An `inout` argument becomes an output that starts from one more input."""
    edits: dict[_Edit, None] = {}  # each once, though instances and calls share their text
    for call, arguments in _calls(source, ArgumentDirection.InOut):
        function, syntax = call.subroutine.syntax, _bare(call)
        ports, values = function.prototype.portList, [a.left.syntax for a in arguments.values()]
        if not (ports and function.items and all(values)) or _EFFECT.search(
            source.text(syntax.arguments)
        ):
            continue
        added = {name: f"{source.fresh}_{n}" for n, name in enumerate(arguments)}
        for port in slang.nodes(ports.ports):
            if port.direction and port.direction.rawText == "inout":
                start = port.direction.location.offset
                edits[start, start + len("inout"), "output"] = None
        given = zip(added.values(), map(source.text, values), strict=True)
        copies = "".join(f"{old} = {new}; " for old, new in added.items())
        for token, text in (
            (ports.closeParen, "".join(f", input type({old}) {new}" for old, new in added.items())),
            (function.items[0].getFirstToken(), f"{copies} begin"),
            (function.end, "end"),
            (syntax.getLastToken(), "".join(f", .{new}({value})" for new, value in given)),
        ):
            edits[token.location.offset, token.location.offset, text] = None
    yield from edits


def _calls(source: _Source, direction: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each call that has arguments of this direction, and those arguments by name."""
    for call in every(source.root, ExpressionKind.Call):
        if not call.isSystemCall:
            pairs = zip(call.subroutine.arguments, call.arguments, strict=True)
            if found := {formal.name: a for formal, a in pairs if formal.direction is direction}:
                yield call, found


def _typed_constructs(source: _Source) -> Iterator[_Edit]:
    """Rules that need types. Instances share their text, so they have to agree on the result."""
    rules = {
        StatementKind.RepeatLoop: _repeat,
        StatementKind.Conditional: _checked_cast,
        ExpressionKind.Call: _method,
        SymbolKind.NetAlias: _alias,
    }
    versions: defaultdict[tuple[int, int], set[str | None]] = defaultdict(set)
    for node in every(source.root, *rules):
        if node.syntax:
            versions[_span(node.syntax)].add(rules[node.kind](source, node))
    yield from ((*span, text) for span, (text, *others) in versions.items() if text and not others)


def _repeat(source: _Source, loop: Any) -> str:
    left, count = source.fresh, source.text(loop.syntax.expr)
    count = f"${'signed' if loop.count.type.isSigned else 'unsigned'}({count})"  # at its own width
    body = source.text(loop.syntax.statement)
    return f"for (longint {left} = {count}; {left} > 0; {left}--) {body}"


def _alias(source: _Source, alias: Any) -> str | None:
    """Whole nets, of which just one has a driver, become assignments from that one."""
    nets = list(alias.netReferences)
    if any(net.kind is not ExpressionKind.NamedValue for net in nets):
        return None
    driven = set(_written(source.root))
    drivers = [net for net in nets if net.symbol in driven or net.symbol.initializer]
    if len(drivers) != 1:
        return None
    first = source.text(drivers[0].syntax)
    others = (source.text(net.syntax) for net in nets if net is not drivers[0])
    return f"assign {', '.join(f'{name} = {first}' for name in others)};"


def _checked_cast(source: _Source, choice: Any) -> str | None:
    """In `if ($cast(...))` and `if (!$cast(...))`, the cast moves to before the `if`."""
    call, *more = (condition.expr for condition in choice.conditions)
    if call.kind is ExpressionKind.UnaryOp:
        call = call.operand
    if more or call.kind is not ExpressionKind.Call or not (parts := _cast(source, call)):
        return None
    fits, assignment = parts
    (start, end), (left, right) = _span(choice.syntax), _span(_bare(call))
    text, done = source.text(choice.syntax), source.fresh
    rest = f"{text[: left - start]} int'({done}) {text[right - start : end - start]}"
    return f"begin automatic bit {done} = {fits}; if ({done}) {assignment} {rest} end"


def _cast(source: _Source, call: Any) -> tuple[str, str] | None:
    """For `$cast` to an enum: the condition on which it succeeds, and its assignment."""
    if call.subroutineName != "$cast":
        return None
    syntax, kind = _bare(call), call.arguments[0].type.canonicalType
    if not kind.isEnum or _EFFECT.search(source.text(syntax.arguments)):
        return None
    target, value = map(source.text, slang.nodes(syntax.arguments.parameters))
    values = ", ".join(str(member.value) for member in kind)
    return f"({value}) inside {{{values}}}", f"{target} = {value};"


def _method(source: _Source, call: Any) -> str | None:
    """A method of an enum or an array, or `$cast` to an enum, as plain logic."""
    name, arguments = call.subroutineName, list(call.arguments)
    if not call.isSystemCall or name not in ("$cast", "next", "prev", *_REDUCTIONS):
        return None
    syntax = _bare(call)
    if name == "$cast":
        cast = syntax.parent.kind is Kind.ExpressionStatement and _cast(source, call)
        return f"if ({cast[0]}) {cast[1]} else" if cast else None
    text, kind = source.text(syntax), arguments[0].type.canonicalType
    if _EFFECT.search(text):
        return None
    values = [str(member.value) for member in kind] if kind.isEnum else []
    parts = re.fullmatch(rf"(.+?)\s*\.\s*{name}(?: ?\(\))?(?:\s*with\s*(\(.*\)))?", text, re.DOTALL)
    if not parts or not all(each.isSystemCall for each in every(call, ExpressionKind.Call)):
        return None
    subject, term = parts[1], parts[2] or "item"
    if values:
        step = 1 if name == "next" else -1
        choices = (
            f"{subject} == {value} ? {values[(n + step) % len(values)]} :"
            for n, value in enumerate(values)
        )
        return f"({' '.join(choices)} {kind.defaultValue})"
    if not kind.hasFixedRange or re.search(r"\bwith\b", term):
        return None
    around = re.split(r"(?<![.\w])item\b", term)
    indexes = range(kind.fixedRange.lower, kind.fixedRange.upper + 1)
    terms = (f"{subject}[{index}]".join(around) for index in indexes)
    return f"{call.type.bitWidth}'({f' {_REDUCTIONS[name]} '.join(terms)})"


_RULES = (_initial_values, _primitives, _disable, _other_loops, _ref, _inout, _typed_constructs)


def _is_fixed(loop: Any, counters: set[Any]) -> bool:
    """True for a `for` whose header reads only constants, and counters that its body never sets."""
    if loop.kind is not StatementKind.ForLoop or not loop.stopExpr:
        return False
    starts = [variable.initializer for variable in loop.loopVars if variable.initializer]
    header = [*starts, *loop.initializers, loop.stopExpr, *loop.steps]
    used = {symbol for part in header for symbol in _read(part)}
    endless = not _read(loop.stopExpr) or loop.stopExpr.kind is not ExpressionKind.BinaryOp
    return not endless and used <= counters - set(_written(loop.body))


def _read(node: Any) -> set[Any]:
    """The nets and variables that the node names."""
    symbols = (name.symbol for name in every(node, ExpressionKind.NamedValue))
    return {s for s in symbols if s.kind not in CONSTANTS}


def _written(node: Any) -> Iterator[Any]:
    return (root.symbol for part in written(node) if (root := root_of(part)))


def _bare(call: Any) -> Syntax:
    """The call's syntax, without parentheses round it."""
    syntax = call.syntax
    while syntax.kind is Kind.ParenthesizedExpression:
        syntax = syntax.expression
    return syntax


def _loops_between(node: Syntax, block: Syntax) -> list[Syntax]:
    loops = []
    while _span(node := node.parent) != _span(block):
        if node.kind in _LOOPS:
            loops.append(node)
    return loops


def _wrapped(node: Syntax, before: str, after: str) -> list[_Edit]:
    start, end = _span(node)
    return [(start, start, before), (end, end, after)]


def _span(node: Syntax) -> tuple[int, int]:
    return node.sourceRange.start.offset, node.sourceRange.end.offset
