import pytest
from made_up_runs import areas, result, run_of, seeded_run, shard_of

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.reports import View, as_json, build, parse_ks, parse_threshold
from pytest_hwgen.store.records import Run

VIEW = View((1, 2))
AREA = Task.OPTIMIZE_AREA


def scores(*results, group="generate", view=VIEW, **plan):
    return build(run_of(*results, **plan), view).scores[group]


def design(name, similarity):
    return {"design_hash": name, "similarity": similarity}


def test_a_score_is_a_mean_over_problems_and_not_over_samples():
    found = scores(result("a", "Pm"), result("b", "Pmmm"))
    assert (found["pass@1"].value, found["pass@2"].value) == (0.375, 0.75)


def test_k_above_any_problems_n_has_a_reason_and_no_value():
    document = as_json(build(run_of(result("a", "P"), result("b", "Pm")), VIEW))
    assert document["scores"]["generate"]["pass@2"] == {
        "value": None,
        "low": None,
        "high": None,
        "problems": 0,
        "reason": "k is 2, and there are fewer samples for 1 problem",
    }


def test_a_sample_that_was_not_judged_is_not_wrong():
    report = build(run_of(result("a", "PE"), result("b", "EE"), result("c", "PP")), VIEW)
    one, two = (report.scores["generate"][f"pass@{k}"] for k in (1, 2))
    assert (one.value, one.problems, two.value, two.problems) == (1, 2, 1, 1)
    assert two.left_out == {"not judged in full": 2}
    assert not report.complete
    assert [remark.task_id for remark in report.unjudged] == ["a", "b"]


def test_an_item_that_never_ran_is_not_wrong():
    run = run_of(result("a", "PP"), result("b", "mm"))
    report = build(Run(run.plan, run.results[:1]), VIEW)
    assert (report.complete, report.scores["generate"]["pass@1"].value) == (False, 1)
    nothing = build(Run(run.plan, ()), VIEW).scores["generate"]["pass@1"]
    assert nothing.value is None
    assert "2 problems not judged" in nothing.reason


def test_a_shard_is_complete_with_its_own_items():
    report = build(shard_of(run_of(result("a", "PP"), result("b", "mm")), 2, 2), VIEW)
    assert (report.complete, report.scores["generate"]["pass@1"].value) == (True, 0)


@pytest.mark.parametrize(("keep", "expected"), [(False, 1), (True, 0.5)])
def test_broken_problems_are_listed_and_left_out_unless_kept(keep, expected):
    run = run_of(result("a", "P"), result("b", "m", broken="A stub passes."), keep_broken=keep)
    report = build(run, VIEW)
    assert report.scores["generate"]["pass@1"].value == expected
    assert (report.complete, report.broken) == (True, {"b": "A stub passes."})


def test_efficiency_with_its_baseline_synthesis_rate_and_records():
    samples = [
        {"area": 150, "latency": 2},
        {"area": 90, "latency": 4},
        {"synthesis_note": "?"},
        "m",
    ]
    report = build(run_of(result("a", samples, AREA, references=areas(125, 100))), VIEW)
    # e is 0.5, 1, 0 and 0. Of the six pairs, three have the 1 and two others have the 0.5.
    assert report.scores[AREA]["eff@1"].value == 0.375
    assert report.scores[AREA]["eff@2"].value == pytest.approx(4 / 6)
    assert report.scores[AREA]["pass@1"].value == 0.75
    assert report.baseline[AREA].value == 0.75
    summary = report.tasks[AREA]
    assert (summary.synthesis_rate, summary.median_latency_cycles) == (2 / 3, 3)
    assert [(r.index, r.measured, r.reference) for r in report.beat_reference] == [(1, 90, 100)]


def test_a_wrong_sample_earns_nothing_however_small():
    wrong = result("a", [{"area": 1, "status": Status.MISMATCH}], AREA, references=areas(125, 100))
    report = build(run_of(wrong), VIEW)
    assert (report.scores[AREA]["eff@1"].value, report.beat_reference) == (0, [])


