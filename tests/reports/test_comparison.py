import json
import random

import pytest
from made_up_runs import result, run_of, saved, seeded_run

from pytest_hwgen.cli import main
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.reports import View
from pytest_hwgen.reports.comparison import compare

VIEW = View((1,))


def counts(correct, samples=10, **plan):
    """A run with this many correct samples for each problem."""
    rows = ["P" * c + "m" * (samples - c) for c in correct]
    return run_of(*(result(f"p{number}", row) for number, row in enumerate(rows)), **plan)


def pair(old, new, only=()):
    return compare({"old": old, "new": new}, VIEW, only).pairs[0]


@pytest.fixture
def command(tmp_path, capsys):
    def run(runs, *options):
        folders = [str(saved(one, tmp_path / name)) for name, one in runs.items()]
        status = main(["compare", *folders, *options])
        printed = capsys.readouterr()
        return status, " ".join((printed.out + printed.err).split())

    return run


def test_pairing_finds_a_small_loss_that_the_two_intervals_hide():
    old, new = counts([1, 4, 7, 10] * 5), counts([0, 3, 6, 9] * 5)
    comparison = compare({"new": new, "old": old}, VIEW)
    ahead, behind = (standing.scores["generate.pass@1"] for standing in comparison.leaderboard)
    assert [standing.run for standing in comparison.leaderboard] == ["old", "new"]
    assert ahead.low < behind.value < ahead.value < behind.high
    (difference,) = pair(old, new).differences
    assert (difference.value, difference.verdict) == (pytest.approx(-0.1), "worse")
    assert pair(new, old).differences[0].verdict == "better"


@pytest.mark.slow
def test_two_draws_of_one_model_are_rarely_called_different():
    dice = random.Random(0)

    def differ():
        chances = [dice.betavariate(0.5, 0.5) for _ in range(120)]
        draws = [
            counts([sum(dice.random() < p for _ in range(3)) for p in chances], 3) for _ in "ab"
        ]
        return pair(*draws).differences[0].verdict != "noise"

    assert sum(differ() for _ in range(100)) <= 7


def test_a_run_is_within_the_noise_of_itself_on_every_score():
    run = seeded_run(8, 3)
    differences = pair(run, run).differences
    assert len(differences) == 29
    assert {(d.value, d.verdict) for d in differences} == {(0, "noise")}


def test_three_problems_are_too_few_to_call():
    assert pair(counts([10] * 3), counts([0] * 3)).differences[0].verdict == "noise"


def test_the_pooled_score_is_each_problems_mean_over_its_tasks():
    run = run_of(result("a", "P"), result("a", "m", Task.REWRITE), result("b", "P"))
    (difference,) = pair(run, run, ["all.pass@1"]).differences
    assert (difference.before, difference.problems) == (0.75, 2)


def test_problems_won_and_lost():
    found = pair(counts([0, 5, 3, 0]), counts([4, 0, 9, 0]))
    assert [(change.task_id, change.correct) for change in found.won] == [("p0", 4)]
    assert [(change.task_id, change.correct) for change in found.lost] == [("p1", 5)]


def test_only_shared_and_unchanged_problems_are_compared():
    old = run_of(*(result(name, "P") for name in ("same", "edited", "dropped", "unjudged")))
    new = run_of(result("same", "P"), result("edited", "m", version="2"), result("unjudged", "E"))
    found = pair(old, new)
    assert (found.differences[0].problems, found.differences[0].value, found.lost) == (1, 0, [])
    assert "Changed between the runs, and so left out: edited." in found.caveats


def test_fluency_is_not_compared_across_numbers_of_samples():
    few, many = (run_of(result("a", [{"design_hash": "x"}] * n)) for n in (2, 10))
    assert [d.score for d in pair(few, few).differences][-1] == "creativity.fluency"
    assert [d.score for d in pair(few, many).differences] == ["generate.pass@1"]
    assert "numbers of samples differ" in pair(few, many).caveats[0]


def test_whatever_else_differs_is_said():
    other = run_of(
        result("p0", "P", prompt="Please write it."),
        suite="rtllm:x",
        tools={"icarus": "13.0", "library": "sky130"},
        settings={"name": "n", "command_hash": "0f", "temperature": 0.8},
    )
    assert pair(counts([1], 1), other).caveats == [
        "The suites differ: rtllm:x against builtin.",
        'The tools differ: icarus "13.0" against "12.0".',
        "The settings differ: temperature 0.8 against 0.3.",
        "The prompts differ for p0[generate].",
    ]


def test_runs_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no judged problem in common"):
        pair(counts([1]), run_of(result("other", "P")))
    with pytest.raises(InputError, match=r"Choose from generate\.pass@1"):
        pair(counts([1]), counts([1]), ["rewrite.pass@1"])


def test_a_run_that_judged_nothing_is_named():
    runs = {"good": run_of(result("a", "Pm")), "stopped": run_of(result("a", "EE"))}
    with pytest.raises(InputError, match=r"^stopped has no judged sample"):
        compare(runs, View())


def test_the_gate_fails_on_a_regression_and_only_when_asked(command):
    good, bad = counts([9] * 12), counts([2] * 12)
    assert command({"good": good, "bad": bad})[0] == 0
    assert command({"bad": bad, "good": good}, "--fail-on-regression")[0] == 0
    status, text = command({"good": good, "bad": bad}, "--fail-on-regression")
    assert status == 1
    assert "bad regressed on generate.pass@1 by 0.700" in text


def test_the_gate_passes_noise_and_says_so(command):
    status, text = command(
        {"a": counts([9, 2] * 6), "b": counts([8, 3] * 6)}, "--fail-on-regression"
    )
    assert status == 0
    assert "Every difference is within the noise" in text


def test_the_gate_does_not_vouch_for_an_incomplete_run(command):
    cut = run_of(result("p0", "PP"), result("p1", "EE"))
    status, text = command({"a": counts([2, 2], 2), "b": cut}, "--fail-on-regression")
    assert status == 1
    assert "b is incomplete" in text


def test_a_named_score_brings_its_own_k(command):
    runs = {"a": counts([1], 2, model="demo"), "b": counts([0], 2), "c": counts([2], 2, model="c")}
    document = json.loads(command(runs, "--score", "generate.pass@2", "--json")[1])
    found = [
        (p["run"], d["score"], d["value"]) for p in document["pairs"] for d in p["differences"]
    ]
    assert found == [("openai:m", "generate.pass@2", -1), ("c", "generate.pass@2", 0)]
    assert "no language model" in document["notices"][0]
