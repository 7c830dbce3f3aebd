"""Tests the default scorer on labelled pairs of a correct answer and its reference.

labels/README.md describes the sets, and the folders that each needs.
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pair_sets

from pytest_hwgen import similarity

LABELS = ("same", "different", "borderline", "unequal", None)
RESAMPLES = 10_000


class Judged(NamedTuple):
    problem: str
    same: bool
    right: bool
    one_hash: bool


def judged(scorer, pairs, errors):
    for name, task_id, design, reference, label in pairs:
        try:
            a, b = scorer.graph(design), scorer.graph(reference)
        except similarity.NoGraph as error:
            if errors:
                print(f"  no graph: {name} {task_id}: {error}")
            continue
        value, same = scorer.compare(a, b), label == "same"
        right = (value >= 0) == same
        if errors and not right:
            print(f"  wrong: {name} {task_id} is labelled {label}, and scores {value:.2f}")
        yield Judged(pair_sets.shared_id(task_id), same, right, a.same_design(b))


def accuracy(pairs):
    """The interval resamples whole problems, since the pairs of one are not independent."""
    problems = sorted({pair.problem for pair in pairs})
    counts = np.zeros((len(problems), 2, 2), int)  # by problem, by label, by verdict
    for pair in pairs:
        counts[problems.index(pair.problem), int(pair.same), int(pair.right)] += 1
    (missed, found), (split, kept) = counts.sum(axis=0)
    text = f"{kept} of {kept + split} same and {found} of {found + missed} different judged rightly"
    if not (kept + split and found + missed):
        return f"{text}; no balanced accuracy without both labels"
    chosen = np.random.default_rng(0).integers(len(problems), size=(RESAMPLES, len(problems)))
    draws = counts[chosen].sum(axis=1)
    draws = draws[draws.sum(axis=2).all(axis=1)]  # a draw that lacks a label has no such accuracy
    low, high = np.quantile((draws[..., 1] / draws.sum(axis=2)).mean(axis=1), [0.025, 0.975])
    balanced = (kept / (kept + split) + found / (found + missed)) / 2
    return f"{text}; balanced accuracy {balanced:.1%} (95% interval {low:.1%} to {high:.1%})"


def report(name, pairs, scorer, errors):
    labels = Counter(label for *_, label in pairs)
    problems = {pair_sets.shared_id(task_id) for _, task_id, *_ in pairs}
    counts = ", ".join(f"{labels[label]} {label or 'unlabelled'}" for label in LABELS)
    print(f"{name}: {len(pairs)} pairs of {len(problems)} problems: {counts}")
    clear = [pair for pair in pairs if pair[-1] in ("same", "different")]
    scored = list(judged(scorer, clear, errors))
    print(f"  left out for want of a graph: {len(clear) - len(scored)}")
    print(f"  all pairs: {accuracy(scored)}")
    unlike = [pair for pair in scored if not (pair.same and pair.one_hash)]
    print(f"  without same pairs of one hash: {accuracy(unlike)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=pair_sets.NEEDS)
    parser.add_argument("--data", type=Path, help="the folder of recorded answers")
    parser.add_argument("--creativeval", type=Path, help="matthewdelorenzo/CreativEval")
    parser.add_argument("--verilogeval", type=Path, help="dataset_code-complete-iccad2023")
    parser.add_argument("--rtllm", type=Path, help="hkust-zhiyao/RTLLM")
    parser.add_argument("--errors", action="store_true", help="list the wrongly judged pairs")
    parser.add_argument("--show", action="store_true", help="print unlabelled pairs, and no score")
    given = parser.parse_args()
    folders = pair_sets.Folders(given.data, given.creativeval, given.verilogeval, given.rtllm)
    for name in given.sets:
        for needed in pair_sets.NEEDS[name]:
            if not ((folder := getattr(folders, needed)) and folder.is_dir()):
                parser.error(f"the set {name} needs a folder for --{needed}")

    scorer = None if given.show else similarity.load()
    for name in given.sets:
        pairs = list(pair_sets.pairs(name, folders))
        if not given.show:
            report(name, pairs, scorer, given.errors)
            continue
        for pair, task_id, design, reference, label in pairs:
            if label is None:
                print(f"## {pair} {task_id}\n{reference.source}\n{design.source}")


if __name__ == "__main__":
    main()
