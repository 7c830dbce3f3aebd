"""The built-in suite as a whole. Each problem's own file tests its designs."""

import json
import shutil
from collections import Counter
from pathlib import Path
from statistics import mean, median

import pytest

from pytest_hwgen import judge
from pytest_hwgen.certify import figures
from pytest_hwgen.cli import main
from pytest_hwgen.suites import builtin
from pytest_hwgen.synthesis import load_library

ROOT = Path(__file__).parents[2]


@pytest.fixture
def listed(capsys):
    # Without recorded figures, `hwgen list` would spend minutes on measuring.
    stale = [problem.id for problem in builtin.problems() if problem.recorded is None]
    assert stale == [], "Run `hwgen check --record` on these."

    def run(form):
        assert main(["list", form]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.slow
def test_the_suite_has_its_size_and_mix(listed):
    entries = json.loads(listed("--json"))
    sizes = Counter(entry["difficulty"] for entry in entries)
    assert sizes == {"easy": 40, "medium": 40, "hard": 40, "composed": 15}
    plain = [entry for entry in entries if entry["difficulty"] != "composed"]
    assert {len(entry["tasks"]) for entry in plain} == {8}
    assert sum(entry["clocked"] for entry in plain) >= 70
    assert sum(entry["latency_free"] for entry in plain) >= 40


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "least"), [("area", 0.20), ("delay", 0.22), ("power", 0.23)])
def test_the_references_leave_room_to_gain(listed, metric, least):
    entries = json.loads(listed("--json"))
    gains = [entry["gain"][metric] for entry in entries if entry["difficulty"] != "composed"]
    assert mean(gains) >= least
    assert median(gains) >= 0.12


def test_at_most_a_third_of_the_problems_share_a_design_between_metrics():
    plain = [problem for problem in builtin.problems() if problem.metrics]
    assert sum(len(set(problem.designs.values())) < 4 for problem in plain) <= len(plain) / 3


@pytest.mark.slow
def test_the_manual_has_the_present_table(listed):
    assert (ROOT / "docs" / "builtin.md").read_text(encoding="utf-8").endswith(listed("--markdown"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trailing_zeros", "sequence_detector", "crc32_stream"])
def test_the_recorded_figures_are_what_this_machine_measures(name):
    problem = builtin.find(name)
    assert problem.recorded == figures.measured(problem)


def test_a_run_takes_shipped_figures_but_not_those_of_a_users_copy(tmp_path):
    problem, library = builtin.find("trailing_zeros"), load_library()
    copy = builtin.find(shutil.copytree(problem.folder, tmp_path / "trailing_zeros"))
    assert judge.references(problem, library)["area"].critical_path is None  # so not measured
    assert copy.recorded
    assert problem.shipped_figures(library) == copy.recorded
    assert [each.shipped_figures(library) for each in (copy, problem.afresh())] == [None, None]
