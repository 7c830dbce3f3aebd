"""Refuses whatever reaches outside the design or controls the simulation.

The rules read syntax, not the elaborated design. A generate branch that slang skips may be the one
that Icarus takes, where the two disagree on a constant or a testbench sets a parameter.
"""

import re
from collections.abc import Iterator
from typing import NoReturn

from pyslang.parsing import Token, TokenKind
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog.reach import DesignUnit
from pytest_hwgen.verilog.slang import Rejected, Syntax, find, kinds, line_of, nodes

_PURE_FUNCTIONS = re.compile(
    r"\$(?:signed|unsigned|clog2|bits|size|left|right|low|high|increment|dimensions"
    r"|unpacked_dimensions|countones|countbits|onehot0?|isunknown|cast|unit"
    r"|rtoi|itor|realtobits|bitstoreal|shortrealtobits|bitstoshortreal"
    r"|ceil|floor|ln|log10|exp|sqrt|pow|hypot|atan2|a?(?:sin|cos|tan)h?|)"
)
_KEYWORDS = {
    "force": "overrides a signal's drivers",
    "release": "overrides a signal's drivers",
    "bind": "puts code into another module",
    "program": "ends the simulation when it finishes",
    "class": "belongs in a testbench",
    "randcase": "draws on random numbers that all designs share",
    "randsequence": "draws on random numbers that all designs share",
    '"DPI"': "calls foreign code",
    '"DPI-C"': "calls foreign code",
}
# Icarus has a preprocessor of its own, which could see a directive or a comment in these.
_AMBIGUOUS = re.compile(r'\\.*(?:[`"\\]|//|/\*|\(\*)|".*[`\n]|"""', re.S)
_NAMES = kinds("IdentifierName IdentifierSelectName")
_WRITES = frozenset(kind for kind in Kind if kind.name.endswith("AssignmentExpression"))
_SCOPES = kinds(
    """GenerateBlock SequentialBlockStatement ParallelBlockStatement FunctionDeclaration
    TaskDeclaration ForLoopStatement ModuleDeclaration InterfaceDeclaration"""
)
_DRIVING_NETS = {"supply0", "supply1", "tri0", "tri1", "trireg"}
_SWITCHES = {"tran", "rtran", "tranif0", "tranif1", "rtranif0", "rtranif1"}


def enforce(units: list[DesignUnit], original: str) -> None:
    """Raises `Rejected` at the first broken rule. No unit may instantiate `original`."""
    definitions = [definition for unit in units for definition in unit.definitions]
    directions = {unit.name: _directions(unit) for unit in definitions}
    shared = {name for unit in units if not unit.is_module for name in unit.declared}
    for unit in units:
        for name in unit.instantiated:
            if name.valueText == original:
                _refuse(f"the task forbids instantiating `{original}`. Write the logic anew.", name)
        _check_words(unit)
        for head in path_heads(unit):
            if head.valueText not in unit.declared and head.valueText not in shared:
                _refuse(f"`{head.valueText}.` names something outside this module.", head)
    for unit in definitions:
        if unit.node.kind is not Kind.UdpDeclaration:
            _check_inputs(unit, directions)


def path_heads(unit: DesignUnit) -> list[Token]:
    """The first name of each dotted path, such as `u` in `u.sum`."""
    return [
        path.left.getFirstToken()
        for path in unit.find(Kind.ScopedName)
        if path.separator.rawText == "." and path.left.kind in _NAMES
    ]


def _refuse(cause: str, where: Syntax) -> NoReturn:
    raise Rejected(Status.FORBIDDEN, cause, line_of(where))


def _check_words(unit: DesignUnit) -> None:
    for word in unit.words:
        text = word.text
        if text[0] == "$" and not _PURE_FUNCTIONS.fullmatch(text):
            _refuse(f"{text} reaches outside the design or controls the simulation.", word.token)
        if text in _KEYWORDS:
            _refuse(f"`{text}` {_KEYWORDS[text]}.", word.token)
        if text[0] in '\\"' and _AMBIGUOUS.match(text):
            _refuse("tools disagree on where this name or string ends.", word.token)


