"""Scores by label, the formats for a paper, and the counts that tables state."""

import csv
import io
import json

import pytest
from made_up_runs import areas, result, run_of, saved

from pytest_hwgen import reports
from pytest_hwgen.cli import main
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.reports import View, standings, summary
from pytest_hwgen.reports.comparison import compare
from pytest_hwgen.store import folder

NAME = r"=a_b & 5% \input{x}^^M"


def labelled(easy, hard, **plan):
    return run_of(
        result("a", easy, difficulty="easy", topics=("memory", NAME)),
        result("b", hard, difficulty="hard", topics=("memory",)),
        **plan,
    )


@pytest.fixture
def printed(tmp_path, capsys):
    runs = {"old": labelled("Pmmm", "mmmm", name="old"), "new": labelled("PPPm", "Pmmm", name=NAME)}
    paths = [str(saved(run, tmp_path / name)) for name, run in runs.items()]

    def show(command, style):
        main([command, *(paths if command == "compare" else paths[1:]), f"--format={style}"])
        return capsys.readouterr().out

    return show


@pytest.mark.parametrize("command", ["report", "compare"])
@pytest.mark.parametrize("style", ["text", "markdown", "latex"])
def test_every_table_format_gives_difficulties_and_topics(printed, command, style):
    lines = printed(command, style).splitlines()
    for label, value in [("easy", "0.750"), ("hard", "0.250"), ("memory", "0.500")]:
        assert any(label in line and value in line for line in lines)


def test_so_do_json_and_csv(printed):
    by_topic = json.loads(printed("report", "json"))["breakdown"]["topic"]
    assert by_topic["memory"]["generate.pass@1"]["value"] == 0.5
    rows = csv.DictReader(io.StringIO(printed("report", "csv")))
    assert {row["score"]: row["value"] for row in rows}["pass@1 for difficulty hard"] == "0.25"
    rows = csv.DictReader(io.StringIO(printed("compare", "csv")))
    found = {
        (row["run"], row["against"], row["label"]): row["value"]
        for row in rows
        if row["score"] == "generate.pass@1"
    }
    assert found["old", "", "easy"] == "0.25"
    assert found[f"'{NAME}", "old", ""] == "0.375"


def test_a_name_stays_text_in_latex(printed):
    lines = printed("compare", "latex").splitlines()
    escaped = r"=a\_b \& 5\% \textbackslash{}input\{x\}\textasciicircum{}\textasciicircum{}M & "
    assert any(line.startswith(escaped) for line in lines)
    assert not any("^^" in line or ("\\input" in line and line[0] != "%") for line in lines)


def test_a_score_over_fewer_problems_says_so():
    report = reports.build(run_of(result("a", "PP"), result("b", "mE")), View((1, 2)))
    _, problems, first, second = next(summary.tables(report)).rows[0]
    assert (problems.text, "over" in first.aside, second.aside[-6:]) == ("2", False, "over 1")


def test_the_leaderboard_and_the_paired_table_have_the_same_leader():
    def run(similarities, **plan):
        rows = ([{"similarity": s}] if s is not None else "m" for s in similarities)
        return run_of(*(result(f"p{n}", row) for n, row in enumerate(rows)), **plan)

    # Over its own problems, `old` would lead by one that `new` did not solve.
    runs = {"old": run([1, 1, -1]), "new": run([0.8, 0.8, None], stimulus_seed=7)}
    comparison = compare(runs, View((1,)), ["creativity.originality"])
    [[name, cell], _] = standings.leaderboard(comparison).rows
    assert (name.text, cell.text, cell.aside[-6:]) == ("new", "0.100", "over 2")
    assert comparison.pairs[0].differences[0].value == pytest.approx(0.1)
    assert "The stimulus seeds differ: 7 against 0." in comparison.pairs[0].caveats


def test_a_problems_designs_are_stored_once(tmp_path):
    known = {"references": areas(2, 1), "designs": {"baseline": "large", "area": "small"}}
    tasks = (Task.DESIGN_AREA, Task.OPTIMIZE_AREA)
    run = run_of(result("a", "P"), *(result("a", "P", task, **known) for task in tasks))
    path = saved(run, tmp_path / "run")
    assert folder.load(path) == run
    assert (path / "items.jsonl").read_text().count("small") == 1
