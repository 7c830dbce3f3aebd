"""Holds our creativity formulas against the figures behind CreativEval's Table I.

    python benchmarks/published_creativity.py DIR

DIR has a JSON file for each model. Its `complete` and `rewrite` each hold `t`, the number of
samples, and `similarities`, the correct samples' values by problem, from the logs of
matthewdelorenzo/CreativEval. Its `recomputed` holds the scores that follow from those logs.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean

from pytest_hwgen import scores

TOLERANCE = 0.0001


def recomputed(logs):
    generated, rewritten = (
        [values for values in logs[task]["similarities"].values() if values]
        for task in ("complete", "rewrite")
    )
    samples = logs["complete"]["t"]
    return {
        # As in the paper, distinct similarity values stand for distinct designs.
        "fluency": fmean(scores.fluency(values, samples) for values in generated),
        "flexibility": fmean(map(scores.flexibility, rewritten)),
        "originality": fmean(map(scores.originality, generated)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.json"))
    if not files:
        parser.error("the folder has no JSON files")
    gaps = []
    for file in files:
        logs = json.loads(file.read_text(encoding="utf-8"))
        for name, ours in recomputed(logs).items():
            theirs = logs["recomputed"][name]
            gaps.append(abs(ours - theirs))
            print(f"{logs['model']:14} {name:12} ours {ours:.4f}  recomputed {theirs:.4f}")
    print(f"Largest difference over {len(gaps)} scores: {max(gaps):.1e}")
    return max(gaps) > TOLERANCE


if __name__ == "__main__":
    sys.exit(main())
