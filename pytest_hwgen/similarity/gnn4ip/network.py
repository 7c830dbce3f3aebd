"""Two graph convolutions, attention pooling and a linear layer. Importing this loads torch."""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import scatter

from pytest_hwgen.similarity.graph import Graph

_SHAPES = {
    "layers.0.graph_conv.weight": (37, 16),
    "layers.0.graph_conv.bias": (16,),
    "layers.1.graph_conv.weight": (16, 16),
    "layers.1.graph_conv.bias": (16,),
    "pool1.graph_pool.gnn.lin_l.weight": (1, 16),
    "pool1.graph_pool.gnn.lin_l.bias": (1,),
    "pool1.graph_pool.gnn.lin_r.weight": (1, 16),
    "fc.weight": (16, 16),
    "fc.bias": (16,),
}
_KEPT = 0.5


def _gathered(x: Tensor, edges: Tensor, weights: Tensor | None = None) -> Tensor:
    """For each node, the sum over the edges that end at it."""
    messages = x[edges[0]] if weights is None else x[edges[0]] * weights[:, None]
    sums: Tensor = scatter(messages, edges[1], dim_size=len(x))
    return sums


class Gcn:
    """Written without `SAGPooling`, which now has a weight that the published model lacks."""

    def __init__(self, path: Path) -> None:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        self._weights = [saved[name].double().view(shape) for name, shape in _SHAPES.items()]

    def embed(self, graph: Graph) -> list[float]:
        assert graph.dataflow is not None
        first, bias_1, second, bias_2, near, bias_near, own, last, bias_last = self._weights
        with torch.device("cpu"), torch.no_grad():
            edges = torch.tensor(graph.dataflow.edges).T
            looped, norms = gcn_norm(edges, num_nodes=len(graph.dataflow.nodes), dtype=torch.double)
            x = (_gathered(first[list(graph.dataflow.nodes)], looped, norms) + bias_1).relu()
            x = (_gathered(x @ second, looped, norms) + bias_2).relu()
            attention = (_gathered(x, edges) @ near.T + bias_near + x @ own.T).tanh()
            kept = attention[:, 0].argsort(descending=True, stable=True)[
                : math.ceil(_KEPT * len(x))
            ]
            vector: list[float] = (last @ (x * attention)[kept].amax(dim=0) + bias_last).tolist()
        return vector
