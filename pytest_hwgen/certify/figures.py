"""What a problem's own designs measure, and what its references save."""

from pytest_hwgen import judge, scores
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.figures import Measurements
from pytest_hwgen.synthesis import load_library


def measured(problem: Problem) -> Measurements:
    """Empty for a problem without efficiency tasks."""
    return judge.references(problem.afresh(), load_library()) if problem.metrics else {}


def gains(problem: Problem, figures: Measurements) -> dict[str, float | None]:
    """1 - reference / baseline, for each metric that the problem has a reference for."""

    def gain(metric: Metric) -> float | None:
        scale = scores.Scale.of(figures, metric) if problem.has_reference(metric) else None
        return scores.gain(scale.reference, scale.baseline) if scale else None

    return {metric.value: gain(metric) for metric in Metric}
