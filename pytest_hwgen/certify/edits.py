"""The mutations of a design's source. For use inside `process.call`."""

from collections.abc import Iterator
from typing import Any

from pyslang.syntax import SyntaxKind, SyntaxNode, SyntaxTree

Edit = tuple[int, int, str]
"""Replace the bytes from one offset to the other."""

_SWAPS = {
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["%"],
    "%": ["/"],
    "&": ["|"],
    "|": ["&", "^"],
    "^": ["|"],
    "~^": ["^"],
    "&&": ["||"],
    "||": ["&&"],
    "==": ["!=", ">="],
    "!=": ["==", "<"],
    "<": ["<=", ">"],
    "<=": ["<", ">="],
    ">": [">=", "<"],
    ">=": [">", "<="],
    "<<": [">>"],
    ">>": ["<<"],
    "<<<": [">>>"],
    ">>>": [">>"],
    "+=": ["-="],
    "-=": ["+="],
    "^=": ["|="],
    "|=": ["&="],
    "&=": ["|="],
}
_UNARY_SWAPS = {
    "!": "",
    "~": "",
    "-": "",
    "&": "|",
    "|": "&",
    "^": "|",
    "~^": "^",
    "~|": "|",
    "~&": "&",
}
# A mutation of a width or a loop's step gives a design that won't compile or won't stop.
_STRUCTURE = (SyntaxKind.VariableDimension, SyntaxKind.AnsiPortList, SyntaxKind.TypedefDeclaration)
_LOOPS = (SyntaxKind.ForLoopStatement, SyntaxKind.LoopGenerate)


def edits(source: str) -> list[Edit]:
    tree = SyntaxTree.fromText(source)
    return sorted(set(_walk(tree.root)))


def _walk(node: Any) -> Iterator[Edit]:
    if node.kind in _STRUCTURE:
        return
    yield from _mutations(node)
    children = list(node)
    if node.kind in _LOOPS:
        children = children[-1:]
    elif node.kind == SyntaxKind.CastExpression:
        children = [node.right]
    elif node.kind == SyntaxKind.MultipleConcatenationExpression:
        children = [node.concatenation]
    elif node.kind in (SyntaxKind.AscendingRangeSelect, SyntaxKind.DescendingRangeSelect):
        children = [node.left]
    for child in children:
        if isinstance(child, SyntaxNode):
            yield from _walk(child)


def _mutations(node: Any) -> Iterator[Edit]:
    family = type(node).__name__
    if node.kind == SyntaxKind.NonblockingAssignmentExpression:
        yield _edit(node.right.sourceRange, str(node.left).splitlines()[-1].strip())  # no update
    elif family == "BinaryExpressionSyntax":
        for operator in _SWAPS.get(node.operatorToken.rawText, ()):
            yield _edit(node.operatorToken.range, operator)
    elif family == "PrefixUnaryExpressionSyntax" and node.operatorToken.rawText in _UNARY_SWAPS:
        yield _edit(node.operatorToken.range, _UNARY_SWAPS[node.operatorToken.rawText])
    elif node.kind == SyntaxKind.ConditionalPredicate:
        yield _edit(node.sourceRange, "1'b0")
        yield _edit(node.sourceRange, "1'b1")
    elif node.kind == SyntaxKind.UnbasedUnsizedLiteralExpression:
        yield _edit(node.sourceRange, "'1" if node.literal.rawText == "'0" else "'0")
    elif node.kind in (SyntaxKind.IntegerLiteralExpression, SyntaxKind.IntegerVectorExpression):
        end = node.sourceRange.end.offset
        digit = str(node)[-1]
        if digit in "0123456789abcdefABCDEF":
            yield end - 1, end, f"{int(digit, 16) ^ 1:x}"


def _edit(place: Any, text: str) -> Edit:
    return place.start.offset, place.end.offset, text
