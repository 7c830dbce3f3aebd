"""Turns a user's project into one source for Yosys. It runs inside `process.call`.

None of the rules for a model's answer apply here.
"""

import bisect
import gc
import os
import re
import sys
from pathlib import Path

import pyslang
from pyslang import ast
from pyslang.parsing import ParserOptions, PreprocessorOptions
from pyslang.syntax import SyntaxKind as Kind
from pyslang.syntax import SyntaxTree

from pytest_hwgen.core.design import BLACK_BOX_PIN, Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system.files import read_text
from pytest_hwgen.verilog import habits, slang
from pytest_hwgen.verilog.excerpt import NOT_FOR_SYNTHESIS
from pytest_hwgen.verilog.halts import reachable_calls
from pytest_hwgen.verilog.layout import Word, lay_out, word_index
from pytest_hwgen.verilog.project import Project
from pytest_hwgen.verilog.reach import DesignUnit, reached, top_unit
from pytest_hwgen.verilog.slang import Syntax, find, nodes

_FOR_SIMULATION = re.compile(r"\$(finish|stop|fatal|dump\w+|f(display|write|close|flush)\w?)")
_HEADER_MEMBERS = slang.kinds("PortDeclaration ParameterDeclarationStatement")
_WIDEST_PIN = 4096


def assemble(project: Project, folder: Path) -> tuple[Design, tuple[str, ...]]:
    """The design and the names of its black boxes. Paths start at `folder`. Raises `InputError`."""
    gc.disable()  # nodes point into their trees
    sys.setrecursionlimit(5 * slang.MAX_DEPTH)
    scratch = Path.cwd()
    os.chdir(folder)
    try:
        return _Assembler(project).design()
    except slang.Rejected as rejection:
        message = rejection.verdict.message.replace("Name one.", "Name one as the top.")
        raise InputError(f"{rejection.file} {message}".strip()) from None
    finally:
        os.chdir(scratch)


def _error(location: pyslang.SourceLocation, cause: str) -> InputError:
    return InputError(f"{slang.file_at(location)} line {slang.line_at(location)}: {cause}")


