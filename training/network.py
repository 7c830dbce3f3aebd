"""The default scorer's network, for training.

`pytest_hwgen/similarity/network.py` runs it in NumPy. Change both together: a test compares them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import global_add_pool, global_max_pool
from torch_geometric.utils import scatter

from pytest_hwgen.similarity.graph import Figures, Graph, Kind, Role
from pytest_hwgen.similarity.network import features

MEMBERS = 6
_HIDDEN = 48
_MOTIFS = 48


def tensors(graph: Graph) -> Data:
    arrays = features(graph)._asdict()
    return Data(**{name: torch.from_numpy(array) for name, array in arrays.items()})


class Motifs(NamedTuple):
    """For each graph, how much it has of each learnt pattern: in all, and at most in one block."""

    amounts: Tensor
    peaks: Tensor

    def side_by_side(self, groups: Tensor) -> "Motifs":
        """The motifs of larger designs. Each row of `groups` lists the graphs that make one."""
        return Motifs(self.amounts[groups].sum(dim=1), self.peaks[groups].amax(dim=1))


class Member(nn.Module):
    """One GINE layer, and pooling. PyTorch Geometric's own layers leave a file in /tmp each run."""

    def __init__(self) -> None:
        super().__init__()
        self.start = nn.Linear(len(Kind) + len(Figures._fields), _HIDDEN)
        self.roles = nn.Parameter(0.3 * torch.randn(2 * len(Role), _HIDDEN))
        self.update = nn.Sequential(
            nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN)
        )
        self.patterns = nn.Linear(2 * _HIDDEN, 2 * _MOTIFS)
        self.weights = nn.Parameter(torch.ones(2 * _MOTIFS))

    def forward(self, batch: Batch) -> Motifs:
        alone, (source, target) = self.start(batch.x), batch.edge_index
        # A mean over wires, not a sum over edges, so that folding the graph changes little.
        messages = (alone[source] + self.roles[batch.roles]).relu() * batch.shares
        placed = alone + 0.3 * self.update(alone + scatter(messages, target, dim_size=len(alone)))
        seen = self.patterns(torch.cat([alone, placed], dim=1).relu())
        amounts, peaks = nn.functional.softplus(2 * seen).chunk(2, dim=1)
        return Motifs(
            global_add_pool(amounts * batch.blocks, batch.batch, batch.num_graphs),
            global_max_pool(peaks, batch.batch, batch.num_graphs),
        )

    def points(self, motifs: Motifs) -> Tensor:
        """By logarithms: two adders against one is far, and 33 flip-flops against 32 is near."""
        return torch.cat(motifs, dim=1).log1p() * self.weights


class Encoder(nn.Module):
    """An ensemble of networks that are trained separately. Their squared distances are averaged."""

    def __init__(self, members: list[Member]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
