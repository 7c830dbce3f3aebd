"""Reads a suite's own Verilog as text, since prompts are needed before any tool may run."""

import re
from pathlib import Path

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.problem.prompts import REQUEST
from pytest_hwgen.system.files import read_text

_COMMENT_OR_STRING = re.compile(r'//.*|/\*[\s\S]*?\*/|("(?:\\.|[^"\\\n])*")')


def read(path: Path) -> str:
    return read_text(path, errors="replace")


def without_comments(source: str) -> str:
    """Comments become blanks, so that every offset and line number still holds."""
    return _COMMENT_OR_STRING.sub(lambda found: found[1] or re.sub(".", " ", found[0]), source)


def module_names(source: str) -> list[str]:
    return re.findall(r"\bmodule\s+(\w+)", without_comments(source))


def renamed(source: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}\b", new, source)


def header(source: str, name: str) -> str:
    """The last header of that module, from `module` to the semicolon, or nothing."""
    found = list(re.finditer(rf"\bmodule\s+{re.escape(name)}\b[^;]*;", without_comments(source)))
    return source[found[-1].start() : found[-1].end()] if found else ""


def prompt(text: str, prefix: str) -> Prompt:
    return Prompt(text=f"{text.strip()}\n\n{REQUEST}", prefix=f"{prefix.strip()}\n")
