"""Picks the answer's code out of a reply that may also hold prose, drafts and testbenches.

The result is the reply with everything else blanked out, so a line keeps its number.
"""

import itertools
import re

from pyslang import Diags

from pytest_hwgen.core.design import Interface
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.verilog.files import as_code_blocks
from pytest_hwgen.verilog.reasoning import without_reasoning
from pytest_hwgen.verilog.sections import FENCE, Section, Snippet, sections_of, starts_line
from pytest_hwgen.verilog.slang import Lexeme, Rejected, errors, parse, plain

_BODY_STARTS = {"always", "always_comb", "always_ff", "assign", "reg", "wire", "logic", "integer"}
_BODY_STARTS |= {"localparam", "parameter", "genvar", "typedef", "module"}
_WHOLE_MODULE = re.compile(r"^\s*module\b.*?\bendmodule\b", re.M | re.S)
_ALTERNATIVE = re.compile(
    r"\b(?:alternative(?:ly)?|another|on the other hand|(?:can|could) also|as well"
    r"|(?:example|option|approach|method|version) [2-9])\b|(?:^|\. )if\b",
    re.I | re.M,
)
_CORRECTION = re.compile(
    r"\b(?:(?:in)?correct|fix|mistak|wrong|error|bug|wait|actually|revis|final)"
    r"|\b(?:updated|complete|full) (?:code|module|version|implementation|solution)",
    re.I,
)


def extract(reply: str, interface: Interface) -> str:
    """The answer's code. Raises `Rejected` if the reply has none."""
    visible, has_drafts = without_reasoning(reply)
    text = plain(as_code_blocks(visible, interface.files) if interface.files else visible)
    sections = list(sections_of(text))
    supplied = {
        unit.name: unit for section in sections_of(plain(interface.given)) for unit in section.units
    }
    given_top = supplied.get(interface.top) if interface.files else None
    top = given_top or _top(text, sections, interface, has_drafts)
    chosen = [
        u for u in _with_helpers(top, sections, interface.top, supplied) if u is not given_top
    ]
    if not chosen:
        raise Rejected(Status.NO_CODE, f"The reply holds no module that {interface.top} uses.")

    pieces = {unit.tokens[0].start: _source(text, unit.tokens) for unit in chosen}
    if not top.name:
        pieces[top.tokens[0].start] = _completed(_source(text, top.tokens), top.closed, interface)
    last = max(pieces)
    for section in sections:
        has_code = any(section.start <= start < section.end for start in pieces)
        for directive in section.directives:
            needed = directive.start < last or not directive.text.startswith("`include")
            if (has_code and needed) or directive.text.startswith("`define"):
                pieces[directive.start] = directive.text
        for tokens in section.declarations:
            if _parses(_source(text, tokens)):
                pieces[tokens[0].start] = _source(text, tokens)
    return _in_place(text, pieces)


def _completed(body: str, closed: bool, interface: Interface) -> str:
    """The body under the prompt's header, and under any statement that the prompt began."""
    opening = " ".join(_without_comments(plain(interface.header)).split())
    rest = body if closed else f"{body} endmodule"
    header, _, begun = opening.partition(";")
    if begun and not _parses(f"{opening} {rest}") and _parses(f"{header}; {rest}"):
        return f"{header}; {rest}"
    return f"{opening} {rest}"


