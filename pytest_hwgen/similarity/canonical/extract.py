"""From Yosys's reading of a design to its graph. These run in a child process."""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist.words import Json
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.similarity.canonical import cells, machines
from pytest_hwgen.similarity.canonical.circuit import Circuit, Op
from pytest_hwgen.similarity.canonical.fingerprint import fingerprint
from pytest_hwgen.similarity.canonical.normalise import Usage, normalise
from pytest_hwgen.similarity.diagram.fold import fold
from pytest_hwgen.similarity.graph import Graph
from pytest_hwgen.similarity.padding.removal import without_padding

T = TypeVar("T")

# Small memories become registers, since an array and a row of registers are one design.
_FLATTEN = """
proc -norom; flatten; opt_clean -purge; opt_merge; memory_collect
memory_map t:$mem_v2 r:SIZE<=256 %i; opt_clean -purge
"""


def flattened(yosys: Yosys, top: str) -> Json:
    yosys.run(_FLATTEN)
    module: Json = yosys.modules()[top]
    return module


def canonical(yosys: Yosys, top: str) -> Circuit:
    module = flattened(yosys, top)
    return _deeply(lambda: _reduce(module))


def _reduce(module: Json) -> Circuit:
    circuit = without_padding(cells.read(module))
    machines.mark(circuit)
    return normalise(circuit)


def graph(yosys: Yosys, top: str, ports: Sequence[Port]) -> Graph:
    return graph_of(canonical(yosys, top), ports)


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


def modules_with_effect(yosys: Yosys, top: str, names: list[str]) -> list[str]:
    """Those of the modules that have an instance on which some output depends."""
    yosys.run("proc -norom")
    modules = yosys.modules()
    for instance, module in modules.items():
        # Each instance has a module of its own, named `module$path.to.instance`.
        for name in names:
            if instance.startswith(f"{name}${top}."):
                _mark_outputs(module, name)
    yosys.run("design -reset")
    yosys.load(modules)
    circuit = canonical(yosys, top)
    live = (circuit.nodes[number] for number in Usage(circuit).readers)
    return sorted({node.detail for node in live if node.op is Op.MARK})


def _mark_outputs(module: Json, name: str) -> None:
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


def _deeply(passes: Callable[[], T]) -> T:
    """For passes that recurse as deep as the logic is."""
    sys.setrecursionlimit(500_000)
    threading.stack_size(256 << 20)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(passes).result()
