"""What rewards cost in a training loop, in CPU time.

    python benchmarks/training_cost.py threads
    python benchmarks/training_cost.py lone OLD_CHECKOUT
    python benchmarks/training_cost.py soak [CALLS]

`threads` sets 16 threads, and 16 coroutines, with one answer each against one call with all 16.
`lone` sets one wrong answer against the same in another checkout of this project. `soak` grades an
answer to each of many generated problems, and watches what the process holds.
"""

import asyncio
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from measuring import FIRST_PROBLEMS, answer, cpu_s

import pytest_hwgen
from pytest_hwgen import grade

GROUP = 16


def cost(work, *arguments):
    before = cpu_s()
    work(*arguments)
    return cpu_s() - before


def threads():
    from pytest_hwgen.rewards import compute_score_async

    def together(name, answers):
        grade(name, answers, task="generate", efficiency=False)

    def from_threads(name, answers):
        with ThreadPoolExecutor(GROUP) as pool:
            list(pool.map(lambda one: together(name, [one]), answers))

    def from_asyncio(name, answers):
        async def gather():
            task = {"task": "generate"}
            await asyncio.gather(*(compute_score_async("builtin", a, name, task) for a in answers))

        asyncio.run(gather())

    problems, numbers = pytest_hwgen.load(), itertools.count()
    totals = dict.fromkeys((together, from_threads, from_asyncio), 0.0)
    for name in FIRST_PROBLEMS[:6]:
        for way in (None, *totals):  # the first round starts the tools, and fills the cache
            count = GROUP // 2 * len(problems[name].designs)
            start = next(numbers) * count  # each way gets the same designs, under new names
            answers = [answer(problems[name], start + n) for n in range(GROUP)]
            spent = cost(way or together, name, answers)
            if way:
                totals[way] += spent
    for way, total in totals.items():
        print(f"{way.__name__}: {total:.1f} CPU-s, {total / totals[together]:.2f} times")


def wrong_answers():
    """Prints the cost of each. It uses only what the first release had."""
    for name in FIRST_PROBLEMS:
        [folder] = Path(pytest_hwgen.__file__).parents[1].glob(f"problems/*/{name}")
        header = (folder / "baseline.sv").read_text().partition(");")[0]
        replies = [f"{header}); localparam int VARIANT = {n}; endmodule" for n in range(4)]
        costs = [cost(lambda r=reply, n=name: grade(n, [r], efficiency=False)) for reply in replies]
        print(statistics.mean(costs[1:]))


def lone(old):
    medians = []
    for checkout in (Path(old).absolute(), Path(__file__).parents[1]):
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        command = [sys.executable, __file__, "wrong_answers"]
        printed = subprocess.check_output(command, env=environment, text=True)
        medians.append(statistics.median(map(float, printed.split())))
    print(f"{medians[1]:.3f} CPU-s against {medians[0]:.3f}: {medians[1] / medians[0]:.2f} times")


def soak(calls="5000"):
    from pytest_hwgen.system import cache

    os.environ["HWGEN_CACHE_MB"] = "20"
    os.environ["TMPDIR"] = tempfile.tempdir = tempfile.mkdtemp(dir=os.environ["HWGEN_CACHE"])
    suite = f"generated:1:{calls}"
    for number, (name, problem) in enumerate(pytest_hwgen.load(suite).items(), 1):
        # One answer in 100 is right, and so is searched and measured too.
        right = number % 100 == 1
        header = problem.interface(problem.task()).header
        reply = problem.designs["baseline"] if right else f"{header} endmodule"
        [result] = grade(name, [reply], suite=suite, efficiency=right)
        assert result.passed == right, (name, result.message)
        if number % (int(calls) // 10) == 0:
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            print(
                f"{number} calls: {sum(p.memory_info().rss for p in family) >> 20} MB, "
                f"{sum(p.num_fds() for p in family)} descriptors, "
                f"{len(list(Path(tempfile.tempdir).rglob('*')))} temporary files, "
                f"{sum(size for _, size, _ in cache.entries()) / 1e6:.1f} of 20 MB of cache",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as os.environ["HWGEN_CACHE"]:
        globals()[sys.argv[1]](*sys.argv[2:])
