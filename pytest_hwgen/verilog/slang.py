"""slang's lexer and parser. Use them only inside `process.call`: a macro can make them hang."""

import re
import resource
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

import pyslang
from pyslang.ast import Compilation, CompilationFlags, CompilationOptions, VisitAction
from pyslang.parsing import (
    Lexer,
    LexerOptions,
    ParserOptions,
    PreprocessorOptions,
    Token,
    TokenKind,
)
from pyslang.syntax import SyntaxKind, SyntaxTree

from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.verilog.tree import every

Syntax = Any
"""A syntax node. Its attributes depend on its kind, which a type checker can't follow."""

SKIP = VisitAction.Skip

MAX_TOKENS = 200_000
MAX_DEPTH = 4_000

_MESSAGE_CHARACTERS = 300
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d\u2060]")
_WIDE_SPACE = re.compile(r"[^\S\n\t ]")
# slang would take the `?` of `4'd9?a:b` for a digit, which it can't be in a decimal number.
_DECIMAL_BEFORE_QUESTION_MARK = re.compile(r"'[sS]?[dD] *\d[\d_]*(?=\?)")
_DEFINE = re.compile(r"^[ \t]*`define[ \t]+(\w+(?:\([^)=]*\))?)((?:\\\n|.)*)", re.M)
_NOT_ASCII = re.compile(r"[^\n\t -~]")
_LOOKALIKES = {
    **dict.fromkeys("\u2018\u2019\u2032\u00b4\u02bc", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-"),
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
    "\u00d7": "*",
    "\u2295": "^",
}
# slang only warns of these, and each version of Icarus lets a different share of them through.
_ILLEGAL = (pyslang.Diags.Redefinition, pyslang.Diags.RedefinitionDifferentType)
_TOOL_MACROS = ["__slang__", "__slang_major__", "__slang_minor__"]

sources = pyslang.SourceManager()
_engine = pyslang.DiagnosticEngine(sources)


class Rejected(Exception):
    """The text is not an acceptable design. `verdict` says why."""

    def __init__(self, status: Status, cause: str, line: int = 0, file: str = "") -> None:
        self.file = file
        if len(cause) > _MESSAGE_CHARACTERS:
            cause = cause[:_MESSAGE_CHARACTERS] + "..."
        self.verdict = Verdict(status, f"line {line}: {cause}" if line else cause)


def refuse(cause: str, where: Syntax) -> NoReturn:
    """Rejects the design as `forbidden`, with the line of this node or token."""
    location = (where if isinstance(where, Token) else where.getFirstToken()).location
    raise Rejected(Status.FORBIDDEN, cause, line_at(location), file_at(location))


class Lexeme(NamedTuple):
    text: str
    start: int
    is_name: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def plain(text: str) -> str:
    """ASCII with the same lines, so that slang's byte offsets are also offsets in the string."""
    return _NOT_ASCII.sub("\x7f", _DECIMAL_BEFORE_QUESTION_MARK.sub(r"\g<0> ", _tidied(text)))


def _tidied(text: str) -> str:
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _WIDE_SPACE.sub(" ", text)


def stray_character(text: str, fault: pyslang.Diagnostic) -> Rejected:
    """Names the character in the original text that `plain` replaced and slang then refused."""
    at = sources.getFullyOriginalLoc(fault.location)
    number = sources.getLineNumber(at)
    # The parsed line is a part of the original one, which may have prose before and after it.
    parsed = sources.getSourceText(at.buffer)[at.offset :].partition("\n")[0].rstrip(" \0")
    line = "".join(_tidied(text).split("\n")[number - 1 : number])
    before = plain(line).rpartition(parsed)[0].count("\x7f")
    found = _NOT_ASCII.findall(line)
    if before >= len(found):  # it is in the prompt's header
        return Rejected(Status.COMPILE_ERROR, describe(fault), number)
    character = found[before]
    name = unicodedata.name(character, "control character").lower()
    shown = f"{character} " if character.isprintable() else ""
    meant = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
    fix = "Remove it" if _NOT_ASCII.search(meant) else f"Write {meant} instead"
    cause = f"{shown}(U+{ord(character):04X}, {name}) is not allowed in Verilog code. {fix}."
    return Rejected(Status.COMPILE_ERROR, cause, number)


def lex(text: str, start: int) -> list[Lexeme]:
    """The tokens of plain text that begins at `start`. It may be prose, and is not preprocessed."""
    options = LexerOptions()
    options.maxErrors = len(text) + 1
    memory, complaints = pyslang.BumpAllocator(), pyslang.Diagnostics()
    lexer = Lexer(sources.assignText(text), memory, complaints, sources, options)
    found = []
    while (kind := (token := lexer.lex()).kind) is not TokenKind.EndOfFile:
        offset = start + token.location.offset
        found.append(Lexeme(token.rawText, offset, kind is TokenKind.Identifier))
    return found


def parse(text: str, after: str = "") -> SyntaxTree:
    """Preprocess and parse, with the macros of `after`, and none that names the reading tool."""
    options = PreprocessorOptions()
    options.predefines = [f"{name}={body}" for name, body in _DEFINE.findall(after)]
    options.undefines = _TOOL_MACROS
    depth = ParserOptions()
    depth.maxRecursionDepth = MAX_DEPTH
    buffer = sources.assignText(text)
    # Macros can paste an `include together, and slang has no switch against opening the file.
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, open_files[1]))
    try:
        return SyntaxTree.fromBuffer(buffer, sources, pyslang.Bag([options, depth]))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, open_files)


