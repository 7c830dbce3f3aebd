"""The scorer that `gnn4ip:WEIGHTS` names."""

import dataclasses
import importlib.util
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.similarity import reading
from pytest_hwgen.similarity.embeddings import Embeddings, Network, cosine
from pytest_hwgen.similarity.graph import Dataflow, Graph, NoGraph
from pytest_hwgen.system.cache import Cache

_DATAFLOWS: Cache[Dataflow | str] = Cache("dataflows", Dataflow | str, ("netlist", "similarity"))


class Gnn4ip:
    def __init__(self, weights: Path) -> None:
        if importlib.util.find_spec("pyverilog") is None:
            raise InputError("The gnn4ip scorer needs pyverilog. Run `pip install pyverilog`.")
        file = weights / "model.pth" if weights.is_dir() else weights
        foreign = InputError(
            f"{file} does not hold GNN4IP's weights. "
            "Give assets/pretrained_DFG_IP_RTL/model.pth of AICPS/hw2vec."
        )

        def network() -> Network:
            from pytest_hwgen.similarity.gnn4ip.network import Gcn

            try:
                return Gcn(file).embed
            except Exception as error:  # torch's errors for a foreign file are of many kinds
                raise foreign from error

        self._embeddings = Embeddings(file, network)
        self.name = f"gnn4ip {self._embeddings.version}"
        # Without torch, this is what can be checked before any request is paid for.
        with file.open("rb") as opened:
            if b"graph_pool.gnn.lin_l.weight" not in opened.read(1 << 20):
                raise foreign

    def graph(self, design: Design) -> Graph:
        dataflow = _dataflow(design)
        try:
            return dataclasses.replace(reading.structure(design), dataflow=dataflow)
        except NoGraph:  # GNN4IP has a score for it all the same
            own = digest(dataflow)[:16]
            return Graph(own, "", own, (), (), dataflow)

    def compare(self, a: Graph, b: Graph) -> float:
        # Not `same_design`: figures to set beside the literature's must keep GNN4IP's faults.
        if a.dataflow == b.dataflow:
            return 1.0
        return round(cosine(self._embeddings.of(a), self._embeddings.of(b)), 6)


def _dataflow(design: Design) -> Dataflow:
    def compute() -> Dataflow:
        from pytest_hwgen.similarity.gnn4ip import extract

        return reading.in_child(extract.dataflow, design)

    return reading.remembered(_DATAFLOWS, design.key, compute)
