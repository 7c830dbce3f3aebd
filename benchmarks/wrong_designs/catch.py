"""Judges the wrong designs that `make.py` wrote: the share caught by kind, and the survivors."""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from pytest_hwgen import Status, grade


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    problems = defaultdict(list)
    for row in map(json.loads, parser.parse_args().file.read_text().splitlines()):
        problems[row["task_id"]].append(row)
    total, caught = Counter(), Counter()
    for problem, rows in problems.items():
        grades = grade(problem, [row["completion"] for row in rows], efficiency=False, cores=1)
        for row, result in zip(rows, grades, strict=True):
            if not result.passed_bench:
                print(f"Not counted, as the bench fails it: {row['name']}: {result.message}")
                continue
            groups = ["all", row["kind"], f"{row['kind']}, {row['variant']}"]
            total.update(groups)
            if result.status in (Status.MISMATCH, Status.TIMEOUT):
                caught.update(groups)
            else:
                print(f"Survivor ({result.evidence}): {row['name']}: {row['why']}", flush=True)
    print(f"Caught, over {len(problems)} problems:")
    for group, count in sorted(total.items()):
        print(f"  {group:<24} {caught[group]:>3} of {count:>3}  {caught[group] / count:.1%}")


if __name__ == "__main__":
    main()
