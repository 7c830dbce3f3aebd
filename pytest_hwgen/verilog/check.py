"""Parses, cleans and elaborates text into a `Design`. It runs inside `process.call`."""

import gc
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pyslang
from pyslang import Diags, ast

from pytest_hwgen.core.design import Design, Interface, Parameters, described
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.verilog import rules, slang
from pytest_hwgen.verilog.extract import extract
from pytest_hwgen.verilog.halts import HALTS, reachable_calls
from pytest_hwgen.verilog.hazards import misleads_icarus
from pytest_hwgen.verilog.layout import Word, lay_out, word_index
from pytest_hwgen.verilog.loops import unrolled
from pytest_hwgen.verilog.reach import DesignUnit, reached
from pytest_hwgen.verilog.slang import Rejected

T = TypeVar("T")

_INCLUDES = (Diags.CouldNotOpenIncludeFile, Diags.ExpectedIncludeFileName)
_RUNAWAYS = (
    Diags.MaxGenerateStepsExceeded,
    Diags.MaxInstanceDepthExceeded,
    Diags.MaxInstanceArrayExceeded,
    Diags.InfinitelyRecursiveHierarchy,
    Diags.RecursiveMacro,
)
_DIRECTIONS: dict[ast.ArgumentDirection, Any] = {
    ast.ArgumentDirection.In: "input",
    ast.ArgumentDirection.Out: "output",
}


def check_all(
    texts: list[str],
    top: str | None,
    given: str,
    interface: Interface | None,
    parameters: Parameters = (),
) -> list[Design | Verdict]:
    """With an interface, each text is a model's reply. Without, it is a Verilog file."""
    return [_check(text, top, given, interface, parameters) for text in _one_at_a_time(texts)]


def unroll_all(designs: list[Design]) -> list[Design | None]:
    """It is in this module so that it shares the fork server of `check_all`."""
    return [unrolled(design) for design in _one_at_a_time(designs)]


def _one_at_a_time(items: list[T]) -> Iterator[T]:
    sys.setrecursionlimit(5 * slang.MAX_DEPTH)
    for item in items:
        # pyslang aborts if a new node gets the address of a freed one that Python still wraps.
        gc.collect()
        yield item


def _check(
    text: str, top: str | None, given: str, interface: Interface | None, parameters: Parameters
) -> Design | Verdict:
    try:
        design = _design(
            text, top, given, interface, interface.parameters if interface else parameters
        )
    except Rejected as rejection:
        return rejection.verdict
    for other in _one_at_a_time(list(interface.others if interface else ())):
        found = _check(text, top, given, other, ())
        if isinstance(found, Verdict):
            return replace(found, message=f"with {described(other.parameters)}: {found.message}")
        design = replace(design, others=(*design.others, found))
    return design


def _design(
    text: str,
    top: str | None,
    given: str,
    interface: Interface | None,
    parameters: Parameters,
    *,
    is_reply: bool = True,
) -> Design:
    source = extract(text, interface) if interface and is_reply else slang.plain(text)
    # Nodes and tokens point into their trees, so these names must outlive them.
    supplied = slang.plain(given)
    tree, given_tree = slang.parse(source, supplied), slang.parse(supplied)
    if faults := slang.errors(given_tree.diagnostics):
        raise HarnessError(f"The problem's given modules are faulty: {slang.describe(faults[0])}")
    faults = slang.errors(tree.diagnostics)
    for fault in faults:
        if fault.code in _INCLUDES:
            raise Rejected(
                Status.FORBIDDEN, "`include reads a file.", slang.line_at(fault.location)
            )
    for fault in faults:
        if fault.code == Diags.NonPrintableChar:
            raise slang.stray_character(text, fault)
    if faults:
        raise _rejection(faults[0], slang.line_at(faults[0].location))
    slang.check_size(tree, source)

    own, shared = _members(tree), _members(given_tree)
    if interface and interface.files:
        fixed = {DesignUnit(node).name for node in shared} - {""}
        own, shared = [*shared, *(node for node in own if DesignUnit(node).name not in fixed)], []
    units = reached(own, shared, top)
    rules.enforce(units, interface.original if interface else "")
    if parameters:
        units[-1].set_defaults(dict(parameters))
    words = [word for unit in units for word in unit.words]
    canonical, offsets = lay_out(words)
    top = units[-1].name
    compilation = slang.elaborate(canonical, top)  # the same text that the other tools will read

    def word_at(location: pyslang.SourceLocation) -> Word:
        return words[word_index(offsets, location.offset)]

    for fault in slang.errors(compilation.getAllDiagnostics()):
        if interface and interface.files and fault.code == Diags.BadSystemSubroutineArg:
            continue  # CVDP's own designs take $clog2 of a real, as Icarus allows
        raise _rejection(fault, slang.line_at(word_at(fault.location).token.location))
    instance = compilation.getRoot().topInstances[0]
    line = slang.line_at(units[-1].name_token.location)
    _check_parameters(instance, line, interface.settable if interface else ())
    ports = _ports(instance, line, None if interface and interface.files else interface)
    if any(word.text in HALTS for word in words):
        for call in reachable_calls(compilation.getRoot()):
            rules.refuse_system_call(word_at(call.sourceRange.start))
        # Strip the rest like `$info`, so none can run even if a simulator takes another branch.
        harmless = [word._replace(text="$info") if word.text in HALTS else word for word in words]
        return _design(lay_out(harmless)[0], top, "", interface, (), is_reply=False)
    return Design(
        top=top,
        source=canonical,
        ports=ports,
        module_names=_prefix_offsets(units, words, offsets, ports),
        needs_own_simulation=not all(unit.is_module for unit in units),
        needs_netlist=misleads_icarus(compilation.getRoot()),
        parameters=tuple(
            parameter.name
            for parameter in instance.body.parameters
            if parameter.isPortParam and not parameter.isLocalParam
        ),
    )