def _top(text: str, sections: list[Section], interface: Interface, has_drafts: bool) -> Snippet:
    """The top module. With `has_drafts`, the text begins with reasoning whose end is unmarked."""
    units = [unit for section in sections for unit in section.units]
    bodies = [unit for unit in units if not unit.name]
    named = [
        unit
        for unit in units
        if unit.name == interface.top and (unit.closed or starts_line(text, unit.tokens[0]))
    ]
    # A base model finishes the prompt's module, and then goes on to write other modules.
    if not has_drafts and bodies and sections[0].units and bodies[0] is sections[0].units[0]:
        return bodies[0]
    for candidates in (named, bodies):
        if complete := [unit for unit in candidates if not unit.sketch]:
            return complete[-1] if has_drafts else _final(text, complete)
    for section in reversed(sections):
        if not section.units and _is_bare_body(text, section.tokens):
            section.directives.clear()
            section.declarations.clear()
            section.units.append(Snippet("", section.tokens, closed=False))
            return section.units[0]
    if named or bodies:
        return (named or bodies)[-1]
    if others := list(dict.fromkeys(unit.name for unit in units if unit.closed)):
        raise Rejected(
            Status.WRONG_INTERFACE,
            f"There is no module named {interface.top}, only {', '.join(others)}.",
        )
    for section in sections:
        for directive in section.directives:
            if directive.text.startswith("`include"):
                line = text.count("\n", 0, directive.start) + 1
                raise Rejected(Status.FORBIDDEN, "`include reads a file.", line)
    for section in reversed(sections):
        if _starts_like_code(section.tokens):
            raise Rejected(
                Status.COMPILE_ERROR,
                "the code stops before `endmodule`.",
                text.count("\n", 0, section.tokens[-1].start) + 1,
            )
    raise Rejected(Status.NO_CODE, "The reply holds no Verilog module.")


def _final(text: str, versions: list[Snippet]) -> Snippet:
    """The last version that is not introduced as an alternative."""
    for earlier, later in reversed(list(itertools.pairwise(versions))):
        between = FENCE.sub("", text[earlier.tokens[-1].end : later.tokens[0].start])
        between = _WHOLE_MODULE.sub("", between)
        introduction = "\n".join(between.strip().split("\n\n")[-2:])
        if (
            later.conditional
            or _CORRECTION.search(between)
            or not _ALTERNATIVE.search(introduction)
        ):
            return later
    return versions[0]


def _starts_like_code(tokens: list[Lexeme]) -> bool:
    return any(token.text in (";", "=") for token in tokens) and tokens[0].text in _BODY_STARTS


def _is_bare_body(text: str, tokens: list[Lexeme]) -> bool:
    """Logic with neither header nor `endmodule`, as when the latter was the stop sequence."""
    has_logic = any(token.text in ("=", "<=", "(") for token in tokens)
    return has_logic and _parses(f"module m; {_source(text, tokens)}\nendmodule")


def _with_helpers(
    top: Snippet, sections: list[Section], name: str, supplied: dict[str, Snippet]
) -> list[Snippet]:
    """The top, and the last full version of each unit that it may use."""
    versions: dict[str, list[Snippet]] = {}
    wanted = [name, *(used for unit in supplied.values() for used in unit.uses)]
    for section in sections:
        alternative = section.start > top.tokens[0].start and any(
            unit.name == name and not unit.sketch for unit in section.units
        )
        for unit in section.units:
            if unit is not top and (
                not (unit.closed and unit.name)
                or (unit.sketch and unit.name in supplied)
                or ((unit.sketch or alternative) and unit.name in versions)
            ):
                continue
            # `ifdef may choose between two versions in one block.
            rivals = [
                other
                for other in versions.get(unit.name, [])
                if unit.conditional and other.conditional and other.tokens[0].start >= section.start
            ]
            versions[unit.name] = [*rivals, unit]
        wanted += [token.text for tokens in section.declarations for token in tokens]
        wanted += [word for line in section.directives for word in re.findall(r"\w+", line.text)]
    if not any(unit is top for unit in versions.get(name, [])):
        versions[name] = [top]
    chosen = []
    while wanted:
        for unit in versions.pop(wanted.pop().removeprefix("\\"), []):
            chosen.append(unit)
            wanted += unit.uses
    return chosen


def _parses(source: str) -> bool:
    return all(error.code == Diags.UnknownDirective for error in errors(parse(source).diagnostics))


def _source(text: str, tokens: list[Lexeme]) -> str:
    return text[tokens[0].start : tokens[-1].end]


def _without_comments(source: str) -> str:
    return re.sub(r"//.*|/\*[\s\S]*?\*/", " ", source)


def _in_place(text: str, pieces: dict[int, str]) -> str:
    """Joins the pieces, keyed by offset in `text`, so that each keeps its line number."""
    parts = []
    written = line = position = 0
    for start, piece in sorted(pieces.items()):
        line += text.count("\n", position, start)
        position = start
        parts.append("\n" * (line - written) + " " + piece)
        written = max(line, written) + piece.count("\n")
    return "".join(parts) + "\n"
