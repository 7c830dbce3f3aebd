"""Rewrites legal constructs that Yosys refuses. For use inside `process.call`."""

from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.core.design import Design
from pytest_hwgen.verilog.slang import find, parse


def rewritten(design: Design) -> Design:
    """The same circuit, with `initial q <= 0` as `initial q = 0`."""
    text, tree = list(design.source), parse(design.source)
    for block in find(tree.root, Kind.InitialBlock):
        for assignment in find(block, Kind.NonblockingAssignmentExpression):
            text[assignment.operatorToken.location.offset] = " "
    return Design(design.top, "".join(text), design.ports)
