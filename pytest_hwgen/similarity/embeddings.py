"""Graphs as vectors, kept on disk so that a repeated run never loads torch."""

import hashlib
import math
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.similarity.graph import Graph
from pytest_hwgen.system.cache import Cache

Network = Callable[[Graph], list[float]]

_KEPT: Cache[list[float]] = Cache("embeddings", list[float], ("netlist", "similarity"))
_TORCH = threading.Lock()


class Embeddings:
    def __init__(self, weights: Path, load: Callable[[], Network]) -> None:
        try:
            with weights.open("rb") as file:
                self._digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{weights}: {error.strerror}. Check the weights' path.") from error
        self.version = self._digest[:8]
        self._load = load
        self._network: Network | None = None

    def of(self, graph: Graph) -> list[float]:
        """One graph at a time, so that no batch can move even the last digit."""

        def compute() -> list[float]:
            with _TORCH:
                if self._network is None:
                    # PyTorch Geometric's import warns of torch.jit, which no user can mend.
                    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                        self._network = self._load()
                return self._network(graph)

        return _KEPT.fetch((self._digest, graph), compute)


def cosine(a: Sequence[float], b: Sequence[float]) -> float:
    lengths = math.hypot(*a) * math.hypot(*b)
    return math.fsum(x * y for x, y in zip(a, b, strict=True)) / lengths if lengths else 0.0
