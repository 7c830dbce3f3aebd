"""The non-agentic code-generation problems of NVlabs/cvdp_benchmark, run without Docker."""

from pathlib import Path

from pytest_hwgen.suites.cvdp import dataset
from pytest_hwgen.suites.cvdp.problem import CvdpProblem


def problems(argument: str) -> list[CvdpProblem]:
    rows = dataset.read(Path(argument).expanduser())
    return [CvdpProblem(row) for row in sorted(rows, key=lambda row: row.id)]
