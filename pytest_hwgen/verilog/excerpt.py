"""The part of a project's source that one module needs. It runs inside `process.call`."""

import re

from pyslang.syntax import SyntaxPrinter

from pytest_hwgen.verilog import slang
from pytest_hwgen.verilog.reach import reached

NOT_FOR_SYNTHESIS = re.compile(
    r"(?://|/\*)\s*(?:synthesis|synopsys|pragma)\s+translate_off\b.*?"
    r"(?:synthesis|synopsys|pragma)\s+translate_on\b(?:\s*\*/)?",
    re.S,
)


def excerpt(text: str, top: str | None) -> tuple[str, str]:
    """The source, with its comments but without macros or directives; or else why there is none."""
    text = NOT_FOR_SYNTHESIS.sub("", text)
    tree: slang.Syntax = slang.parse(text)
    for fault in slang.errors(tree.diagnostics):
        line = "".join(text.split("\n")[slang.line_at(fault.location) - 1 :][:1]).strip()
        return "", f"{slang.describe(fault)}, in the line: {line}"
    try:
        units = reached(list(tree.root.members), [], top)
    except slang.Rejected as rejection:
        return "", re.sub(r"^line \d+: ", "", rejection.verdict.message).rstrip(".")
    source = "\n\n".join(_printed(unit.node) for unit in units)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"[ \t]+\n", "\n", source)) + "\n", ""


def _printed(node: slang.Syntax) -> str:
    return SyntaxPrinter().setSquashNewlines(False).print(node).str().strip()
