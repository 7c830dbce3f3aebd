"""What a model is told, and which stimulus that comes from."""

import re

import pytest
from imported_suites import counter, verilogeval
from small_problems import ADDER, edit, problem

from pytest_hwgen import Combinational, grade, suites
from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import FeedbackLevel
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.judge import BENCH_ONLY
from pytest_hwgen.run.evaluation import evaluate
from pytest_hwgen.run.feedback import feedback_on
from pytest_hwgen.run.samples import with_copies_flagged

pytestmark = pytest.mark.slow

WRONG = edit(ADDER, "a + b", "a - b")


def told(asked, replies, level=FeedbackLevel.TEST):
    pairs = [(Answer(reply) if isinstance(reply, str) else reply, "") for reply in replies]
    return feedback_on(asked, Task.GENERATE, pairs, level, BENCH_ONLY, None)


def test_no_vector_of_the_final_testbench_is_in_the_feedbacks(tmp_path):
    seen = []
    wide = ADDER.replace("[7:0]", "[63:0]").replace("[8:0]", "[64:0]")
    bench = Combinational(
        lambda a, b: seen.append(a) or a + b,
        stimulus=lambda rng: iter(lambda: {"a": rng.getrandbits(64)}, None),
        vectors=50,
    )
    asked = problem(tmp_path, wide, bench)
    assert asked.script
    final = set(seen)
    seen.clear()
    wrong, right = told(asked, [edit(wide, "a + b", "a - b"), wide])
    assert len(seen) >= 550
    assert final.isdisjoint(seen)
    assert re.search("mismatch.*expected", wrong.text)
    assert (wrong.finished, right.finished) == (False, True)


def test_an_imported_testbench_draws_other_numbers_for_feedback(tmp_path):
    spec = verilogeval(tmp_path, stimulus="#12 reset <= 0; repeat (18) #10 reset <= $random;")
    [asked] = suites.load(spec)
    wrong, right = told(asked, [counter("TopModule", 2), counter("TopModule")])
    [final] = grade(asked, [counter("TopModule", 2)])
    assert "samples differ" in wrong.text
    assert final.message not in wrong.text
    assert right.passed


def test_compile_feedback_does_not_tell_right_from_wrong(tmp_path):
    asked = problem(tmp_path, ADDER, Combinational(lambda a, b: a + b, vectors=20))
    replies = [ADDER, WRONG, edit(ADDER, "b;", "b"), Answer(ADDER, Delivery.TRUNCATED)]
    right, wrong, broken, cut = told(asked, replies, FeedbackLevel.COMPILE)
    assert right == wrong
    assert [each.finished for each in (right, broken, cut)] == [True, False, False]
    assert "does not compile: line 2" in broken.text


@pytest.mark.parametrize(
    ("terms", "task", "expected"),
    [
        (1, Task.DESIGN_AREA, ["", "area", ""]),
        (20, Task.GENERATE, ["baseline", "area", ""]),
        (20, Task.OPTIMIZE_AREA, ["", "area", ""]),
    ],
)
def test_a_copy_is_flagged_unless_it_was_shown_or_is_a_short_baseline(
    tmp_path, terms, task, expected
):
    baseline, best = (
        edit(ADDER, "a + b", sum_) for sum_ in ("a + b" + " + 0" * 2 * terms, "b + a")
    )
    asked = problem(tmp_path, baseline, Combinational(lambda a, b: a + b, vectors=20))
    (asked.folder / "area.sv").write_text(best)
    disguised = f"Mine:\n```\n// My own work.\n{best.replace(' + ', '+')}```"
    replies = [Answer(text) for text in (baseline, disguised, edit(ADDER, "a + b", "(b + a)"))]
    rows = evaluate(asked, task, replies, checking=BENCH_ONLY).samples
    assert [row.copied for row in with_copies_flagged(asked, task, rows)] == expected
