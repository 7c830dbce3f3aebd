"""From a design to its graph. For `process.call` only, since it runs Yosys."""

import dataclasses
import json
import re
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.similarity.canonical import cells
from pytest_hwgen.similarity.canonical.circuit import Circuit, Op
from pytest_hwgen.similarity.canonical.fingerprint import fingerprint
from pytest_hwgen.similarity.canonical.normalise import Usage, normalise
from pytest_hwgen.similarity.diagram.fold import fold
from pytest_hwgen.similarity.graph import Graph

T = TypeVar("T")

# Small memories become registers, since an array and a row of registers are one design.
_FLATTEN = """
proc -norom; flatten; opt_clean -purge; opt_merge; memory_collect
memory_map t:$mem_v2 r:SIZE<=256 %i; opt_clean -purge
"""
# Yosys takes the second edge for a reset, unless both are written as `edge clk`.
_BOTH_EDGES = re.compile(r"\(\s*(pos|neg)edge\s+(\w+)\s*(?:or|,)\s*(?!\1)(?:pos|neg)edge\s+\2\s*\)")


def canonical(design: Design) -> Circuit:
    return _circuit(_read(design), design.top)


def graph(design: Design) -> Graph:
    return graph_of(canonical(design), design.ports)


def graph_of(circuit: Circuit, ports: Sequence[Port]) -> Graph:
    live = sorted(Usage(circuit).readers)
    return Graph(
        fingerprint(circuit, live, named=True),
        digest(sorted(port.name for port in ports))[:16],
        fingerprint(circuit, live, named=False),
        *_deeply(lambda: fold(circuit)),
    )


def module_names(source: str) -> list[str]:
    from pyslang import SourceManager
    from pyslang.syntax import SyntaxKind, SyntaxTree

    sources = SourceManager()  # it and the tree own the nodes' memory, so each needs a name
    tree: Any = SyntaxTree.fromFileInMemory(source, sources)
    modules = [
        member for member in tree.root.members if member.kind is SyntaxKind.ModuleDeclaration
    ]
    return [module.header.name.valueText for module in modules]


def modules_with_effect(design: Design, names: list[str]) -> list[str]:
    """Those of the modules that have an instance on which some output depends."""
    yosys = _read(design, keep_hierarchy=True)
    yosys.run("proc -norom")
    netlist = _netlist(yosys)
    for instance, module in netlist["modules"].items():
        # Each instance has a module of its own, named `module$path.to.instance`.
        for name in names:
            if instance.startswith(f"{name}${design.top}."):
                _mark_outputs(module, name)
    Path("marked.json").write_text(json.dumps(netlist), encoding="utf-8")
    yosys.run("design -reset; read_json marked.json")
    circuit = _circuit(yosys, design.top)
    live = (circuit.nodes[number] for number in Usage(circuit).readers)
    return sorted({node.detail for node in live if node.op is Op.MARK})


def _read(design: Design, *, keep_hierarchy: bool = False) -> Yosys:
    respelt = dataclasses.replace(design, source=_BOTH_EDGES.sub(r"(edge \2)", design.source))
    return Yosys(respelt, keep_hierarchy=keep_hierarchy, keep_processes=True)


def _mark_outputs(module: cells.Json, name: str) -> None:
    wires = (wire for net in module["netnames"].values() for wire in net["bits"])
    unused = 1 + max((wire for wire in wires if isinstance(wire, int)), default=1)
    for pin, port in module["ports"].items():
        if port["direction"] == "output":
            marked = list(range(unused, unused + len(port["bits"])))
            unused += len(marked)
            module["cells"][f"$mark${pin}"] = {
                "type": cells.MARK,
                "parameters": {"MODULE": f"{name} "},  # the space keeps it from being a number
                "connections": {"A": port["bits"], "Y": marked},
            }
            port["bits"] = module["netnames"][pin]["bits"] = marked


def _netlist(yosys: Yosys) -> cells.Json:
    yosys.run("write_json netlist.json")
    netlist: cells.Json = json.loads(Path("netlist.json").read_bytes())
    return netlist


def _circuit(yosys: Yosys, top: str) -> Circuit:
    for line in _FLATTEN.strip().splitlines():
        yosys.run(line)
    module = _netlist(yosys)["modules"][top]
    return _deeply(lambda: normalise(cells.read(module)))


def _deeply(passes: Callable[[], T]) -> T:
    """For passes that recurse as deep as the logic is."""
    sys.setrecursionlimit(500_000)
    threading.stack_size(256 << 20)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(passes).result()
