"""The figures of a problem's own designs, as `hwgen check --record` keeps them beside it.

They let `hwgen list` answer at once. No score uses them: a run measures the references itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from pytest_hwgen import judge, scores
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.synthesis import load_library
from pytest_hwgen.system.files import write_atomically

FILE = "figures.json"

Measurements = Mapping[str, Measurement]


@dataclass(frozen=True)
class _Record:
    version: str
    designs: Measurements


def recorded(problem: Problem) -> Measurements | None:
    """None if there are none, or if the problem has changed since."""
    try:
        record = msgspec.json.decode((problem.folder / FILE).read_bytes(), type=_Record)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return record.designs if record.version == problem.version else None


def record(problem: Problem, figures: Measurements) -> None:
    designs = {name: {m.value: measured[m] for m in Metric} for name, measured in figures.items()}
    document = msgspec.json.encode({"version": problem.version, "designs": designs})
    write_atomically(problem.folder / FILE, msgspec.json.format(document) + b"\n")


def measured(problem: Problem) -> Measurements:
    """Empty for a problem without efficiency tasks."""
    return judge.references(problem, load_library()) if problem.metrics else {}


def gains(problem: Problem, figures: Measurements) -> dict[str, float | None]:
    """1 - reference / baseline, for each metric that the problem has a reference for."""

    def gain(metric: Metric) -> float | None:
        best = scores.best_reference(figures, metric)
        if best is None or metric not in problem.metrics:
            return None
        baseline = figures["baseline"][metric]
        return 1 - best / baseline if baseline else 0.0

    return {metric.value: gain(metric) for metric in Metric}
