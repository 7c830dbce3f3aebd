"""Scores by turn, usage and copies, in each report."""

import csv
import io

from made_up_runs import areas, result, run_of, with_earlier

from pytest_hwgen import reports
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.reports import View, markdown, spreadsheet, standings
from pytest_hwgen.reports.comparison import compare

SETTINGS = {"turns": 3, "feedback": "test", "system": "Be brief.", "reasoning_effort": "high"}
FIRST = {"status": Status.MISMATCH, "completion_tokens": 10, "cost": 0.5, "served_by": "v1"}
SAMPLES = [
    {"area": 150, "completion_tokens": 30, "reasoning_tokens": 9, "cost": 1.5, "served_by": "v2"},
    {"area": 100, "completion_tokens": 5, "copied": "area"},
]
ITEM = result("a", SAMPLES, Task.OPTIMIZE_AREA, references=areas(200, 100))
RUN = run_of(with_earlier(ITEM, [[FIRST], []]), settings=SETTINGS)
REPORT = reports.build(RUN, View((1,)))


def test_each_turn_has_the_scores_of_a_run_that_stopped_there():
    def by_turn(name):
        return [stage.scores["optimize-area"][name].value for stage in REPORT.by_turn]

    assert by_turn("pass@1") == [0.5, 1, 1]
    assert by_turn("eff@1") == [0, 0.25, 0.25]
    assert by_turn("gain@1") == [0, 0.125, 0.125]
    assert [stage.tokens["completion"] for stage in REPORT.by_turn] == [15, 35, 35]
    assert REPORT.tasks["optimize-area"].synthesis_rate == 1


def test_the_summary_says_how_the_model_was_asked_and_what_it_used():
    text = markdown.render(REPORT).replace("\\", "")
    for words in (
        'up to 3 turns, feedback: test; system message "Be brief."; reasoning effort "high"',
        "changed during the run: v1 (1 answer), v2 (1 answer)",
        "a[optimize-area] #1: the area design",
        "Tokens: 35 completion, 9 reasoning. Cost: 1.50 for 1 of 2 samples.",
        "| optimize-area.pass@1 | 0.500",
    ):
        assert words in text


def test_the_spreadsheet_has_a_row_for_each_turn():
    rows = {row["score"]: row for row in csv.DictReader(io.StringIO(spreadsheet.render(REPORT)))}
    keys = ("value", "turns", "feedback", "completion_tokens", "cost")
    assert [rows["pass@1 after 1 turn"][key] for key in keys] == ["0.5", "1", "test", "15", "0.5"]
    assert [rows["pass@1"][key] for key in keys] == ["1.0", "3", "test", "35", "1.5"]
    assert "Be brief." in rows["pass@1"]["settings"]


def test_a_comparison_shows_usage_and_repeats_the_warnings():
    plain = run_of(result("a", [{"area": 150}] * 2, Task.OPTIMIZE_AREA, references=areas(200, 100)))
    comparison = compare({"plain": plain, "loop": RUN}, View((1,)))
    text = markdown.show("", standings.blocks(comparison, 8))
    for words in (
        "| loop | 2 | 35 | 9 | 1.50 for 1 of 2 samples |",
        "| plain | 2 | n/a | n/a | n/a |",
        "loop copied a reference",
        "version of loop changed",
        "turns 3 against 1",
    ):
        assert words in text
