"""pyverilog's dataflow graph, with the node types that the published weights expect."""

import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from pyverilog.dataflow.bindvisitor import BindVisitor
from pyverilog.dataflow.dataflow import DFTerminal
from pyverilog.dataflow.modulevisitor import ModuleVisitor
from pyverilog.dataflow.optimizer import VerilogDataflowOptimizer, VerilogOptimizer
from pyverilog.dataflow.replace import replaceUndefined
from pyverilog.dataflow.signalvisitor import SignalVisitor
from pyverilog.dataflow.walker import VerilogDataflowWalker
from pyverilog.vparser.parser import VerilogParser

from pytest_hwgen.core.design import Design
from pytest_hwgen.similarity.graph import Dataflow, NoGraph

# In the order of the rows of the first layer's weights.
_TYPES = """
concat input unand unor uxor signal uand ulnot uxnor numeric partselect and unot branch or uor
output plus eq minus xor lor noteq land greatereq greaterthan sll lessthan times srl pointer mod
divide sra sla xnor lesseq
""".split()  # noqa: SIM905

# Building the parser takes seconds and writes a file, so it is done once, before children fork.
with tempfile.TemporaryDirectory() as _folder:
    _PARSER = VerilogParser(outputdir=_folder, debug=False)


def dataflow(design: Design) -> Dataflow:
    """The design's dataflow graph. Run it only through `process.call`.

    Each assigned signal is the root of a tree, and trees share only the signals that they read.
    GNN4IP is meant to connect each read of a signal to that signal's tree, but fails to when the
    top module's name has an underscore. CreativEval's `top_module` does, so we don't connect them.
    """
    sys.setrecursionlimit(10_000)
    types: list[str] = []
    edges: set[tuple[int, int]] = set()
    signals: dict[str, int] = {}

    def add(node: Any, parent: int) -> None:
        label, children = node.tolabel(), node.children()
        index = (
            signals.setdefault(label, len(types)) if isinstance(node, DFTerminal) else len(types)
        )
        if index == len(types):
            constant = any(f"'{base}" in label for base in "dboh")
            types.append("numeric" if constant else label.lower() if children else "input")
        edges.add((parent, index))
        for child in children:
            add(child, index)

    try:
        for tree in _trees(design):
            types.append("output")
            add(tree, len(types) - 1)
    except MemoryError:
        raise
    except Exception as error:  # pyverilog raises many kinds of error on unsupported code
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise NoGraph(f"pyverilog can't read the design: {reason}") from error
    if unknown := sorted(set(types) - set(_TYPES)):
        raise NoGraph(f"GNN4IP's weights don't know the operator {unknown[0]}.")
    if not types:
        raise NoGraph("pyverilog finds no assignment in the design.")
    return Dataflow(tuple(map(_TYPES.index, types)), tuple(sorted(edges)))


def _trees(design: Design) -> Iterator[Any]:
    modules = ModuleVisitor()
    modules.visit(_PARSER.parse(design.source))
    table = modules.get_moduleinfotable()
    declared = SignalVisitor(table, design.top)
    declared.start_visit()
    bound = BindVisitor(table, design.top, declared.getFrameTable(), noreorder=False)
    bound.start_visit()
    terms, binds = bound.getDataflows().getTerms(), bound.getDataflows().getBinddict()
    solved = VerilogDataflowOptimizer(terms, binds)
    solved.resolveConstant()
    constants = solved.getConstlist()
    walker = VerilogDataflowWalker(
        design.top, terms, binds, solved.getResolvedTerms(), solved.getResolvedBinddict(), constants
    )
    optimiser = VerilogOptimizer(terms, constants)
    for signal in sorted(binds, key=lambda name: str(name).casefold()):
        yield replaceUndefined(optimiser.optimize(walker.getTree(signal)), signal)
