"""Which earlier run a new one may complete, or take answers from."""

import os
from contextlib import closing
from dataclasses import replace

import pytest
from made_up_runs import result, run_of, saved

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Depth
from pytest_hwgen.store import history
from pytest_hwgen.store.answers import AnswerLog
from pytest_hwgen.store.folder import RunFolder

UNFINISHED = run_of(result("a", "PP"), result("b", "PE"), tools={"icarus": "12.0", "library": "x"})
PART = run_of(result("b", "PP")).plan


@pytest.fixture
def first(tmp_path):
    return saved(UNFINISHED, tmp_path / "openai-m_1")


def test_a_part_of_an_unfinished_run_belongs_to_it(tmp_path, first):
    assert history.whole_run(tmp_path, None, PART) == (first, UNFINISHED.plan)
    assert history.whole_run(tmp_path / "elsewhere", first, PART) == (first, UNFINISHED.plan)


@pytest.mark.parametrize(
    "other",
    [
        replace(PART, depth=Depth.DEEP),
        replace(PART, tools={"icarus": "13.0"}),
        run_of(result("b", "PP", version="2")).plan,
        run_of(result("c", "PP")).plan,
    ],
)
def test_a_run_that_is_judged_differently_shares_only_the_answers(tmp_path, first, other):
    assert history.whole_run(tmp_path, None, other) is None
    assert history.unfinished_last_run(tmp_path, other) == (first, UNFINISHED.plan)


@pytest.mark.parametrize("change", [{"settings": {"temperature": 1}}, {"model": "openai/m"}])
def test_another_model_shares_nothing(tmp_path, first, change):
    assert history.unfinished_last_run(tmp_path, replace(PART, **change)) is None


def test_a_live_run_shares_nothing(tmp_path, first):
    with closing(RunFolder.open(first, UNFINISHED.plan)):
        assert history.unfinished_last_run(tmp_path, PART) is None


@pytest.mark.parametrize("number", [0, 2])
def test_nothing_is_shared_once_a_later_run_has_finished(tmp_path, first, number):
    os.utime(first / "run.json", (0, 0))
    saved(run_of(result("c", "P")), tmp_path / f"openai-m_{number}")
    assert history.unfinished_last_run(tmp_path, PART) is None


def test_only_delivered_answers_to_the_same_prompt_are_copied(tmp_path, first):
    log = AnswerLog(first)
    for name, index, answer in [
        ("a", 0, Answer("to the old prompt")),
        ("b", 0, Answer("kept")),
        ("b", 1, Answer("", Delivery.FAILED)),
    ]:
        log.append(name, Task.GENERATE, index, answer)
    plan = run_of(result("a", "P", prompt="Reworded."), result("b", "PPP")).plan
    assert history.copy_answers(first, UNFINISHED.plan, AnswerLog(tmp_path), plan) == 1
    assert AnswerLog(tmp_path).get("b", Task.GENERATE, 0) == [Turn("kept")]


@pytest.mark.parametrize(("change", "copied"), [({}, 2), ({"stimulus_seed": 1}, 1)])
def test_later_turns_are_copied_only_if_the_feedback_would_be_the_same(
    tmp_path, first, change, copied
):
    for turn in (1, 2):
        AnswerLog(first).append("b", Task.GENERATE, 0, Turn("text", turn=turn))
    plan = replace(PART, **change)
    assert history.copy_answers(first, UNFINISHED.plan, AnswerLog(tmp_path), plan) == copied