def _members(tree: Any) -> list[slang.Syntax]:
    return list(tree.root.members)


def _rejection(fault: pyslang.Diagnostic, line: int) -> Rejected:
    status = Status.TIMEOUT if fault.code in _RUNAWAYS else Status.COMPILE_ERROR
    return Rejected(status, slang.describe(fault), line)


def _check_parameters(instance: Any, line: int, settable: Sequence[str]) -> None:
    is_local = {parameter.name: parameter.isLocalParam for parameter in instance.body.parameters}
    for name in settable:
        if is_local.get(name, True):
            fault = "is local" if name in is_local else "is missing"
            cause = f"parameter `{name}` {fault}. Declare it in the header, as the prompt does."
            raise Rejected(Status.WRONG_INTERFACE, cause, line)


def _ports(instance: Any, line: int, interface: Interface | None) -> tuple[Port, ...]:
    ports = []
    for symbol in instance.body.portList:
        if symbol.kind is not ast.SymbolKind.Port or not symbol.name:
            raise Rejected(Status.WRONG_INTERFACE, "every port must be a named signal.", line)
        if interface and not symbol.type.isIntegral:
            cause = f"port `{symbol.name}` must be a packed vector, not {symbol.type}."
            raise Rejected(Status.WRONG_INTERFACE, cause, line)
        direction = _DIRECTIONS.get(symbol.direction, "inout")
        ports.append(Port(symbol.name, direction, symbol.type.bitstreamWidth, symbol.type.isSigned))
    if interface and (difference := _difference(ports, interface)):
        raise Rejected(Status.WRONG_INTERFACE, difference, line)
    return tuple(ports)


def _difference(ports: Sequence[Port], interface: Interface) -> str:
    def shape(port: Port) -> str:
        return f"an {port.direction} of {port.width} bit{'s' * (port.width != 1)}"

    found = {port.name: port for port in ports}
    faults = []
    for wanted in interface.ports:
        port = found.pop(wanted.name, None)
        if port is None:
            faults.append(f"port `{wanted.name}`, {shape(wanted)}, is missing")
        elif port.direction != wanted.direction or (
            interface.exact_widths and port.width != wanted.width
        ):
            faults.append(f"port `{port.name}` is {shape(port)}, and must be {shape(wanted)}")
    faults += [f"port `{name}` was not asked for" for name in found]
    return "; ".join(faults) + "." if faults else ""


def _prefix_offsets(
    units: list[DesignUnit], words: list[Word], offsets: list[int], ports: Sequence[Port]
) -> tuple[int, ...]:
    """The offsets at which `Design.prefixed` inserts its prefix."""
    definitions = [definition for unit in units for definition in unit.definitions]
    modules = [unit.name_token for unit in definitions if unit.is_module]
    others = {unit.name for unit in definitions if not unit.is_module}
    for unit in units:
        modules += [token for token in unit.instantiated if token.valueText not in others]
    places = {token.location for token in modules}
    # A simulator also searches the testbench for a path's first name. Renaming it prevents that.
    heads = {head.rawText for unit in units for head in rules.path_heads(unit)}
    heads -= {port.name for port in ports}
    return tuple(
        offset + word.text.startswith("\\")
        for word, offset in zip(words, offsets, strict=True)
        if word.is_name and (word.text in heads or word.token.location in places)
    )
