"""Strips what has no effect on the circuit: printing, assertions, delays and attributes."""

import re
from collections.abc import Callable

from pyslang.parsing import Token, TokenKind
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.verilog.layout import Word
from pytest_hwgen.verilog.slang import SKIP, Syntax, find, kinds, refuse, tokens

_PRINTS = re.compile(
    r"\$(?:(?:display|write|strobe|monitor)[bho]?|monitoro(?:n|ff)|info|warning|error"
    r"|timeformat|printtimescale|assert(?:on|off|kill))"
)
_DELAYS = kinds("DelayControl Delay3 OneStepDelay")
_NOTES = kinds(
    """AttributeInstance TimeUnitsDeclaration SpecifyBlock FinalBlock ElabSystemTask EmptyMember
    ConcurrentAssertionMember ImmediateAssertionMember PropertyDeclaration SequenceDeclaration
    DefaultDisableDeclaration DefaultClockingReference ClockingDeclaration"""
)
_IMMEDIATE_ASSERTIONS = kinds(
    "ImmediateAssertStatement ImmediateAssumeStatement ImmediateCoverStatement"
)
_ASSERTIONS = _IMMEDIATE_ASSERTIONS | kinds(
    """AssertPropertyStatement AssumePropertyStatement CoverPropertyStatement CoverSequenceStatement
    RestrictPropertyStatement ExpectPropertyStatement"""
)
_PROCESSES = kinds("AlwaysBlock AlwaysCombBlock AlwaysFFBlock AlwaysLatchBlock InitialBlock")
_BLOCKS = kinds("SequentialBlockStatement ParallelBlockStatement")
_LOOPS = kinds("ForLoopStatement ForeachLoopStatement LoopStatement ForeverStatement")
_STATEMENTS = (
    _ASSERTIONS
    | _BLOCKS
    | kinds("EmptyStatement ExpressionStatement ConditionalStatement CaseStatement")
    | kinds("TimingControlStatement")
)
_SEQUENCES = _BLOCKS | kinds("FunctionDeclaration TaskDeclaration")
_GENERATES = kinds("IfGenerate ElseClause LoopGenerate StandardCaseItem DefaultCaseItem")
_CHOICES = kinds("ConditionalStatement CaseStatement IfGenerate CaseGenerate")
_ASSIGNMENTS = kinds("AssignmentExpression NonblockingAssignmentExpression")
_SIDE_EFFECTS = [
    kind for kind in Kind if kind.name.endswith(("AssignmentExpression", "crementExpression"))
]


def words(unit: Syntax) -> list[Word]:
    """The node's tokens, without the stripped parts. Raises `Rejected` for a waveform delay."""
    found: list[Word] = []

    def add(text: str, part: Syntax) -> None:
        found.extend(Word(word, part.getFirstToken()) for word in text.split())

    def visit(part: Syntax) -> object:
        if isinstance(part, Token):
            if text := part.rawText:
                found.append(Word(text, part, part.kind is TokenKind.Identifier))
            return None
        if part.kind in _IMMEDIATE_ASSERTIONS and _may_assign(part.expr):
            add("begin if", part)  # `assert ($cast(a, b))` still has to set `a`
            found.extend(words(part.expr))
            add("; end", part)
            return SKIP
        rule = _RULES.get(part.kind)
        replacement = rule(part) if rule else None
        if replacement is None:
            return None
        add(replacement, part)
        return SKIP

    unit.visit(visit)
    return found


def _member(member: Syntax) -> str | None:
    if member.kind in _PROCESSES and not _idle(member.statement, whole=True):
        _check_delays(member)
        return None
    needs_a_member = member.kind is not Kind.AttributeInstance and member.parent.kind in _GENERATES
    return "begin end" if needs_a_member else ""


def _statement(statement: Syntax) -> str | None:
    if not _idle(statement):
        return None
    return "" if statement.parent.kind in _SEQUENCES else ";"


def _else(clause: Syntax) -> str | None:
    """Strips an idle `else`, unless an outer `else` would then bind to this `if`."""
    if clause.parent.kind is not Kind.ConditionalStatement or not _idle(clause.clause):
        return None
    outer = clause.parent.parent
    while outer.kind is Kind.ElseClause:
        outer = outer.parent.parent
    return "" if outer.kind in _SEQUENCES else None


def _label(clause: Syntax) -> str | None:
    """Strips the name that is repeated after `end` or `endmodule`."""
    closes = clause.parent.getLastToken().location == clause.name.location
    return "" if closes else None


def _number(literal: Syntax) -> str:
    return "".join(token.rawText for token in literal if token)