def test_r_is_the_best_of_the_designs_whatever_its_name():
    references = areas(200, 150) | {"power": Measurement(area=100), "delay": Measurement()}
    found = scores(result("a", [{"area": 150}], AREA, references=references), group=AREA)
    assert found["eff@1"].value == 0.5


def test_the_baseline_as_threshold_scores_only_gains():
    gain = result("gain", [{"area": 110}], AREA, references=areas(140, 100))
    none = result("none", [{"area": 100}], AREA, references=areas(100, 100))
    report = build(run_of(gain, none), View((1,), parse_threshold("baseline")))
    score = report.scores[AREA]["eff@1"]
    assert (score.value, score.left_out) == (0.75, {"with no gain to be had": 1})
    assert report.baseline[AREA].value == 0


def test_references_that_could_not_be_measured_cost_the_model_nothing():
    score = scores(result("a", [{"area": 5}], AREA, references=areas(None, None)), group=AREA)
    assert score["eff@1"].value is None
    assert "no measured reference" in score["eff@1"].reason


def test_creativity():
    found = scores(
        result("a", [design("x", 1), design("x", 1), design("y", -0.2), "m"]),
        result("b", [design("z", 0.8), *"mmm"]),
        result("c", "mmmm"),
        result("a", [design("y", -0.2)], Task.REWRITE),
        result("b", [design("z", 0.8)], Task.REWRITE),
        result("c", "m", Task.REWRITE),
        result("d", [{"uses_given": True}], Task.ELABORATE),
        result("e", [{"uses_given": False}], Task.ELABORATE),
        result("f", "m", Task.ELABORATE),
        group="creativity",
    )
    expected = {"fluency": 0.375, "flexibility": 0.5, "originality": 0.35, "elaboration": 1 / 3}
    expected["overall"] = sum(expected.values()) / 4
    assert {name: score.value for name, score in found.items()} == pytest.approx(expected)


def test_a_correct_sample_without_a_graph_is_shown_and_gets_no_number():
    graphless = {"similarity_note": "No graph."}
    report = build(run_of(result("a", [graphless]), result("b", [graphless, design("x", 0)])), VIEW)
    originality = report.scores["creativity"]["originality"]
    assert (originality.value, originality.problems) == (0.5, 1)
    assert report.scores["creativity"]["fluency"].value == 0.5
    assert [(r.task_id, r.index, r.reason) for r in report.no_graph] == [
        ("a", 0, "No graph."),
        ("b", 0, "No graph."),
    ]


def test_generate_alone_gives_two_creativity_scores_and_reasons_for_the_rest():
    found = scores(result("a", [design("x", 1)]), group="creativity")
    assert {name: score.reason or score.value for name, score in found.items()} == {
        "fluency": 1,
        "flexibility": "the run has no rewrite task",
        "originality": 0,
        "elaboration": "the run has no elaborate task",
        "overall": "the run has no rewrite or elaborate task",
    }


def test_scores_that_were_not_asked_for_are_absent():
    report = build(run_of(result("a", "PP", AREA), scores=(ScoreKind.PASS,)), VIEW)
    assert {task: list(names) for task, names in report.scores.items()} == {
        "optimize-area": ["pass@1", "pass@2", "bench-pass@1", "bench-pass@2"]
    }


def test_the_order_of_items_changes_no_score_or_interval():
    run = seeded_run(8, 2)
    assert build(run_of(*run.results[::-1]), VIEW).scores == build(run, VIEW).scores


def test_k_and_threshold_as_people_type_them():
    assert parse_ks(" 10, 1,5,5,") == (1, 5, 10)
    assert [str(parse_threshold(t)) for t in ("2R", "1.50 r", "Baseline")] == [
        "2R",
        "1.5R",
        "baseline",
    ]


@pytest.mark.parametrize("text", ["", "0", "-1", "1.5", "1;5", "²", "nan", "1R", "a\nb"])
def test_bad_k_and_threshold_are_refused_in_one_line(text):
    for parse in (parse_ks, parse_threshold):
        with pytest.raises(InputError, match=r"\A[^\n]*such as[^\n]*\Z"):
            parse(text)