class _Assembler:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[Path, pyslang.SourceBuffer] = {}
        self._kept: list[object] = []
        if project.text:
            self._add(Path("the design"), project.text)
        for path in project.files:
            self._add(path, read_text(path, errors="replace"))

    def design(self) -> tuple[Design, tuple[str, ...]]:
        units, boxes = self._units()
        top = units[-1]
        top.set_defaults(self._project.parameters)
        words = self._without_tasks([word for unit in units for word in _cut(unit, boxes)])
        words = _with_full_cases(words, units)
        stubs = "".join(
            f"(* blackbox *) module \\{name} (input [{_WIDEST_PIN - 1}:0] {BLACK_BOX_PIN});"
            " endmodule\n"
            for name in sorted(boxes)
        )
        source, offsets = lay_out(words)
        name = top.name
        compilation = slang.elaborate(source + stubs, name)
        for fault in slang.errors(compilation.getAllDiagnostics()):
            word = words[word_index(offsets, fault.location.offset)]
            raise _error(word.token.location, slang.describe(fault))
        root = compilation.getRoot()
        self._check_parameters(root.topInstances[0])
        folders, contents = {}, []
        for call in reachable_calls(root, ("$readmemh", "$readmemb")):
            span = call.arguments[0].sourceRange
            first = word_index(offsets, span.start.offset)
            last = bisect.bisect_left(offsets, span.end.offset) - 1
            value = call.arguments[0].eval(ast.EvalContext(root))
            file = str(value.convertToStr().value) if value.value is not None else ""
            folder = self._folder_of(file, words[first].token.location)
            contents.append(read_text(folder / file, errors="replace"))
            if not Path(file).is_absolute():
                folders[first, last] = folder.absolute()
        for (first, last), folder in folders.items():
            words[first] = words[first]._replace(text=f'{{"{folder}/", {words[first].text}')
            words[last] = words[last]._replace(text=f"{words[last].text} }}")
        if contents:  # the comment makes the design's key depend on them
            source = f"{lay_out(words)[0]}// {digest(contents)}\n"
        used = {i.definition.name for i in _instances(root)} & boxes.keys()
        return Design(name, source + stubs, ()), tuple(sorted(used))

    def _check_parameters(self, top: Syntax) -> None:
        wanted = self._project.parameters.keys()
        public = [p for p in top.body.parameters if not p.isLocalParam]
        settable = {p.name for p in public if p.kind is ast.SymbolKind.Parameter}
        if types := wanted & {p.name for p in public} - settable:
            raise InputError(
                f"{top.name}'s parameter {min(types)} is a type, which can't be set. "
                "Change its default, or measure a module that instantiates this one."
            )
        if unknown := wanted - settable:
            known = ", ".join(sorted(settable)) or "none"
            raise InputError(f"{top.name} has no parameter {min(unknown)} to set. It has {known}.")

    def _add(self, path: Path, text: str) -> None:
        if path.resolve() not in self._files:
            text = NOT_FOR_SYNTHESIS.sub(lambda found: "\n" * found[0].count("\n"), text)
            self._files[path.resolve()] = slang.sources.assignText(str(path), slang.plain(text))

    def _parse(self) -> list[Syntax]:
        project, options, depth = self._project, PreprocessorOptions(), ParserOptions()
        macros = {define.partition("=")[0]: define for define in ["SYNTHESIS", *project.defines]}
        options.predefines = list(macros.values())
        folders = [*project.includes, Path.cwd(), *(path.parent for path in self._files)]
        options.additionalIncludePaths = list(dict.fromkeys(folders))
        depth.maxRecursionDepth = slang.MAX_DEPTH
        buffers = list(self._files.values())
        tree = SyntaxTree.fromBuffers(buffers, slang.sources, pyslang.Bag([options, depth]))
        self._kept.append(tree)
        for fault in slang.errors(tree.diagnostics):
            missing = fault.code == pyslang.Diags.CouldNotOpenIncludeFile
            fix = ". Give its folder with -I." * missing
            raise _error(fault.location, slang.describe(fault) + fix)
        root: Syntax = tree.root
        return list(root.members)

    def _units(self) -> tuple[list[DesignUnit], dict[str, DesignUnit | None]]:
        """What the top module needs, and the black boxes with any definitions they have."""
        everything = [DesignUnit(node) for node in self._parse()]
        top = top_unit(everything, self._project.top).name
        named = self._project.black_boxes
        boxes: dict[str, DesignUnit | None] = {
            unit.name: unit
            for unit in everything
            if unit.is_module and unit.name != top and (unit.name in named or _is_stub(unit))
        }
        units = reached([unit.node for unit in everything if unit.name not in boxes], [], top)
        defined = {inner.name for unit in everything for inner in unit.definitions}
        missing = sorted({t.valueText for unit in units for t in unit.instantiated} - defined)
        paths = [
            folder / f"{name}{suffix}"
            for name in missing
            for folder in self._project.libraries
            for suffix in (".v", ".sv")
        ]
        for path in paths:
            if path.is_file() and path.resolve() not in self._files:
                self._add(path, read_text(path, errors="replace"))
                return self._units()
        if unknown := set(named) - {*boxes, *missing}:
            raise InputError(f"{top} has no module {min(unknown)} to leave out. Check its name.")
        return units, boxes | dict.fromkeys(missing)

    def _without_tasks(self, words: list[Word]) -> list[Word]:
        """Strips the system tasks that only a simulator runs, as those that print are stripped."""
        harmless = [
            w._replace(text="$info") if _FOR_SIMULATION.fullmatch(w.text) else w for w in words
        ]
        if not any(word.text == "$info" for word in harmless):
            return words
        text, offsets = lay_out(harmless)
        self._kept.append(tree := slang.parse(text))
        return [
            word._replace(token=words[word_index(offsets, word.token.location.offset)].token)
            for word in habits.words(tree.root)
        ]

    def _folder_of(self, file: str, location: pyslang.SourceLocation) -> Path:
        for folder in (Path(), Path(slang.file_at(location)).parent, *self._project.includes):
            if (folder / file).is_file():
                return folder
        raise _error(location, f'the memory file "{file}" is not found. Give its folder with -I.')


