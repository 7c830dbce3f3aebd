"""What the reports say of the search: bench-pass@k, the evidence for passes, depths and seeds."""

import csv
import io

import pytest
from made_up_runs import CAUGHT, areas, result, run_of, saved, shard_of

from pytest_hwgen.cli import main
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Depth, Evidence
from pytest_hwgen.reports import View, build, markdown, page, spreadsheet, terminal
from pytest_hwgen.reports.comparison import compare

PROVED, SEARCHED = (
    {"passed_bench": True, "evidence": kind} for kind in (Evidence.PROVED, Evidence.SEARCHED)
)
DEEP = run_of(
    result("a", [PROVED, PROVED, CAUGHT, "m"]),
    result("b", [SEARCHED, "P", CAUGHT, CAUGHT, "E"]),
    depth=Depth.DEEP,
    stimulus_seed=7,
)
VIEW = View((1, 2))


def test_bench_pass_counts_the_answers_that_only_the_search_caught():
    scores = build(DEEP, VIEW).scores["generate"]
    values = {name: score.value for name, score in scores.items()}
    expected = {"pass@1": 0.5, "pass@2": 5 / 6, "bench-pass@1": 0.875, "bench-pass@2": 1}
    assert values == pytest.approx(expected)
    assert scores["bench-pass@1"].low < 0.875 < scores["bench-pass@1"].high


def test_every_format_counts_the_evidence():
    report = build(DEEP, VIEW)
    said = (
        "Passes at depth deep, stimulus seed 7: 2 proved, 1 searched, 1 bench only. "
        "Caught only by the search: 3 answers."
    )
    texts = [
        terminal.render(report, 200, False),
        markdown.render(report),
        "".join(page.of_run(DEEP, report, True)),
    ]
    assert [said in text for text in texts] == [True] * 3
    assert ["bench-pass@1</th>" in texts[2], "| bench-pass@1 |" in texts[1]] == [True, True]
    rows = {row["score"]: row for row in csv.DictReader(io.StringIO(spreadsheet.render(report)))}
    keys = (
        "value",
        "depth",
        "stimulus_seed",
        "proved",
        "searched",
        "bench_only",
        "caught_by_search",
    )
    assert [rows["bench-pass@1"][key] for key in keys] == ["0.875", "deep", "7", "2", "1", "1", "3"]


def test_bench_pass_takes_a_floor(tmp_path):
    folder = str(saved(run_of(result("a", [PROVED, CAUGHT])), tmp_path))
    floors = ("generate.bench-pass@1=1", "generate.pass@1=1")
    assert [main(["report", folder, "--fail-under", floor]) for floor in floors] == [0, 1]


def test_bench_pass_is_compared_once_it_can_differ_from_pass_or_is_asked_for():
    def compared(run, only=()):
        return [
            d.score for d in compare({"a": run, "b": run}, View((1,)), only).pairs[0].differences
        ]

    assert compared(DEEP) == ["generate.pass@1", "generate.bench-pass@1"]
    assert compared(run_of(result("a", "Pm"))) == ["generate.pass@1"]
    assert compared(run_of(result("a", "P")), ["generate.bench-pass@1"]) == [
        "generate.bench-pass@1"
    ]


def test_the_same_answers_at_another_depth_are_no_regression():
    def run(second, depth):
        rows = [[{"area": 110}, second if number < 30 else "m"] for number in range(40)]
        fields = {"task": Task.DESIGN_AREA, "references": areas(120, 100)}
        return run_of(*(result(f"p{n}", r, **fields) for n, r in enumerate(rows)), depth=depth)

    runs = {"old": run({"area": 50}, Depth.BENCH), "new": run(CAUGHT, Depth.DEEP)}
    comparison = compare(runs, View((1,)))
    assert [(d.score, d.problems, d.value) for d in comparison.pairs[0].differences] == [
        ("design-area.pass@1", 40, 0),
        ("design-area.eff@1", 10, 0),
        ("design-area.gain@1", 10, 0),
    ]
    assert "The depths differ: bench for old, deep for new." in comparison.notices[0]


def test_another_stimulus_seed_is_stated():
    runs = {str(seed): run_of(result("a", "P"), stimulus_seed=seed) for seed in (0, 3)}
    assert compare(runs, VIEW).pairs[0].caveats == ["The stimulus seeds differ: 3 against 0."]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"depth": Depth.DEEP}, 'depth "bench" against "deep"'),
        ({"stimulus_seed": 1}, "0 against 1"),
    ],
)
def test_shards_that_were_checked_differently_do_not_merge(tmp_path, capsys, change, cause):
    results = result("a", "P"), result("b", "P")
    shards = [
        str(saved(shard_of(run_of(*results, **fields), number, 2), tmp_path / str(number)))
        for number, fields in [(1, {}), (2, change)]
    ]
    assert main(["merge", *shards, "--out", str(tmp_path / "merged")]) == 2
    assert cause in capsys.readouterr().err
