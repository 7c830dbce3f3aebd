"""What rewrites with no insight score against the references.

    python benchmarks/templates/score.py [PROBLEM ...]

Each rewrite is applied to every built-in baseline that it fits, and its best right design counts.
"""

import statistics
import sys
from collections import defaultdict

import rewrites

from pytest_hwgen import grade, judge
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.scores import Scale
from pytest_hwgen.suites import builtin
from pytest_hwgen.synthesis import load_library


def main():
    scores, winners = defaultdict(list), []
    for problem in [builtin.find(name) for name in sys.argv[1:]] or builtin.problems():
        if not problem.metrics:
            continue
        baseline = rewrites.Baseline(problem)
        references = judge.references(problem, load_library())
        for metric in Metric:
            scale = Scale.of(references, metric)
            for rewrite in rewrites.BY_METRIC[metric]:
                grades = grade(problem, list(rewrite(baseline)), cores=1, depth="bench")
                right = [result.measurement for result in grades if result.passed]
                if not right:
                    continue
                e = max(map(scale.e, right))
                values = [value for value in map(scale.value, right) if value is not None]
                ratio = min(values, default=float("inf")) / scale.reference
                scores[metric, rewrite.__name__].append(e)
                line = f"{problem.id} {rewrite.__name__}: e {e:.2f}, {ratio:.3f} of the reference"
                print(line, file=sys.stderr, flush=True)
                if ratio < 1:
                    winners.append(line)
    for metric in Metric:
        own = {name: values for (of, name), values in scores.items() if of is metric}
        own["all"] = [e for values in own.values() for e in values]
        for name, values in own.items():
            if values:
                print(
                    f"{metric:6}{name:18}{len(values):4} fit, mean e {statistics.mean(values):.2f}"
                )
    print(f"{len(winners)} beat a reference", *winners, sep="\n")


if __name__ == "__main__":
    main()
