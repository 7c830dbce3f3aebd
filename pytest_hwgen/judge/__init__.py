"""From checked designs to verdicts and measurements, through the cache."""

from pytest_hwgen.judge.forms import simulate
from pytest_hwgen.judge.own import own_design
from pytest_hwgen.judge.pipeline import (
    BENCH_ONLY,
    USUAL,
    Judgement,
    broken,
    fault,
    judge,
    references,
    replay,
    verdicts,
)

__all__ = [
    "BENCH_ONLY",
    "USUAL",
    "Judgement",
    "broken",
    "fault",
    "judge",
    "own_design",
    "references",
    "replay",
    "simulate",
    "verdicts",
]
