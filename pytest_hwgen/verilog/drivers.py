"""Refuses a design that drives an input, which could change the testbench's stimulus."""

from collections.abc import Iterator

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.verilog.reach import DesignUnit
from pytest_hwgen.verilog.slang import Syntax, find, kinds, nodes, refuse

NAMES = kinds("IdentifierName IdentifierSelectName")
_WRITES = frozenset(kind for kind in Kind if kind.name.endswith("AssignmentExpression"))
_SCOPES = kinds(
    """GenerateBlock SequentialBlockStatement ParallelBlockStatement FunctionDeclaration
    TaskDeclaration ForLoopStatement ModuleDeclaration InterfaceDeclaration"""
)
_DRIVING_NETS = {"supply0", "supply1", "tri0", "tri1", "trireg"}
_SWITCHES = {"tran", "rtran", "tranif0", "tranif1", "rtranif0", "rtranif1"}

_Directions = dict[str, dict[str, str]]
"""For each module, the direction of each port, in order."""


def check_drivers(units: list[DesignUnit]) -> None:
    """Raises `Rejected` at the first driver of an input. The top module is the last unit."""
    definitions = [definition for unit in units for definition in unit.definitions]
    interfaces = {unit.name for unit in definitions if unit.node.kind is Kind.InterfaceDeclaration}
    # The top's ports are never interfaces, even where a type shares its name with one.
    directions = {
        unit.name: _directions(unit, set() if unit is units[-1] else interfaces)
        for unit in definitions
    }
    for unit in definitions:
        if unit.node.kind is not Kind.UdpDeclaration:
            _check_inputs(unit, directions, interfaces)


def _directions(module: DesignUnit, interfaces: set[str]) -> dict[str, str]:
    """The direction of each port, in order. An interface port counts as `inout`."""
    if module.node.kind is Kind.UdpDeclaration:
        return {"": "output"}
    ports = module.node.header.ports
    found = {}
    direction = "inout"
    for port in nodes(getattr(ports, "ports", ())):
        if port.kind is Kind.ImplicitAnsiPort:
            if stated := getattr(getattr(port.header, "direction", None), "rawText", ""):
                direction = stated
            elif port.header.kind is Kind.InterfacePortHeader or (
                port.header.getFirstToken().valueText in interfaces
            ):
                direction = "inout"
            found[port.declarator.name.valueText] = direction
        elif port.kind is Kind.ImplicitNonAnsiPort and port.expr.kind is Kind.PortReference:
            found[port.expr.name.valueText] = "inout"
        elif port.kind is not Kind.EmptyNonAnsiPort:
            refuse("a port that is an expression hides which way it drives.", port)
    for member in module.node.members:
        if member.kind is Kind.PortDeclaration and hasattr(member.header, "direction"):
            for declarator in nodes(member.declarators):
                found[declarator.name.valueText] = member.header.direction.rawText
    return found


def _check_inputs(module: DesignUnit, directions: _Directions, interfaces: set[str]) -> None:
    """An interface's signals may be driven from outside it, unless they are its inputs."""

    def inputs(name: str) -> set[str]:
        return {port for port, direction in directions[name].items() if direction == "input"}

    own_inputs = inputs(module.name)
    interface_inputs = {port for name in interfaces for port in inputs(name)}
    submodules: set[str] = set()
    handles = set(directions[module.name])  # the names that may stand for an interface
    for instance in find(module.node, Kind.InstanceName):
        is_interface = instance.parent.parent.type.valueText in interfaces
        (handles if is_interface else submodules).add(instance.name.valueText)
    for path, where in _driven(module, directions):
        scopes = set(path[:-1])
        if scopes & submodules or (scopes & handles and interface_inputs & set(path[1:])):
            refuse(f"this drives `{'.'.join(path)}` from outside its module.", where)
        if path[0] in own_inputs and not _shadowed(path[0], where, module.node):
            refuse(f"this drives `{path[0]}`, which is an input.", where)


def _driven(module: DesignUnit, directions: _Directions) -> Iterator[tuple[list[str], Syntax]]:
    """Each dotted name that the module drives, and where."""
    targets = [
        write.left
        for write in module.find(*_WRITES)
        if write.parent.kind is not Kind.ForLoopStatement
    ]
    for alias in module.find(Kind.NetAlias):
        targets += nodes(alias.nets)
    for port in module.find(Kind.ModportExplicitPort):
        if port.expr is not None and port.parent.direction.rawText != "input":
            targets.append(port.expr)
    for instance in module.find(Kind.HierarchicalInstance):
        for name, expression in _outputs(instance, directions):
            if expression is None:
                yield [name], instance
            else:
                targets.append(expression)
    for target in targets:
        yield from ((path, target) for path in _paths(target))
    for declarator in module.find(Kind.Declarator):
        owner = declarator.parent
        net = getattr(getattr(owner, "header", owner), "netType", None)
        initialised = declarator.initializer is not None and owner.kind is Kind.NetDeclaration
        if initialised or (net and net.rawText in _DRIVING_NETS):
            yield [declarator.name.valueText], declarator


def _outputs(instance: Syntax, directions: _Directions) -> Iterator[tuple[str, Syntax]]:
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
    if target.kind in NAMES:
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
