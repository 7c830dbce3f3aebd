"""gain@k, what the references gain, and the mean of measured over best reference."""

import csv
import io
import re
from dataclasses import replace

import pytest
from made_up_runs import areas, result, run_of, saved

from pytest_hwgen.cli import main
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.reports import View, build, markdown, parse_threshold, spreadsheet, terminal

AREA = Task.DESIGN_AREA
# In `a` the gains are 0.25 (where e is 0), 0.875 (past the reference), 0 and 0. In `b` they are 0.
RUN = run_of(
    result("a", [{"area": 300}, {"area": 50}, "m", "P"], AREA, references=areas(400, 100)),
    result("b", [{"area": 150}, "m", "m", "m"], AREA, references=areas(100, 100)),
)
VIEW = View((1, 2, 4))


@pytest.mark.parametrize("threshold", ["2R", "baseline"])
def test_gain_has_no_ceiling_at_the_reference_and_no_threshold(threshold):
    report = build(RUN, View(VIEW.ks, parse_threshold(threshold)))
    gains = [report.scores[AREA][f"gain@{k}"] for k in VIEW.ks]
    best_of_two = (3 * 0.875 + 2 * 0.25) / 6
    assert [g.value for g in gains] == pytest.approx([1.125 / 8, best_of_two / 2, 0.875 / 2])
    assert all(g.low < g.value < g.high and g.problems == 2 for g in gains)
    assert report.reference_gain[AREA].value == 0.375


def test_each_problem_weighs_the_same_in_measured_over_reference():
    assert build(RUN, VIEW).tasks[AREA].over_reference == pytest.approx((1.5**0.5 * 1.5) ** 0.5)


def test_bare_wires_gain_nothing_and_have_no_ratio():
    report = build(run_of(result("a", [{"area": 0}], AREA, references=areas(0, 0))), VIEW)
    assert (report.scores[AREA]["gain@1"].value, report.tasks[AREA].over_reference) == (0, None)


def test_without_a_measured_baseline_there_is_no_gain():
    run = run_of(result("a", [{"area": 5}], AREA, references={"area": Measurement(area=5)}))
    gain = build(run, VIEW).scores[AREA]["gain@1"]
    assert (gain.value, gain.left_out) == (None, {"with no measured baseline": 1})


def test_every_format_shows_the_gain():
    report = build(RUN, VIEW)
    for text in (terminal.render(report, 200, False), markdown.render(report)):
        assert re.search(r"design-area[ |]+2[ |]+0\.141 ", text)
        assert re.search(r"best reference[ |]+2[ |]+0\.375 ", text)
        assert "(geometric mean): design-area 1.36." in text
    rows = {row["score"]: row for row in csv.DictReader(io.StringIO(spreadsheet.render(report)))}
    assert (rows["gain@1"]["value"], rows["reference gain"]["value"]) == ("0.140625", "0.375")
    assert rows["gain@1"]["over_reference"].startswith("1.355")


def test_gain_takes_a_floor(tmp_path):
    folder = str(saved(RUN, tmp_path))
    floors = (f"design-area.gain@1={least}" for least in (0.14, 0.15))
    assert [main(["report", folder, "--fail-under", floor]) for floor in floors] == [0, 1]


def test_a_problem_without_a_reference_has_a_gain_and_no_eff():
    plain = result("a", [{"area": 300}], AREA, references={"baseline": Measurement(area=400)})
    report = build(run_of(replace(plain, item=replace(plain.item, gain_only=True))), View((1,)))
    scores = report.scores[AREA]
    assert (scores["gain@1"].value, scores["eff@1"].left_out) == (0.25, {"with no reference": 1})
    assert (report.reference_gain[AREA].value, report.beat_reference) == (None, [])
