"""The default scorer's network. Importing this module loads torch."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import global_add_pool, global_max_pool
from torch_geometric.utils import scatter

from pytest_hwgen.similarity.graph import UNIT, Figures, Graph, Kind, Role

MEMBERS = 6
_HIDDEN = 48
_MOTIFS = 48


def tensors(graph: Graph) -> Data:
    """Each edge runs both ways, and has its share of the wires that meet its end."""
    rows = [(vertex.kind, vertex.blocks, *vertex.sums) for vertex in graph.vertices]
    kinds, blocks, *sums = np.array(rows, dtype=np.int64).reshape(-1, 2 + len(Figures._fields)).T
    figures = np.log1p(np.stack(sums, axis=1) / (UNIT * blocks[:, None]))
    source, target, role, wires = np.array(graph.edges, dtype=np.int64).reshape(-1, 4).T
    shares = [wires / np.bincount(end, wires)[end] for end in (target, source)]
    return Data(
        x=torch.from_numpy(np.hstack([2 * np.eye(len(Kind))[kinds], figures / 1.5])),
        blocks=torch.from_numpy(blocks[:, None].astype(np.float64)),
        edge_index=torch.from_numpy(np.hstack([[source, target], [target, source]])),
        roles=torch.from_numpy(np.concatenate([role, role + len(Role)])),
        shares=torch.from_numpy(np.concatenate(shares)[:, None]),
    )


class Motifs(NamedTuple):
    """For each graph, how much it has of each learnt pattern: in all, and at most in one block."""

    amounts: Tensor
    peaks: Tensor

    def side_by_side(self, groups: Tensor) -> "Motifs":
        """Those of larger designs, each made of the graphs that a row numbers."""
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
    """Networks trained apart, whose squared distances are averaged: each overlooks something."""

    def __init__(self, members: list[Member]) -> None:
        super().__init__()
        self._members = members
        self.members = nn.ModuleList(members)

    @classmethod
    def load(cls, path: Path) -> Self:
        with torch.device("meta"):  # random starting weights would draw on the host's generator
            encoder = cls([Member() for _ in range(MEMBERS)])
        encoder.load_state_dict(safetensors.torch.load_file(path), assign=True)
        return encoder.double()

    def embed(self, graph: Graph) -> list[float]:
        with torch.device("cpu"), torch.no_grad():
            batch = Batch.from_data_list([tensors(graph)])
            points = [member.points(member(batch))[0] for member in self._members]
        vector: list[float] = (torch.cat(points) / len(points) ** 0.5).tolist()
        return vector
