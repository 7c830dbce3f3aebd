"""Formats tokens as readable source. The same tokens always give the same text."""

import bisect
import re
from collections.abc import Sequence
from typing import NamedTuple

from pyslang.parsing import Token

_OPENERS = {"begin", "fork", "case", "casez", "casex", "generate", "table", "module", "macromodule"}
_OPENERS |= {"function", "task", "package", "interface", "primitive"}
_CLOSERS = {"end", "join", "join_any", "join_none", "endcase", "endgenerate", "endtable"}
_CLOSERS |= {"endmodule", "endfunction", "endtask", "endpackage", "endinterface", "endprimitive"}
_BRACKETS = {"(": 1, "[": 1, "{": 1, "'{": 1, ")": -1, "]": -1, "}": -1}
_NO_SPACE_AFTER = {"(", "[", "{", "'{", ".", "@", "#", "'", "::"}
_NO_SPACE_BEFORE = {")", "]", "}", ",", ";", "'", "::"}
_UNARY = {"!", "~", "-", "+", "&", "|", "^", "~&", "~|", "~^", "^~"}
_OPERAND = re.compile(r"[\w$\\({]|'\w")
_DEEPEST_INDENT = 16


class Word(NamedTuple):
    text: str
    token: Token
    """The source token that gives this word its line number."""
    is_name: bool = False


def lay_out(words: Sequence[Word]) -> tuple[str, list[int]]:
    """The text, and the offset in it of each word."""
    texts = [word.text for word in words]
    breaks = _line_breaks(texts)
    parts: list[str] = []
    offsets = []
    length = brackets = 0
    in_table = False
    for index, text in enumerate(texts):
        if index in breaks:
            gap = "\n" * (1 + (texts[index - 1] == "endmodule")) + "  " * breaks[index]
        elif in_table and texts[index - 2] == "(" and texts[index - 1] in "01xXbB?":
            gap = ""  # Icarus reads an edge such as (?0) as one token
        else:
            gap = " " if index and _spaced(words, index, brackets > 0) else ""
        brackets += (text == "[") - (text == "]")
        in_table = text == "table" or (in_table and text != "endtable")
        offsets.append(length + len(gap))
        parts.append(gap + text)
        length += len(parts[-1])
    return "".join(parts) + "\n", offsets


def word_index(offsets: list[int], offset: int) -> int:
    """Which word is at this offset of a text that `lay_out` made."""
    return max(0, bisect.bisect_right(offsets, offset) - 1)


def _line_breaks(texts: list[str]) -> dict[int, int]:
    """The indent of each word that starts a line."""
    starts: set[int] = set()
    indents = []
    indent = depth = 0
    heading = ""
    for index, text in enumerate(texts):
        depth += _BRACKETS.get(text, 0)
        if text in _CLOSERS:
            indent = max(0, indent - 1)
            starts |= {index, index + 1}
        closes_ports = heading == "module" and text == ")" and not depth
        indents.append(0 if closes_ports else indent)
        if text in _OPENERS and not depth:
            indent += 1
            heading = text
            if text in ("begin", "fork", "generate", "table"):
                starts.add(index + (3 if texts[index + 1 : index + 2] == [":"] else 1))
        elif text == ";" and not depth:
            heading = ""
            starts.add(index + 1)
        elif closes_ports:
            starts.add(index)
        elif heading == "module" and text in ("(", ",") and depth == 1:
            starts.add(index + 1)
        elif heading.startswith("case") and text == ")" and not depth:
            heading = ""
            starts.add(index + (2 if texts[index + 1 : index + 2] == ["inside"] else 1))
    return {index: min(indents[index], _DEEPEST_INDENT) for index in starts if index < len(texts)}


def _spaced(words: Sequence[Word], index: int, in_brackets: bool) -> bool:
    before, text = words[index - 1], words[index].text
    if before.text[0] == "\\":  # an escaped name runs up to white space
        return True
    if before.text in _NO_SPACE_AFTER or text in _NO_SPACE_BEFORE:
        return False
    if text in ("(", "[", ".", "++", "--"):
        return not (before.is_name or before.text[0] == "$" or (before.text == "]" and text != "("))
    if text == ":" and in_brackets:
        return not _ends_operand(before)
    if before.text == ":" and in_brackets:
        return not _OPERAND.match(text)
    if before.text in _UNARY and not _ends_operand(words[index - 2]):
        return not _OPERAND.match(text)
    return True


def _ends_operand(word: Word) -> bool:
    return word.is_name or word.text[0] in "0123456789')]}\""
