"""What grade() costs on 16 distinct answers, against one answer, for correctness only.

The typical problem is the median of all the medium ones. The answers are a problem's own designs
in equal shares and a seeded order, so all are correct and run to the end. The tools are already
started, as in a training loop.
"""

import argparse
import itertools
import os
import random
import statistics
import tempfile
import time

from measuring import answer, cpu_s

from pytest_hwgen import grade
from pytest_hwgen.suites import builtin

GROUP = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help="default: every medium problem")
    parser.add_argument("--cores", type=int, help="for grade() (default: all)")
    arguments = parser.parse_args()
    medium = (problem for problem in builtin.problems() if problem.difficulty == "medium")
    problems = list(map(builtin.find, arguments.problems) if arguments.problems else medium)
    numbers = itertools.count()  # no answer comes twice, so none is found in the cache
    order = random.Random(0)

    def cost(problem, size: int) -> tuple[float, float]:
        """Seconds, and CPU-seconds."""
        answers = [answer(problem, next(numbers)) for _ in range(size)]
        order.shuffle(answers)
        cpu_before, started = cpu_s(), time.perf_counter()
        results = grade(problem, answers, efficiency=False, cores=arguments.cores, depth="bench")
        wall_s = time.perf_counter() - started
        assert all(result.passed for result in results)
        return wall_s, cpu_s() - cpu_before

    ratios = []
    with tempfile.TemporaryDirectory() as os.environ["HWGEN_CACHE"]:
        cost(problems[0], GROUP)
        for problem in problems:
            grade(problem, [], efficiency=False)  # writes the script, and judges the baseline
            singles = [cost(problem, 1) for _ in problem.designs]
            one_s, one_cpu_s = map(statistics.mean, zip(*singles, strict=True))
            group_s, group_cpu_s = cost(problem, GROUP)
            ratios.append((group_s / one_s, group_cpu_s / one_cpu_s))
            print(
                f"{problem.id:24} {group_s:5.2f} s against {one_s:.2f}, {ratios[-1][0]:4.1f}x; "
                f"{group_cpu_s:5.2f} CPU-s against {one_cpu_s:.2f}, {ratios[-1][1]:4.1f}x",
                flush=True,
            )
    for name, values in zip(("the clock", "CPU time"), zip(*ratios, strict=True), strict=True):
        print(
            f"by {name}: median {statistics.median(values):.2f}x, from {min(values):.1f}x to "
            f"{max(values):.1f}x; {sum(v <= 2 for v in values)} of {len(values)} are within 2x"
        )


if __name__ == "__main__":
    main()
