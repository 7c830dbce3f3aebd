"""The header of a module with parameters, for a prompt. It runs inside `process.call`.

It is written anew, since the source's own may be in the old style, or tell how outputs are driven.
"""

from collections.abc import Iterator

from pyslang import Diags
from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.core.design import Design, Header
from pytest_hwgen.verilog import habits, slang
from pytest_hwgen.verilog.layout import Word, lay_out
from pytest_hwgen.verilog.reach import reached
from pytest_hwgen.verilog.slang import Syntax, nodes

_VECTORS = slang.kinds("ImplicitType LogicType RegType BitType")


def header_of(source: str, given: str, design: Design) -> Header | str:
    """`design` is the checked `source`. A string says why there can be no header."""
    given = slang.plain(given)
    trees: list[Syntax] = [slang.parse(slang.plain(source), given), slang.parse(given)]
    own, supplied = (list(tree.root.members) for tree in trees)
    module = reached(own, supplied, design.top)[-1].node
    compilation = slang.elaborate(design.source, design.top)
    symbols = compilation.getRoot().topInstances[0].body.parameters
    settable = {symbol.name: symbol for symbol in symbols if not symbol.isLocalParam}

    types = dict(_port_types(module))
    wanted = {word.text for kind in types.values() for word in habits.words(kind)} | {*settable}
    parameters = []
    for name, words in reversed(list(_parameters(module))):
        if name in wanted:
            wanted |= {word.text for word in words}
            keyword = "parameter" if name in settable else "localparam"
            parameters.append(f"  {keyword} {_text(words)}")
    ports = []
    for port in design.ports:
        kind = types[port.name]
        shape = _text(habits.words(kind))
        if kind.kind in _VECTORS:
            ranges = "".join(_text(habits.words(each)) for each in kind.dimensions)
            net = "wire " if port.direction == "inout" else "logic"
            shape = f"{net}{' signed' * port.signed} {ranges}".removesuffix(" ")
        ports.append(f"  {port.direction:<6} {shape} {port.name}")
    imports = "".join(f" {_text(habits.words(each))}" for each in module.header.imports)
    listed = "#(\n" + ",\n".join(reversed(parameters)) + "\n) " if parameters else ""
    text = f"module {design.top}{imports} {listed}(\n" + ",\n".join(ports) + "\n);"

    stub: Syntax = slang.parse(f"{text} endmodule")
    shared = [node for node in (*supplied, *own) if node.kind is not Kind.ModuleDeclaration]
    needed = reached(list(stub.root.members), shared, design.top)
    alone = slang.elaborate(_text([word for unit in needed for word in unit.words]), design.top)
    for fault in alone.getAllDiagnostics():
        if fault.code == Diags.UndeclaredIdentifier:
            return f"its header needs `{fault.args[0]}`, which is declared inside the module"
    words = [word for unit in needed[:-1] if unit.node not in supplied for word in unit.words]
    values = {
        name: int(symbol.value.value) if symbol.type.isIntegral else str(symbol.value)
        for name, symbol in settable.items()
        if symbol.kind is SymbolKind.Parameter
    }
    return Header(text, _text(words), tuple(settable), values)


def _text(words: list[Word]) -> str:
    return lay_out(words)[0].strip()


def _parameters(module: Syntax) -> Iterator[tuple[str, list[Word]]]:
    """Each parameter's name, and its declaration without the keyword."""
    listed = module.header.parameters
    declarations = nodes(listed.declarations) if listed else []
    declarations += [
        m.parameter for m in module.members if m.kind is Kind.ParameterDeclarationStatement
    ]
    for declaration in declarations:
        if declaration.kind is Kind.TypeParameterDeclaration:
            kind = [Word("type", declaration.typeKeyword)]
        else:
            kind = habits.words(declaration.type)
        for declarator in nodes(declaration.declarators):
            yield declarator.name.valueText, kind + habits.words(declarator)


def _port_types(module: Syntax) -> Iterator[tuple[str, Syntax]]:
    kind = None
    for port in slang.find(module.header, Kind.ImplicitAnsiPort):
        if kind is None or habits.words(port.header):  # or it is of the type before it
            kind = port.header.dataType
        yield port.declarator.name.valueText, kind
    for member in module.members:
        if member.kind is Kind.PortDeclaration:
            for declarator in nodes(member.declarators):
                yield declarator.name.valueText, member.header.dataType