def _is_stub(unit: DesignUnit) -> bool:
    marked = any(re.search(r"black_?box", str(each)) for each in unit.node.attributes)
    return marked or all(member.kind in _HEADER_MEMBERS for member in unit.node.members)


def _with_full_cases(words: list[Word], units: list[DesignUnit]) -> list[Word]:
    """Keeps `full_case`, as an attribute or a comment. Without it, such a `case` makes latches."""
    full = set()
    for case in (case for unit in units for case in find(unit.node, Kind.CaseStatement)):
        comments = [
            t.getRawText() for item in list(case.items)[:1] for t in item.getFirstToken().trivia
        ]
        marks = " ".join([*map(str, case.attributes), *comments])
        if "full_case" in marks and not case.uniqueOrPriority.rawText:
            full.add(case.caseKeyword.location)
    return [
        word._replace(text=f"(* full_case *) {word.text}") if word.token.location in full else word
        for word in words
    ]


def _instances(root: Syntax) -> list[Syntax]:
    """Those in the elaborated design, without the branches of a generate that were not taken."""
    found: list[Syntax] = []
    table = {
        ast.SymbolKind.Instance: found.append,
        ast.SymbolKind.GenerateBlock: lambda block: slang.SKIP if block.isUninstantiated else None,
    }
    root.visit(lookup_table=table)
    return found


def _cut(unit: DesignUnit, boxes: dict[str, DesignUnit | None]) -> list[Word]:
    """Its words, with a black box's instance replaced by an instance for each connection.

    So neither the directions nor the widths of the box's ports need to be known.
    """
    words = unit.words
    for statement in unit.find(Kind.HierarchyInstantiation):
        if (name := statement.type.valueText) not in boxes:
            continue
        texts = []
        for number, instance in enumerate(nodes(statement.instances)):
            label = instance.decl.name.valueText if instance.decl else f"{name}{number}"
            pins = _connections(instance, boxes[name]) or {"": ""}
            texts += [f"\\{label}.{pin} ({signal})" for pin, signal in pins.items()]
        inside = {token.location for token in slang.tokens(statement)}
        places = [n for n, word in enumerate(words) if word.token.location in inside]
        new = Word(f"\\{name} {', '.join(texts)}", statement.type), Word(";", statement.type)
        words = [*words[: places[0]], *new, *words[places[-1] + 1 :]]
    return words


def _connections(instance: Syntax, definition: DesignUnit | None) -> dict[str, str]:
    pins, implicit = {}, {}
    for number, connection in enumerate(nodes(instance.connections)):
        if connection.kind is Kind.WildcardPortConnection:
            if definition is None:
                cause = "`.*` needs the module's ports. Add a file that declares them."
                raise _error(connection.getFirstToken().location, cause)
            ports = find(definition.node.header, Kind.ImplicitAnsiPort, Kind.PortReference)
            declared: list[Syntax] = [getattr(port, "declarator", port) for port in ports]
            names = (each.name.valueText for each in declared)
            implicit = {name: name for name in names}
        elif connection.kind is not Kind.EmptyPortConnection:
            is_named = connection.kind is Kind.NamedPortConnection
            pin = connection.name.valueText if is_named else str(number)
            if is_named and not connection.openParen.rawText:
                pins[pin] = pin
            else:
                words = habits.words(connection.expr) if connection.expr else []
                pins[pin] = " ".join(word.text for word in words)
    return implicit | pins
