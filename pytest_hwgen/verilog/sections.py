"""Cuts a reply at its fences, and finds the modules, directives and declarations in each part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_hwgen.verilog.slang import Lexeme, lex

FENCE = re.compile(
    r"(?:```+|^[ \t]*~~~+)(?:[ \t]*(?!(?:end)?module\b)[\w+#.:/-]+[ \t]*$|(?:system)?verilog\b)?"
    r"|\[(?:BEGIN|DONE)\](?=[ \t]*$|\s*module\b)|\[END FINAL RESPONSE\]"
    r"|</?(?:answer|response|code|pre|verilog|solution)>|<\|?\w+\|>|</s>|<eos>|<end_of_turn>"
    r"|`(?=module\s)|(?<=endmodule)`",
    re.M | re.I,
)
_LEADING_PROSE = re.compile(
    r"(?:\s*^(?:[A-Z][a-z']*,? [^;=\n]*[.:!]|[A-Z][a-z]+[.:!])[ \t]*$)*", re.M
)
_DIRECTIVE = re.compile(
    r"`(?:(?:define[ \t]+\w|include[ \t]*[\"<`])(?:\\\n|.)*|(?:undef|ifn?def|elsif)[ \t]+\w+"
    r"|(?:else|endif)\b(?!`))"
)
_CLOSERS = {
    "module": "endmodule",
    "macromodule": "endmodule",
    "package": "endpackage",
    "interface": "endinterface",
    "primitive": "endprimitive",
    "class": "endclass",
}
_DECLARATIONS = {"function": "endfunction", "task": "endtask"} | dict.fromkeys(
    ("typedef", "parameter", "localparam", "import", "const", "let"), ";"
)
_LIFETIMES = ("automatic", "static")
_AFTER_NAME = ("(", "#", ";", "import", "extends", "`ifdef")
_DEEPEST_NESTING = 3
_STATEMENT_ENDS = (";", "end", "endcase", "endgenerate", "endfunction", "endtask")


@dataclass
class Snippet:
    """A module, package, interface, class or primitive. A body without its header has no name."""

    name: str
    tokens: list[Lexeme]
    closed: bool
    conditional: bool = False

    @property
    def body(self) -> list[Lexeme]:
        texts = [token.text for token in self.tokens]
        start = texts.index(";") + 1 if self.name and ";" in texts else 0
        return self.tokens[start : -1 if self.closed else None]

    @property
    def sketch(self) -> bool:
        """Whether it has only a header, or "..." in place of code."""
        texts = [token.text for token in self.tokens]
        return all(token.text != ";" for token in self.body) or ". . ." in " ".join(texts)

    @property
    def uses(self) -> set[str]:
        """The names that may refer to other units."""
        return {
            token.text
            for token, after in zip(self.body, self.body[1:], strict=False)
            if token.is_name and (after.is_name or after.text in ("#", "(", ":", "::"))
        } | {token.text for token in self.tokens[2 : -len(self.body) or None] if token.is_name}


@dataclass
class Section:
    """The text between two fences, be it code or prose."""

    start: int
    end: int
    tokens: list[Lexeme]
    units: list[Snippet] = field(default_factory=list)
    directives: list[Lexeme] = field(default_factory=list)
    declarations: list[list[Lexeme]] = field(default_factory=list)


def sections_of(text: str) -> Iterator[Section]:
    start = 0
    for fence in FENCE.finditer(text):
        line = text[max(text.rfind("\n", 0, fence.start()), start) : fence.start()]
        if "//" not in line or "endmodule" in line:
            yield _scan(text, start, fence.start())
            start = fence.end()
    yield _scan(text, start, len(text))


def _scan(text: str, start: int, end: int) -> Section:
    prose = _LEADING_PROSE.match(text, start, end)
    start = prose.end() if prose else start
    # In prose, "rtl/*.v" opens no comment.
    code = re.sub(r"(?<=\w)/\*(?=\.\w)", "  ", text[start:end])
    tokens = lex(code, start)
    section = Section(start, end, tokens)
    index = conditions = 0
    if body := _body(text, tokens):
        section.units.append(Snippet("", body, closed=True))
        index = tokens.index(body[-1]) + 1
    while index < len(tokens):
        token = tokens[index]
        after = index + 1
        if name := _declared_name(tokens, index):
            after, closed = _unit_end(tokens, index)
            section.units.append(Snippet(name, tokens[index:after], closed, conditions > 0))
        elif token.text[0] == "`" and (directive := _DIRECTIVE.match(text, token.start, end)):
            if starts_line(text, token) or token.text != "`include":
                section.directives.append(Lexeme(directive[0], token.start, False))
            conditions += token.text.startswith("`if") - (token.text == "`endif")
            while after < len(tokens) and tokens[after].start < directive.end():
                after += 1
        elif token.text in _DECLARATIONS and (
            starts_line(text, token) or tokens[index - 1].text in (*_STATEMENT_ENDS, "endmodule")
        ):
            after = _declaration_end(tokens, index)
            section.declarations.append(tokens[index:after])
        index = after
    return section


def _declared_name(tokens: list[Lexeme], index: int) -> str:
    """The name of the unit that starts here. In a sentence, "module" is followed by other words."""
    if tokens[index].text not in _CLOSERS:
        return ""
    rest = [token for token in tokens[index + 1 : index + 4] if token.text not in _LIFETIMES]
    if len(rest) > 1 and rest[0].is_name and rest[1].text in _AFTER_NAME:
        return rest[0].text.removeprefix("\\")
    return ""


def _unit_end(tokens: list[Lexeme], start: int) -> tuple[int, bool]:
    """The index after the unit, and whether it is closed. If not, it ends at the next unit."""
    closer = _CLOSERS[tokens[start].text]
    inner = []
    depth = 1
    for index in range(start + 1, len(tokens)):
        if _declared_name(tokens, index):
            inner.append(index)
            depth += _CLOSERS[tokens[index].text] == closer
        depth -= tokens[index].text == closer
        if not depth:
            return index + 1, True
        if depth > _DEEPEST_NESTING:
            break
    return next(iter(inner), len(tokens)), False


def _declaration_end(tokens: list[Lexeme], start: int) -> int:
    closer = _DECLARATIONS[tokens[start].text]
    braces = 0
    for index in range(start + 1, len(tokens)):
        braces += tokens[index].text.endswith("{") - (tokens[index].text == "}")
        if tokens[index].text == closer and not braces:
            return index + 1
        if _declared_name(tokens, index):
            return index
    return len(tokens)


def _body(text: str, tokens: list[Lexeme]) -> list[Lexeme]:
    """A module body without a header: the tokens up to an `endmodule` with no `module` before."""
    for index, token in enumerate(tokens):
        if _declared_name(tokens, index):
            break
        if token.text == "endmodule" and (
            starts_line(text, token) or tokens[index - 1].text in _STATEMENT_ENDS
        ):
            return tokens[: index + 1]
    return []


def starts_line(text: str, token: Lexeme) -> bool:
    before = text[max(0, token.start - 200) : token.start].rpartition("\n")[2]
    return not FENCE.sub("", before).strip()
