"""Scores RTL-OPT's recorded attempts, and sets the results beside those in its repository.

    python benchmarks/rtlopt_attempts.py CHECKOUT [--only ID...]

Theirs are Formality's failing points against the optimised design, and Design Compiler's areas.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean

from pytest_hwgen import grade, judge, load

MODELS = ("ds", "dsr", "gpt", "mini")
TIE = 0.01


def published_verdict(results, name, model):
    """None where Formality did not finish, or was not run."""
    folder = results / f"fm_result_{model}" / f"{name}_rpt"
    reports = [folder / f"{kind}_points.rpt" for kind in ("failing", "passing")]
    if not all(path.exists() for path in reports):
        return None
    failing, passing = (path.read_text(errors="replace") for path in reports)
    if "r:/" in failing:
        return False
    return True if re.search(r"\d+ Passing compare", passing) else None


def published_area(folder):
    report = folder / "report" / "area.rpt"
    found = report.exists() and re.search(r"Total cell area: +(\S+)", report.read_text())
    return float(found[1]) if found else None


def order(first, second):
    return 0 if abs(first - second) <= TIE * max(first, second) else (first > second) * 2 - 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    attempts = arguments.checkout / "Results" / "LLM_Test_result"
    results, pairs = attempts / "LLM_results", arguments.checkout / "Results" / "RTL-OPT_DC"
    verdicts, orders, scores = Counter(), Counter(), defaultdict(lambda: defaultdict(list))
    for name, problem in load(f"rtlopt:{arguments.checkout}").items():
        if name not in (arguments.only or [name]):
            continue
        if fault := judge.broken(problem):
            print(f"{name} is broken: {fault[:150]}", flush=True)
            continue
        # Each attempt has its model's name after the module's.
        files = [next((attempts / "Code" / f"{name}_{model}").iterdir()) for model in MODELS]
        texts = [path.read_text(errors="replace").replace(path.stem, name) for path in files]
        grades = grade(problem, texts, task="optimize-area", cores=1)
        areas = [(grades[0].baseline.get("area"), published_area(pairs / name))]
        for model, ours in zip(MODELS, grades, strict=True):
            theirs = published_verdict(results, name, model)
            area = published_area(results / "dc_results" / f"{name}_{model}")
            verdicts[ours.passed, theirs] += 1
            print(name, model, ours.status, ours.evidence, theirs, ours.area, area, end=" ")
            print(ours.message[:150] or ours.synthesis_note, flush=True)
            row = scores[model]
            row["pass"].append(ours.passed)
            row["eff"].append(ours.e.get("area", 0))
            if theirs is not None and (plain := areas[0][1]):
                row["pass, where published"].append(ours.passed)
                row["their pass"].append(theirs)
                row["gain"].append(ours.gain.get("area", 0))
                row["their gain"].append(max(0, 1 - area / plain) if theirs and area else 0)
            areas.append((ours.area, area))
        for first, second in combinations(filter(all, areas), 2):
            ours, theirs = map(order, first, second)
            orders["same" if ours == theirs else "opposite" if ours * theirs else "one tie"] += 1
    print("Verdicts as (ours, theirs):", dict(verdicts))
    print("Two designs of one problem, ordered by area:", dict(orders))
    for model, row in scores.items():
        print(model, {key: f"{fmean(values):.3f} of {len(values)}" for key, values in row.items()})


if __name__ == "__main__":
    main()
