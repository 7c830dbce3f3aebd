"""The choice of scorer, and the default one."""

import math
from pathlib import Path
from typing import Protocol

import safetensors

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.similarity import reading
from pytest_hwgen.similarity.embeddings import Embeddings, Network
from pytest_hwgen.similarity.graph import Graph

WEIGHTS = Path(__file__).with_name("weights.safetensors")

_NEARLY_ONE = 0.9999


class Scorer(Protocol):
    name: str
    """For reports. It ends with a short hash of the weights."""

    def graph(self, design: Design) -> Graph:
        """Needs no torch. Raises `NoGraph`."""

    def compare(self, a: Graph, b: Graph) -> float:
        """In [-1, 1], and symmetric. Loads torch only for a graph that it has never met."""


def load(spec: str = "default") -> Scorer:
    """`default`, or `gnn4ip:WEIGHTS`."""
    if spec == "default":
        return DefaultScorer(WEIGHTS)
    kind, _, path = spec.partition(":")
    if kind == "gnn4ip" and path:
        from pytest_hwgen.similarity.gnn4ip.scorer import Gnn4ip

        return Gnn4ip(Path(path).expanduser())
    raise InputError(f"{spec!r} is no similarity scorer. Use `default` or `gnn4ip:WEIGHTS`.")


class DefaultScorer:
    def __init__(self, weights: Path) -> None:
        def network() -> Network:
            from pytest_hwgen.similarity.network import Encoder

            return Encoder.load(weights).embed

        self._embeddings = Embeddings(weights, network)
        self.name = f"default {self._embeddings.version}"
        with safetensors.safe_open(weights, framework="numpy") as file:
            self._zero = float(file.metadata()["zero"])

    def graph(self, design: Design) -> Graph:
        return reading.structure(design)

    def compare(self, a: Graph, b: Graph) -> float:
        if a.same_design(b):
            return 1.0
        # A right angle at the calibrated distance, and towards a straight one beyond it.
        angle = 2 * math.atan2(
            math.dist(self._embeddings.of(a), self._embeddings.of(b)), self._zero
        )
        # `a - b` and `b - a` are one architecture, but 1 is kept for one design.
        return min(round(math.cos(angle), 6), _NEARLY_ONE)
