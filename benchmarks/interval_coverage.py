"""How often the intervals hold the true score, and how often `compare` is right, in simulation.

    python benchmarks/interval_coverage.py [--problems 120]

A simulated model has a chance of solving each problem, drawn from a U-shaped distribution as real
models' are. A score's true value is its mean over a large population of such problems, and a suite
is a draw from that population.
"""

import argparse
import random

import numpy as np

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.reports import View, series
from pytest_hwgen.reports.comparison import compare
from pytest_hwgen.scores import intervals
from pytest_hwgen.store.records import Item, ItemResult, Plan, Run, Sample

SAMPLES = 10
POPULATION = 3_000
MODELS = {"weak": (0.1, 1.4), "middling": (0.5, 0.5), "strong": (1.2, 0.25)}
SCORES = [
    ("generate", "pass@1"),
    ("generate", "pass@10"),
    ("optimize-area", "eff@1"),
    ("optimize-area", "eff@10"),
    *(("creativity", name) for name in [*series.CREATIVE_TASKS, "overall"]),
]
REFERENCES = {"baseline": Measurement(1.3, 1.3, 1.3), "best": Measurement(1, 1, 1)}


def draw_problems(count, shape, dice):
    """For each: the chance of a correct sample, its usual cost, and its usual similarity."""
    return [
        (dice.betavariate(*shape), dice.uniform(1, 1.8), 1 - 2 * dice.betavariate(0.4, 2))
        for _ in range(count)
    ]


def draw_run(problems, tasks, dice, skill=1.0):
    def sample(item, index, chance, cost, similarity):
        if dice.random() >= chance * skill:
            return Sample(item.task_id, item.task, index, "", Status.MISMATCH)
        figures = dict.fromkeys(["area", "delay", "power"], cost * dice.lognormvariate(0, 0.1))
        return Sample(
            item.task_id,
            item.task,
            index,
            "",
            Status.PASS,
            **figures,
            similarity=max(-1, min(1, dice.gauss(similarity, 0.15))),
            design_hash=str(int(dice.expovariate(1) * (1.2 - similarity))),
            uses_given=dice.random() < 0.5,
        )

    results = []
    for number, problem in enumerate(problems):
        composed = number % 9 == 8  # 15 beside each 120
        for task in tasks:
            if (task is Task.ELABORATE) == composed:
                item = Item(str(number), task, SAMPLES, "", "")
                samples = tuple(sample(item, index, *problem) for index in range(SAMPLES))
                results.append(ItemResult(item, samples, REFERENCES))
    items = tuple(result.item for result in results)
    return Run(Plan("simulated", {}, "simulated", tuple(ScoreKind), {}, items), tuple(results))


def plain_bootstrap(parts, generator):
    """The usual percentile bootstrap, for comparison."""
    values = np.fromiter(parts[0].values(), float)
    return np.quantile(generator.choice(values, (1000, len(values))).mean(axis=1), [0.025, 0.975])


def coverage(shape, size, trials, dice):
    tasks = [Task.GENERATE, Task.OPTIMIZE_AREA, Task.REWRITE, Task.ELABORATE]
    run = draw_run(draw_problems(POPULATION, shape, dice), tasks, dice)
    ordinary = [item.task_id for item in run.plan.items if item.task is Task.GENERATE]
    composed = [item.task_id for item in run.plan.items if item.task is Task.ELABORATE]
    generator = np.random.default_rng(0)
    for group, name in SCORES:
        population = series.of_score(run, group, name, View().threshold).parts
        truth, hits, plain = intervals.mean(population), [], []
        for _ in range(trials):
            suite = dice.choices(ordinary, k=size) + dice.choices(composed, k=max(size // 8, 2))
            parts = [
                {
                    str(place): part[problem]
                    for place, problem in enumerate(suite)
                    if problem in part
                }
                for part in population
            ]
            if all(parts):
                ours = intervals.estimate(parts)
                hits.append(ours.low <= truth <= ours.high)
                if group == "generate":
                    low, high = plain_bootstrap(parts, generator)
                    plain.append(low <= truth <= high)
        yield name, truth, np.mean(hits), f"{np.mean(plain):.1%}" if plain else ""


def alarms(size, tasks, only, skill, trials):
    """The share of trials in which `compare` calls two runs different."""
    raised, dice = 0, random.Random(0)
    for _ in range(trials):
        problems = draw_problems(size + size // 8, MODELS["middling"], dice)
        runs = {"a": draw_run(problems, tasks, dice), "b": draw_run(problems, tasks, dice, skill)}
        [pair] = compare(runs, View(ks=(1,)), only).pairs
        raised += any(difference.verdict != "noise" for difference in pair.differences)
    return raised / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problems", type=int, default=120)
    parser.add_argument("--suites", type=int, default=1000, help="for each score and model")
    parser.add_argument("--pairs", type=int, default=200, help="of runs, for each comparison")
    arguments = parser.parse_args()
    size, dice = arguments.problems, random.Random(0)
    if arguments.suites:
        print(f"{'model':9} {'score':12} {'true':>6} {'covered':>8} {'by a plain bootstrap':>21}")
        for model, shape in MODELS.items():
            for name, truth, ours, plain in coverage(shape, size, arguments.suites, dice):
                print(f"{model:9} {name:12} {truth:6.3f} {ours:8.1%} {plain:>21}", flush=True)
    if arguments.pairs:
        print(f"\n{'called different':18} {'one model':>10} {'10% fewer passes':>17}")
        for title, tasks, only in [
            ("generate.pass@1", [Task.GENERATE], ["generate.pass@1"]),
            ("all 29 scores", list(Task), []),
        ]:
            same = alarms(size, tasks, only, 1.0, arguments.pairs)
            weaker = alarms(size, tasks, only, 0.9, arguments.pairs // 4)
            print(f"{title:18} {same:10.1%} {weaker:17.1%}", flush=True)


if __name__ == "__main__":
    main()
