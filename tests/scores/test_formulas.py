from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_hwgen import scores


def with_k(elements):
    return st.lists(elements, min_size=1, max_size=9).flatmap(
        lambda samples: st.tuples(st.just(samples), st.integers(1, len(samples)))
    )


@given(with_k(st.booleans()))
def test_pass_at_k_is_the_share_of_subsets_with_a_correct_sample(case):
    samples, k = case
    expected = fmean(any(subset) for subset in combinations(samples, k))
    assert scores.pass_at_k(len(samples), sum(samples), k) == pytest.approx(expected, abs=1e-12)


@given(with_k(st.floats(0, 1) | st.sampled_from([0.0, 0.5, 1.0])))
def test_eff_at_k_is_the_mean_best_of_all_subsets(case):
    samples, k = case
    expected = fmean(max(subset) for subset in combinations(samples, k))
    assert scores.eff_at_k(samples, k) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("e", [0.0, 0.3, 1.0])
def test_samples_that_all_score_e_give_exactly_e(e):
    assert {scores.eff_at_k([e] * n, k) for n in range(1, 30) for k in range(1, n + 1)} == {e}


def test_thousands_of_samples_do_not_overflow():
    assert scores.pass_at_k(5000, 1, 2500) == 0.5
    assert scores.eff_at_k([0.0] * 4999 + [1.0], 2500) == 0.5


@pytest.mark.parametrize("k", [0, 4])
def test_k_must_be_within_the_samples(k):
    with pytest.raises(ValueError, match="k must be"):
        scores.pass_at_k(3, 1, k)
    with pytest.raises(ValueError, match="k must be"):
        scores.eff_at_k([0, 0, 1], k)


@pytest.mark.parametrize(
    ("measured", "expected"), [(80, 1), (100, 1), (125, 0.75), (200, 0), (900, 0), (None, 0)]
)
def test_efficiency_falls_from_the_reference_to_twice_that(measured, expected):
    assert scores.efficiency(measured, 100, scores.default_threshold(100)) == expected


def test_a_reference_of_wires_alone_is_met_only_by_wires():
    assert [scores.efficiency(area, 0, 0) for area in (0, 3.75)] == [1, 0]


def test_creativity_of_one_problem():
    assert scores.fluency(["a", "b", "a"], samples=10) == 0.2
    assert scores.originality([1.0, -0.5, 0.2]) == 0.75
    assert [scores.flexibility([0.9, least]) for least in (0.0, -0.01)] == [0, 1]
    assert [scores.elaboration(uses) for uses in ([], [False], [False, True])] == [0, 0, 1]
