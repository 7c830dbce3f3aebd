"""Runs the default scorer's trained network in NumPy, so that scoring needs no torch.

`training/network.py` defines the network for training, and a test holds the two equal.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors

from pytest_hwgen.similarity.graph import UNIT, Figures, Graph, Kind, Role


class Features(NamedTuple):
    """A graph as the network's input. Each edge appears twice, once in each direction."""

    x: np.ndarray
    """For each vertex, its kind (one-hot) and the logarithms of its mean `Figures`."""
    blocks: np.ndarray
    """For each vertex, the number of blocks that it stands for."""
    edge_index: np.ndarray
    """The source and the target of each edge."""
    roles: np.ndarray
    """For each edge, its `Role`, offset by `len(Role)` if it is reversed."""
    shares: np.ndarray
    """For each edge, its fraction of the wires that reach its target in that direction."""


def features(graph: Graph) -> Features:
    rows = [(vertex.kind, vertex.blocks, *vertex.sums) for vertex in graph.vertices]
    kinds, blocks, *sums = np.array(rows, dtype=np.int64).reshape(-1, 2 + len(Figures._fields)).T
    figures = np.log1p(np.stack(sums, axis=1) / (UNIT * blocks[:, None]))
    source, target, role, wires = np.array(graph.edges, dtype=np.int64).reshape(-1, 4).T
    shares = [wires / np.bincount(end, wires)[end] for end in (target, source)]
    return Features(
        x=np.hstack([2 * np.eye(len(Kind))[kinds], figures / 1.5]),
        blocks=blocks[:, None].astype(np.float64),
        edge_index=np.hstack([[source, target], [target, source]]),
        roles=np.concatenate([role, role + len(Role)]),
        shares=np.concatenate(shares)[:, None],
    )


class Network:
    """An ensemble of one-layer GINE networks, which maps a graph to a vector."""

    def __init__(self, path: Path) -> None:
        self._members: dict[str, dict[str, np.ndarray]] = {}
        with safetensors.safe_open(path, framework="numpy") as file:
            self.zero = float(file.metadata()["zero"])
            """The distance between two vectors at which the similarity is 0."""
            for key in sorted(file.keys()):
                _, member, name = key.split(".", 2)
                self._members.setdefault(member, {})[name] = file.get_tensor(key).astype(np.float64)

    def embed(self, graph: Graph) -> list[float]:
        """One graph at a time, so that no other graph can change the rounding."""
        given = features(graph)
        points = [_forward(member, given) for member in self._members.values()]
        vector: list[float] = (np.concatenate(points) / len(points) ** 0.5).tolist()
        return vector


def _forward(parameters: dict[str, np.ndarray], graph: Features) -> np.ndarray:
    def linear(name: str, x: np.ndarray) -> np.ndarray:
        # Not `@`: BLAS sums in an order that depends on its number of threads.
        weight, bias = parameters[f"{name}.weight"], parameters[f"{name}.bias"]
        return np.asarray(np.einsum("vi,oi->vo", x, weight) + bias)

    alone, (source, target) = linear("start", graph.x), graph.edge_index
    messages = (alone[source] + parameters["roles"][graph.roles]).clip(min=0) * graph.shares
    gathered = alone.copy()
    np.add.at(gathered, target, messages)
    placed = alone + 0.3 * linear("update.2", linear("update.0", gathered).clip(min=0))
    seen = linear("patterns", np.hstack([alone, placed]).clip(min=0))
    amounts, peaks = np.hsplit(np.logaddexp(0, 2 * seen), 2)
    pooled = np.concatenate([(amounts * graph.blocks).sum(axis=0), peaks.max(axis=0, initial=0)])
    point: np.ndarray = np.log1p(pooled) * parameters["weights"]
    return point
