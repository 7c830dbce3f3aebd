from dataclasses import replace

import pytest
from made_up_runs import result, run_of

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.reports import View, build, floors

VIEW = View((1, 20))
RUN = run_of(
    result("a", "P" + "m" * 9), result("b", "P" * 7 + "m" * 3), result("a", "m", Task.DESIGN_AREA)
)


def missed(text):
    return floors.missed([floors.parse(text)], build(RUN, VIEW))


def test_a_floor_that_is_met_exactly_holds():
    assert missed("generate.pass@1=0.4") == []
    assert missed(" generate.pass@1 = .41") == ["generate.pass@1 is 0.400, below its floor 0.41."]


def test_a_score_without_a_value_misses_even_a_floor_of_zero():
    (line,) = missed("creativity.fluency=0")
    assert line.startswith("creativity.fluency has no value")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pass@1=0.5", "Write TASK.SCORE=X"),
        ("generate.pass@1=0,5", "Write TASK.SCORE=X"),
        ("generate.pass@1=nan", "Write TASK.SCORE=X"),
        ("generate.pass@1=60", "60% is 0.6"),
        ("genrate.pass@1=0.5", "Choose from generate, design-area"),
        ("generate.eff@1=0.5", "Choose from pass@K."),
        ("generate.pass@0=0.5", "names no score"),
        ("generate.pass@K=0.5", "names no score"),
        ("creativity.pass@1=0.5", "Choose from fluency"),
    ],
)
def test_a_mistyped_floor_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        floors.parse(text)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("rewrite.pass@1", {}, "no rewrite task"),
        ("generate.pass@5", {}, "5 is not among the values of k"),
        ("generate.pass@20", {}, "k is 20, and each problem has 10 samples"),
        ("creativity.overall", {}, "no rewrite or elaborate task"),
        ("creativity.fluency", {"scores": (ScoreKind.PASS,)}, "does not score creativity"),
        ("design-area.eff@1", {"scores": (ScoreKind.PASS,)}, "does not score eff"),
        ("generate.pass@1", {"shard": (1, 2)}, "hwgen merge --fail-under"),
    ],
)
def test_a_floor_that_the_plan_cannot_give_is_refused(name, change, words):
    possible = [
        floors.parse(f"{other}=0.5") for other in ("design-area.eff@1", "creativity.fluency")
    ]
    floors.check_possible(possible, RUN.plan, VIEW)
    with pytest.raises(InputError, match=words):
        floors.check_possible([floors.parse(f"{name}=0.5")], replace(RUN.plan, **change), VIEW)