def elaborate(source: str, top: str) -> Compilation:
    """slang keeps a view of `top`, so that string must outlive the result."""
    options = CompilationOptions()
    options.topModules = {top}
    options.flags = CompilationFlags.AllowUseBeforeDeclare | CompilationFlags.RelaxEnumConversions
    compilation = Compilation(pyslang.Bag([options]))
    compilation.addSyntaxTree(parse(source))
    return compilation


def check_size(tree: SyntaxTree, text: str) -> None:
    """slang walks a tree by recursion, so a long enough chain of operators would crash it."""
    if len(text) < MAX_DEPTH and "`" not in text:
        return
    level: list[Syntax] = [tree.root]
    count = 0
    for _ in range(MAX_DEPTH):
        parts = [part for node in level for part in node if part is not None]
        level = nodes(parts)
        count += len(parts) - len(level)
        if count > MAX_TOKENS:
            raise Rejected(
                Status.FORBIDDEN, f"The code is over the limit of {MAX_TOKENS:,} tokens."
            )
        if not level:
            return
    cause = f"Operators or statements are chained more than {MAX_DEPTH:,} deep."
    raise Rejected(Status.FORBIDDEN, cause)


def errors(diagnostics: Iterable[pyslang.Diagnostic]) -> list[pyslang.Diagnostic]:
    return [found for found in diagnostics if found.isError() or found.code in _ILLEGAL]


def describe(diagnostic: pyslang.Diagnostic) -> str:
    message = _engine.formatMessage(diagnostic).partition("\n")[0]
    if diagnostic.code in (pyslang.Diags.ExpectedIdentifier, pyslang.Diags.ExpectedDeclarator):
        place = sources.getFullyOriginalLoc(diagnostic.location)
        text = sources.getSourceText(place.buffer).encode()
        word = re.match(rb"\s*([a-z]\w*)", text[place.offset :])
        if word and not lex(word[1].decode(), 0)[0].is_name:
            return f"{message}, but `{word[1].decode()}` is a reserved word"
    return message


def line_at(location: pyslang.SourceLocation) -> int:
    return sources.getLineNumber(sources.getFullyExpandedLoc(location))


def file_at(location: pyslang.SourceLocation) -> str:
    return sources.getFileName(sources.getFullyExpandedLoc(location))


def nodes(parts: Iterable[Syntax]) -> list[Syntax]:
    """The items of a list, without the commas between them."""
    return [part for part in parts if part is not None and not isinstance(part, Token)]


def tokens(root: Syntax) -> list[Token]:
    parts: list[Syntax] = []
    if root is not None:
        root.visit(parts.append)
    return [part for part in parts if isinstance(part, Token)]


def find(root: Syntax, *kinds: SyntaxKind) -> list[Syntax]:
    """Every syntax node of these kinds, in source order."""
    return every(root, *kinds)


def kinds(names: str) -> frozenset[SyntaxKind]:
    return frozenset(SyntaxKind[name] for name in names.split())
