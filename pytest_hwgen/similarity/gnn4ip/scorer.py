"""The scorer that `gnn4ip:WEIGHTS` names."""

import dataclasses
import importlib.util
import math
import operator
import warnings
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.similarity import reading
from pytest_hwgen.similarity.graph import Dataflow, Graph, NoGraph
from pytest_hwgen.similarity.scorer import short_hash
from pytest_hwgen.system.cache import Cache

_PACKAGES = ("pyverilog", "torch", "torch_geometric")
_DATAFLOWS: Cache[Dataflow | str] = Cache("dataflows", Dataflow | str, ("netlist", "similarity"))


class Gnn4ip:
    def __init__(self, weights: Path) -> None:
        if missing := [name for name in _PACKAGES if importlib.util.find_spec(name) is None]:
            raise InputError(
                f"The gnn4ip scorer needs {', '.join(missing)}. "
                "Install the gnn4ip extra, or run `pip install pyverilog torch torch-geometric`."
            )
        file = weights / "model.pth" if weights.is_dir() else weights
        self.name = f"gnn4ip {short_hash(file)}"
        # PyTorch Geometric's import warns of torch.jit, which a user can do nothing about.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            from pytest_hwgen.similarity.gnn4ip.network import Gcn
        try:
            self._network = Gcn(file)
        except Exception as error:  # torch raises many kinds of error for a file of another format
            raise InputError(
                f"{file} does not hold GNN4IP's weights. "
                "Give assets/pretrained_DFG_IP_RTL/model.pth of AICPS/hw2vec."
            ) from error

    def graph(self, design: Design) -> Graph:
        dataflow = _dataflow(design)
        try:
            return dataclasses.replace(reading.structure(design), dataflow=dataflow)
        except NoGraph:  # GNN4IP can score a design that Yosys can't read
            own = digest(dataflow)[:16]
            return Graph(own, "", own, (), (), dataflow)

    def compare(self, a: Graph, b: Graph) -> float:
        # Not `same_design`: to compare with published figures, notation must move the score.
        if a.dataflow == b.dataflow:
            return 1.0
        x, y = self._network.embed(a), self._network.embed(b)
        lengths = math.hypot(*x) * math.hypot(*y)
        return round(math.fsum(map(operator.mul, x, y)) / lengths, 6) if lengths else 0.0


def _dataflow(design: Design) -> Dataflow:
    def compute() -> Dataflow:
        from pytest_hwgen.similarity.gnn4ip import extract

        return reading.in_child(extract.dataflow, design)

    return reading.remembered(_DATAFLOWS, design.key, compute)
