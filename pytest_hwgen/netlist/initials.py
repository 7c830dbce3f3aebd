"""Rewrites `initial q <= 0`, which is legal and common but which Yosys refuses."""

from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.verilog.slang import find, parse


def blocking(source: str) -> str:
    """For use inside `process.call`. Every offset in the source still holds."""
    text, tree = list(source), parse(source)
    for block in find(tree.root, Kind.InitialBlock):
        for assignment in find(block, Kind.NonblockingAssignmentExpression):
            text[assignment.operatorToken.location.offset] = " "
    return "".join(text)