def _directions(module: DesignUnit) -> dict[str, str]:
    """The direction of each port, in order."""
    if module.node.kind is Kind.UdpDeclaration:
        return {"": "output"}
    ports = module.node.header.ports
    found = {}
    direction = "inout"
    for port in nodes(getattr(ports, "ports", ())):
        if port.kind is Kind.ImplicitAnsiPort:
            direction = getattr(getattr(port.header, "direction", None), "rawText", "") or direction
            found[port.declarator.name.valueText] = direction
        elif port.kind is Kind.ImplicitNonAnsiPort and port.expr.kind is Kind.PortReference:
            found[port.expr.name.valueText] = "inout"
        elif port.kind is not Kind.EmptyNonAnsiPort:
            _refuse("a port that is an expression hides which way it drives.", port)
    for member in module.node.members:
        if member.kind is Kind.PortDeclaration and hasattr(member.header, "direction"):
            for declarator in nodes(member.declarators):
                found[declarator.name.valueText] = member.header.direction.rawText
    return found


def _check_inputs(module: DesignUnit, directions: dict[str, dict[str, str]]) -> None:
    inputs = {name for name, direction in directions[module.name].items() if direction == "input"}
    instances = {node.name.valueText for node in find(module.node, Kind.InstanceName)}
    for name, where in _driven(module, directions, instances):
        if name in inputs and not _shadowed(name, where, module.node):
            _refuse(f"this drives `{name}`, which is an input.", where)


def _driven(
    module: DesignUnit, directions: dict[str, dict[str, str]], instances: set[str]
) -> Iterator[tuple[str, Syntax]]:
    """Each name that the module drives, and where."""
    targets = [
        write.left
        for write in module.find(*_WRITES)
        if write.parent.kind is not Kind.ForLoopStatement
    ]
    for alias in module.find(Kind.NetAlias):
        targets += nodes(alias.nets)
    for instance in module.find(Kind.HierarchicalInstance):
        for name, expression in _outputs(instance, directions):
            if expression is None:
                yield name, instance
            else:
                targets.append(expression)
    for target in targets:
        for path in _paths(target):
            if instances & set(path[:-1]):
                _refuse(f"this drives `{'.'.join(path)}` from outside its module.", target)
            yield path[0], target
    for declarator in module.find(Kind.Declarator):
        owner = declarator.parent
        net = getattr(getattr(owner, "header", owner), "netType", None)
        initialised = declarator.initializer is not None and owner.kind is Kind.NetDeclaration
        if initialised or (net and net.rawText in _DRIVING_NETS):
            yield declarator.name.valueText, declarator


def _outputs(
    instance: Syntax, directions: dict[str, dict[str, str]]
) -> Iterator[tuple[str, Syntax]]:
    """The port and expression of each connection that can drive. `.name` has no expression."""
    kind = instance.parent.type.valueText
    connections = nodes(instance.connections)
    ports = directions.get(kind, {})
    if instance.parent.type.kind is not TokenKind.Identifier:  # a gate
        drivers = {"buf": len(connections) - 1, "not": len(connections) - 1}.get(kind, 1)
        count = 2 if kind in _SWITCHES else drivers
        ports = {str(n): "output" if n < count else "input" for n in range(len(connections))}
    order = list(ports)
    named = {c.name.valueText for c in connections if c.kind is Kind.NamedPortConnection}
    for position, connection in enumerate(connections):
        if connection.kind is Kind.WildcardPortConnection:
            links = [(name, None) for name in order if name not in named]
        elif connection.kind is Kind.OrderedPortConnection and position < len(order):
            links = [(order[position], connection.expr)]
        elif connection.kind is Kind.NamedPortConnection and (
            connection.expr is not None or not connection.openParen
        ):
            links = [(connection.name.valueText, connection.expr)]
        else:
            links = []
        yield from (link for link in links if ports.get(link[0], "input") != "input")


def _paths(target: Syntax) -> Iterator[list[str]]:
    """The dotted names that an expression stands for when it is driven, without their indices."""
    if target.kind in _NAMES:
        yield [target.identifier.valueText]
    elif target.kind is Kind.ScopedName:
        yield [
            name for side in (target.left, target.right) for p in _paths(side) for name in p
        ] or [""]
    elif target.kind is Kind.ConditionalExpression or target.kind is Kind.ElementSelect:
        return
    else:
        for part in nodes(target):
            yield from _paths(part)


def _shadowed(name: str, where: Syntax, module: Syntax) -> bool:
    """Whether a block or function around this place declares the name anew."""
    scope = where.parent
    while scope.sourceRange != module.sourceRange:
        if scope.kind in _SCOPES and any(
            declarator.name.valueText == name
            and _scope(declarator).sourceRange == scope.sourceRange
            for declarator in find(scope, Kind.Declarator)
            if declarator.parent.kind is not Kind.StructUnionMember
        ):
            return True
        scope = scope.parent
    return False


def _scope(node: Syntax) -> Syntax:
    while node.kind not in _SCOPES:
        node = node.parent
    return node
