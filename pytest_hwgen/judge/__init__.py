"""From checked designs to verdicts and measurements, through the cache."""

from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.pipeline import Judgement, fault, judge, own_design, references, verdicts

__all__ = ["Judgement", "fault", "judge", "own_design", "references", "simulate", "verdicts"]
