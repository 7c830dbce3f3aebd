"""The interface of a similarity scorer, and the default scorer."""

import hashlib
import math
from pathlib import Path
from typing import Protocol

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.similarity import reading
from pytest_hwgen.similarity.graph import Graph

WEIGHTS = Path(__file__).with_name("weights.safetensors")

_NEARLY_ONE = 0.9999


class Scorer(Protocol):
    name: str
    """The name in reports. It ends with a short hash of the weights."""

    def graph(self, design: Design) -> Graph:
        """The design in the form that `compare` takes. Raises `NoGraph` if it can't be read."""

    def compare(self, a: Graph, b: Graph) -> float:
        """The similarity of two designs: symmetric, and from -1 to 1."""


def load(spec: str = "default") -> Scorer:
    """The scorer that `spec` names: `default`, or `gnn4ip:WEIGHTS`."""
    if spec == "default":
        return DefaultScorer(WEIGHTS)
    kind, _, path = spec.partition(":")
    if kind == "gnn4ip" and path:
        from pytest_hwgen.similarity.gnn4ip.scorer import Gnn4ip

        return Gnn4ip(Path(path).expanduser())
    raise InputError(f"{spec!r} is not a similarity scorer. Use `default` or `gnn4ip:WEIGHTS`.")


def short_hash(weights: Path) -> str:
    """Identifies a file of weights in a scorer's name."""
    try:
        with weights.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:8]
    except OSError as error:
        raise InputError(f"{weights}: {error.strerror}. Check the weights' path.") from error


class DefaultScorer:
    """Compares block diagrams by the distance between their vectors."""

    def __init__(self, weights: Path) -> None:
        from pytest_hwgen.similarity.network import Network  # NumPy is slow to import

        self.name = f"default {short_hash(weights)}"
        self._network = Network(weights)

    def graph(self, design: Design) -> Graph:
        return reading.structure(design)

    def compare(self, a: Graph, b: Graph) -> float:
        if a.same_design(b):
            return 1.0
        distance = math.dist(self._network.embed(a), self._network.embed(b))
        # 1 at distance 0, 0 at the calibrated distance, and towards -1 beyond it.
        value = math.cos(2 * math.atan2(distance, self._network.zero))
        # `a - b` and `b - a` have one block diagram, but exactly 1 is reserved for one design.
        return min(round(value, 6), _NEARLY_ONE)