_RULES: dict[Kind, Callable[[Syntax], str | None]] = {
    **dict.fromkeys(_NOTES | _PROCESSES, _member),
    **dict.fromkeys(_STATEMENTS, _statement),
    **dict.fromkeys(_DELAYS, lambda delay: ""),
    Kind.ElseClause: _else,
    Kind.NamedBlockClause: _label,
    Kind.IntegerVectorExpression: _number,
}


def _idle(statement: Syntax, *, whole: bool = False) -> bool:
    """Whether the statement changes nothing.

    A wait or a loop counts as idle only with `whole`, when the statement is an entire process.
    """
    kind = statement.kind
    if kind in _IMMEDIATE_ASSERTIONS:
        return not _may_assign(statement.expr)
    if kind is Kind.EmptyStatement or kind in _ASSERTIONS:
        return True
    if kind is Kind.ExpressionStatement:
        return _only_prints(statement)
    if kind in _BLOCKS:
        return all(
            _idle(item, whole=whole) or (whole and item.kind is Kind.DataDeclaration)
            for item in statement.items
        )
    if kind is Kind.ConditionalStatement:
        other = statement.elseClause
        return (
            _idle(statement.statement, whole=whole)
            and (other is None or _idle(other.clause, whole=whole))
            and not _may_assign(statement.predicate)
        )
    if kind is Kind.CaseStatement:
        return all(
            _idle(item.statement if item.kind is Kind.PatternCaseItem else item.clause, whole=whole)
            for item in statement.items
        ) and not _may_assign(statement.expr)
    if kind is Kind.TimingControlStatement:
        passes = whole or statement.timingControl.kind in _DELAYS
        return passes and _idle(statement.statement, whole=whole)
    if kind in _LOOPS and whole:
        # Without a wait, `forever` and `while` hang a simulator, so they stay and time out.
        bounded = kind in (Kind.ForLoopStatement, Kind.ForeachLoopStatement)
        waits = bool(find(statement, Kind.TimingControlStatement))
        return (bounded or waits) and _idle(statement.statement, whole=True)
    return False


def _may_assign(expression: Syntax) -> bool:
    """Whether it has an assignment, a `$cast` or a call of a function with an output argument."""
    if find(expression, *_SIDE_EFFECTS):
        return True
    calls = find(expression, Kind.InvocationExpression)
    if not (called := {call.left.getLastToken().valueText for call in calls}):
        return False
    return "$cast" in called or any(
        token.rawText in ("output", "inout", "ref")
        for function in find(_ancestors(expression)[-1], Kind.FunctionDeclaration)
        if function.prototype.name.getLastToken().valueText in called
        for token in tokens(function)
    )


def _only_prints(statement: Syntax) -> bool:
    call = statement.expr
    name = call.left if call.kind is Kind.InvocationExpression else call
    if name.kind is not Kind.SystemName:
        return False
    task = name.systemIdentifier.valueText
    if task == "$fatal":  # under a condition, it acts as an assertion
        return any(outer.kind in _CHOICES for outer in _ancestors(statement))
    return bool(_PRINTS.fullmatch(task))


def _ancestors(node: Syntax) -> list[Syntax]:
    found = []
    while (node := node.parent) is not None:
        found.append(node)
    return found


def _check_delays(process: Syntax) -> None:
    """Refuse a delay that makes a waveform: without it, this would be another design."""
    delays = find(process, *_DELAYS)
    if not delays:
        return
    waits = find(process, Kind.EventControlWithExpression, Kind.EventControl)
    waits += find(process, Kind.ImplicitEventControl, Kind.WaitStatement)
    for delay in delays:
        outer = _ancestors(delay)
        repeats = process.kind is Kind.AlwaysBlock or any(node.kind in _LOOPS for node in outer)
        if (repeats and not waits) or _overwrites(delay, process, timed=not waits):
            cause = "this delay makes a waveform, which no circuit can. Count clock cycles instead."
            refuse(cause, delay)


def _overwrites(delay: Syntax, process: Syntax, *, timed: bool) -> bool:
    """Whether some signal is assigned both before and after the delay."""
    statement = delay.parent
    while statement.kind not in _STATEMENTS and statement.parent is not None:
        statement = statement.parent
    if not timed and statement.parent.kind not in _BLOCKS:
        return False
    position = delay.getFirstToken().location
    assignments = [
        assignment
        for assignment in find(process if timed else statement.parent, *_ASSIGNMENTS)
        if timed or _sibling(assignment, statement)
    ]
    sides: tuple[set[str], set[str]] = (set(), set())
    for assignment in assignments:
        later = position < assignment.getLastToken().location
        sides[later].add("".join(str(assignment.left).split()))
    return bool(sides[0] & sides[1])


def _sibling(assignment: Syntax, statement: Syntax) -> bool:
    outer = assignment.parent.parent
    while outer.kind is Kind.TimingControlStatement:
        outer = outer.parent
    return outer.kind in _BLOCKS and outer.sourceRange == statement.parent.sourceRange
