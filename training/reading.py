"""What training needs of a design. A recipe for `in_yosys`."""

from collections.abc import Sequence

from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.similarity.canonical import extract
from pytest_hwgen.similarity.graph import Graph
from training.baseline import Histogram, histogram


def read(yosys: Yosys, top: str, ports: Sequence[Port]) -> tuple[Graph, Histogram]:
    circuit = extract.canonical(yosys, top)
    return extract.graph_of(circuit, ports), histogram(circuit)
