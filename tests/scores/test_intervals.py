import random
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_hwgen.scores.intervals import estimate, joint_differences


def named(values, prefix="p"):
    return {f"{prefix}{number}": value for number, value in enumerate(values)}


@settings(max_examples=30)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=20), st.randoms())
def test_names_and_order_change_nothing(values, dice):
    found = estimate([named(values)])
    assert found == estimate([named(dice.sample(values, len(values)), "other")])
    assert 0 <= found.low <= found.value <= found.high <= 1


@pytest.mark.parametrize(
    ("solved", "problems", "low", "high"),
    # The 2.5% and 97.5% points of Beta(solved + 1/2, unsolved + 1/2), but reaching 0 and 1.
    [(0, 10, 0, 0.217), (5, 10, 0.224, 0.776), (10, 10, 0.783, 1), (2, 20, 0.021, 0.284)],
)
def test_scores_of_zero_or_one_get_jeffreys_interval(solved, problems, low, high):
    found = estimate([named([1.0] * solved + [0.0] * (problems - solved))])
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.015)


def test_many_problems_get_the_normal_interval():
    dice = random.Random(0)
    values = [dice.random() for _ in range(500)]
    found = estimate([named(values)])
    assert found.high - found.low == pytest.approx(
        2 * 1.96 * statistics.stdev(values) / 500**0.5, rel=0.06
    )


def test_one_problem_gets_the_whole_range():
    found = estimate([{"only": 0.4}])
    assert (found.low, found.value, found.high) == (0, 0.4, 1)


def test_parts_move_together_where_they_share_problems():
    values = named([0.0, 1.0] * 50)
    together = estimate([values, values])
    opposed = estimate([values, {name: 1 - value for name, value in values.items()}])
    assert together.value == opposed.value == 0.5
    assert together.high - together.low > 5 * (opposed.high - opposed.low)


@pytest.mark.slow
def test_intervals_hold_the_true_value_about_95_times_in_100():
    dice = random.Random(0)
    suites = ([round(dice.betavariate(0.5, 1.5), 1) for _ in range(120)] for _ in range(400))
    truth = statistics.fmean(round(dice.betavariate(0.5, 1.5), 1) for _ in range(100_000))
    covered = [found.low <= truth <= found.high for found in (estimate([named(s)]) for s in suites)]
    assert 0.92 <= statistics.fmean(covered) <= 0.98


def test_joint_intervals_widen_for_independent_scores_and_not_for_copies():
    dice = random.Random(0)
    scores = [[named(dice.uniform(-0.5, 0.5) for _ in range(120))] for _ in range(10)]
    firsts = [joint_differences(group)[0] for group in (scores[:1], scores[:1] * 10, scores)]
    alone, copied, among_ten = (found.high - found.low for found in firsts)
    assert copied == alone
    # The normal quantiles for 95% over ten independent scores, and over one.
    assert among_ten / alone == pytest.approx(2.80 / 1.96, rel=0.07)


def test_a_family_counts_as_one_problem_however_many_it_has():
    values = named([1.0] * 300 + [0.0] * 700)
    families = {name: f"family{number // 100}" for number, name in enumerate(values)}
    ten_problems = named([1.0] * 3 + [0.0] * 7)
    assert estimate([values], families) == estimate([ten_problems])
    assert joint_differences([[values]], families=families) == joint_differences([[ten_problems]])
    assert estimate([values]).high < 0.34 < 0.55 < estimate([values], families).high


def test_a_larger_family_weighs_more_and_one_family_says_nothing():
    values = named([1.0] * 90 + [0.0] * 10)
    found = estimate([values], {name: str(value) for name, value in values.items()})
    assert found.value == 0.9
    assert 1 - found.high < found.low  # with equal weights the interval would be symmetric
    alone = estimate([values], dict.fromkeys(values, "only"))
    assert (alone.low, alone.high) == (0, 1)
