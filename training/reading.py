"""What training needs of a design. For `process.call` only, since it runs Yosys."""

from pytest_hwgen.core.design import Design
from pytest_hwgen.similarity.canonical import extract
from pytest_hwgen.similarity.graph import Graph
from training.baseline import Histogram, histogram


def read(design: Design) -> tuple[Graph, Histogram]:
    circuit = extract.canonical(design)
    return extract.graph_of(circuit, design.ports), histogram(circuit)
