"""Finds the top module, and drops whatever it does not reach."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog import habits
from pytest_hwgen.verilog.layout import Word
from pytest_hwgen.verilog.slang import (
    Rejected,
    Syntax,
    file_at,
    find,
    kinds,
    line_at,
    nodes,
    tokens,
)

_DEFINITIONS = kinds("ModuleDeclaration InterfaceDeclaration ProgramDeclaration UdpDeclaration")
_DECLARING = kinds(
    """Declarator InstanceName NamedBlockClause NamedLabel TypedefDeclaration TypeAssignment
    FunctionPrototype ClassDeclaration"""
)


@dataclass
class DesignUnit:
    """A module, or anything else at the top level of a file."""

    node: Syntax

    @cached_property
    def name_token(self) -> Syntax:
        if self.node.kind in (Kind.UdpDeclaration, Kind.ClassDeclaration):
            return self.node.name
        if self.node.kind is Kind.LetDeclaration:
            return self.node.identifier
        return self.node.header.name if hasattr(self.node, "header") else None

    @property
    def name(self) -> str:
        return str(self.name_token.valueText) if self.name_token else ""

    @property
    def is_module(self) -> bool:
        return self.node.kind is Kind.ModuleDeclaration

    @cached_property
    def words(self) -> list[Word]:
        return habits.words(self.node)

    @cached_property
    def definitions(self) -> list["DesignUnit"]:
        """The modules, interfaces and primitives that this unit defines, nested ones included."""
        inner = [DesignUnit(node) for node in find(self.node, *_DEFINITIONS)]
        return [self, *inner[1:]] if self.node.kind in _DEFINITIONS else inner

    @cached_property
    def kept(self) -> set[Syntax]:
        return {word.token.location for word in self.words}

    def find(self, *wanted: Kind) -> list[Syntax]:
        """Like `slang.find`, but without the nodes that were stripped."""
        return [
            node
            for node in find(self.node, *wanted)
            if node.getFirstToken().location in self.kept
            or node.getLastToken().location in self.kept
        ]

    @cached_property
    def instantiated(self) -> list[Syntax]:
        """The module name in each of its instantiations."""
        statements = self.find(Kind.HierarchyInstantiation, Kind.PrimitiveInstantiation)
        return [statement.type for statement in statements]

    @cached_property
    def declared(self) -> set[str]:
        return {_declared_name(node) for node in find(self.node, *_DECLARING)}

    def set_defaults(self, values: Mapping[str, str]) -> None:
        """Give the module's own parameters these values."""
        for declaration in find(self.node, Kind.ParameterDeclaration):
            outermost = declaration.parent.parent.kind in (Kind.ModuleHeader, self.node.kind)
            if declaration.keyword.rawText == "localparam" or not outermost:
                continue
            for declarator in nodes(declaration.declarators):
                if (name := declarator.name.valueText) not in values:
                    continue
                dropped = {token.location for token in tokens(declarator.initializer)}
                self.words = [word for word in self.words if word.token.location not in dropped]
                at = [word.token.location for word in self.words].index(declarator.name.location)
                value = [Word(text, declarator.name) for text in ("=", values[name])]
                self.words[at + 1 : at + 1] = value

    @property
    def offered(self) -> set[str]:
        """The names by which other units can use it."""
        if self.name:
            return {self.name}
        if self.node.kind in (Kind.FunctionDeclaration, Kind.TaskDeclaration):
            return {_declared_name(self.node.prototype)}
        return self.declared

    @property
    def wanted(self) -> list[str]:
        """The names that it uses without declaring them."""
        names = [token.valueText for token in self.instantiated]
        free = (word.text for word in self.words if word.is_name and word.text not in self.declared)
        return [*names, *free]


def _declared_name(node: Syntax) -> str:
    name = node.name.getLastToken() if node.kind is Kind.FunctionPrototype else node.name
    return str(name.valueText)


def reached(own: list[Syntax], given: list[Syntax], top: str | None) -> list[DesignUnit]:
    """The units that the top module needs, in dependency order, with the top module last."""
    units = [DesignUnit(node) for node in own]
    seen: set[str] = set()
    for unit in (definition for outer in units for definition in outer.definitions):
        if unit.name in seen:
            cause = f"{unit.name} is defined twice."
            at = unit.name_token.location
            raise Rejected(Status.COMPILE_ERROR, cause, line_at(at), file_at(at))
        seen.add(unit.name)
    root = top_unit(units, top)
    units = [DesignUnit(node) for node in given] + units
    offers = {name: unit for unit in units if unit is not root for name in unit.offered}
    for unit in units:  # an import outside the modules is needed for the names that it brings
        if unit.node.kind is Kind.PackageImportDeclaration:
            packages = [offers[name] for name in unit.wanted if name in offers]
            offers = {name: unit for package in packages for name in package.declared} | offers

    order: list[DesignUnit] = []
    visited = {id(root)}
    pending = [(root, iter(root.wanted))]
    while pending:
        unit, names = pending[-1]
        needed = next((offers[name] for name in names if name in offers), None)
        if needed is None:
            order.append(pending.pop()[0])
        elif id(needed) not in visited:
            visited.add(id(needed))
            pending.append((needed, iter(needed.wanted)))
    instantiated = {token.valueText for unit in order for token in unit.instantiated}
    shared = {id(unit) for unit in order if not unit.is_module}
    return [
        *sorted(
            (unit for unit in units if id(unit) in shared),
            key=lambda unit: unit.node.kind is not Kind.PackageDeclaration,
        ),
        *(unit for unit in order if unit.is_module and (unit.name in instantiated or unit is root)),
    ]


def top_unit(units: list[DesignUnit], top: str | None) -> DesignUnit:
    modules = {unit.name: unit for unit in units if unit.is_module}
    if not modules:
        raise Rejected(Status.NO_CODE, "There is no Verilog module.")
    if top is None:
        used = {
            statement.type.valueText
            for name, unit in modules.items()
            for statement in find(unit.node, Kind.HierarchyInstantiation)
            if statement.type.valueText != name
        }
        roots = [name for name in modules if name not in used]
        if len(roots) != 1:
            cause = f"The top module could be any of {', '.join(roots or modules)}. Name one."
            raise Rejected(Status.WRONG_INTERFACE, cause)
        top = roots[0]
    if top not in modules:
        cause = f"There is no module named {top}, only {', '.join(modules)}."
        raise Rejected(Status.WRONG_INTERFACE, cause)
    return modules[top]
