import dataclasses

import pytest

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.similarity.scorer import DefaultScorer
from training import corpus, scoring
from training.families import TRAINING
from training.sealed import SEALED

FAMILIES = TRAINING + SEALED
BY_NAME = {family.name: family for family in FAMILIES}


@pytest.mark.slow
def test_the_families_are_many_and_kept_apart():
    firsts = [corpus.designs(family, size=0, seed=0, styles=1) for family in FAMILIES]
    assert len(BY_NAME) == len(FAMILIES) >= 40
    assert all(len(designs) >= 2 for designs in firsts)
    assert 3 * sum("posedge" in designs[0][1].source for designs in firsts) >= len(FAMILIES)


@pytest.mark.parametrize("name", ["subtractor", "gray_counter"])
def test_the_equivalence_check_catches_a_wrong_design(name):
    *others, last = (design for _, design in corpus.designs(BY_NAME[name], 0, seed=0, styles=1))
    corpus.check_equivalent(name, [*others, last])
    head, _, tail = last.source.rpartition("assign y = ")
    wrong = dataclasses.replace(
        last, source=f"{head}assign y = y_wrong | {tail}".replace("y_wrong", "(&x0)")
    )
    with pytest.raises(HarnessError, match=f"design {len(others)}, step"):
        corpus.check_equivalent(name, [*others, wrong])


def test_quality_by_hand():
    values = {True: [0.9, 0.2, -0.1], False: [0.2, -0.5]}
    scored = [(value, label) for label in values for value in values[label]]
    # Of six pairings, four are in order and one is a tie.
    assert scoring.quality(scored) == scoring.Quality(4.5 / 6, 1 / 3, 1 / 2)


def test_zero_is_as_low_as_still_finds_nine_alternatives_in_ten():
    scored = [(n / 100, False) for n in range(101)] + [(0.95, True), (0.5, True)]
    assert scoring.best_zero(scored) == 0.9


@pytest.mark.slow
def test_training_is_seeded_and_learns(monkeypatch, tmp_path):
    from training import fitting
    from training.__main__ import train

    monkeypatch.setattr(fitting, "MEMBERS", 2)
    monkeypatch.setattr(fitting, "_STEPS", 30)
    names = "signed_overflow", "saturating_sum"
    examples = [example for name in names for example in corpus.examples(BY_NAME[name], seed=0)]
    for name in "ab":
        train(examples, 0, tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    compare = DefaultScorer(tmp_path / "a").compare
    scored = [(compare(p.a.graph, p.b.graph), p.restyled) for p in corpus.pairs(examples)]
    assert scoring.quality(scored).auc == 1
