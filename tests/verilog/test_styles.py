"""Right answers in unusual but legal styles must pass, and get figures.

Run it under each Icarus by putting that first on PATH.
"""

import re
from pathlib import Path

import pytest

from pytest_hwgen import grade
from pytest_hwgen.suites import builtin

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["trailing_zeros", "credit_tracker"])
def test_each_style_passes_and_is_measured(name):
    problem = builtin.find(name)
    text = (Path(__file__).parent / "styles" / f"{name}.txt").read_text()
    _, *parts = re.split(r"^=== (.*)\n", text, flags=re.M)
    styles = dict(zip(parts[::2], parts[1::2], strict=True))
    header = problem.interface(problem.task()).header
    grades = grade(problem, [code.replace("HEADER", header) for code in styles.values()], cores=1)
    faults = {}
    for style, found in zip(styles, grades, strict=True):
        if not found.passed:
            faults[style] = f"{found.status}: {found.message}"
        elif None in (found.area, found.delay, found.power):
            faults[style] = found.synthesis_note
    assert len(grades) > 8
    assert faults == {}
