"""Times each feature through each interface that has it, on a small input and a large one.

    python benchmarks/interfaces.py [--seed N] [FEATURE ...]

Each job is a new process with an empty cache. The seed draws the problems.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from measuring import answer
from stopwatch import cold

from pytest_hwgen import load

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from made_up_runs import saved, seeded_run

PYTEST = [sys.executable, "-m", "pytest"]
HWGEN = [str(Path(sys.executable).with_name("hwgen"))]
INTERFACES = ("pytest", "command", "Python")


def python(code):
    return [sys.executable, "-c", f"from pytest_hwgen import *; from pathlib import Path; {code}"]


def write(folder, name, text):
    (folder / name).write_text(text)
    return str(folder / name)


def fixture(folder, name, *paths):
    arguments = ", ".join(f"Path({path!r})" for path in paths)
    test = f"from pathlib import Path\ndef test_it({name}): {name}({arguments})"
    return [*PYTEST, write(folder, "test_it.py", test)]


def judging(folder, suite, problem, count, depth="deep", task="generate"):
    replies = [answer(problem, number) for number in range(count)]
    files = [write(folder, f"{number}.sv", reply) for number, reply in enumerate(replies)]
    rows = [{"task_id": problem.id, "task": task, "completion": reply} for reply in replies]
    recorded = write(folder, "answers.jsonl", "\n".join(map(json.dumps, rows)))
    efficiency = task != "generate"
    run = [*PYTEST, f"--hwgen-model=file:{recorded}", "--hwgen-scores=pass,eff"]
    command = [*HWGEN, "grade", problem.id, *files, f"--suite={suite}", f"--depth={depth}"]
    options = f"suite={suite!r}, depth={depth!r}, efficiency={efficiency}"
    return (
        [*run, f"--hwgen-suite={suite}", f"--hwgen-depth={depth}"],
        command if efficiency else [*command, "--no-efficiency"],
        python(f"grade({problem.id!r}, [Path(f).read_text() for f in {files}], {options})"),
    )


def demo(problem, samples, *options):
    options = ("--hwgen-model=demo", f"--hwgen-samples={samples}", "-k", problem.id, *options)
    return [*PYTEST, "--hwgen-tasks=generate", *options], None, None


def synthesis(folder, problem):
    path = write(folder, "design.sv", problem.designs["baseline"])
    return fixture(folder, "hwgen_synth", path), [*HWGEN, "synth", path], None


def similarity(folder, problem):
    paths = [write(folder, f"{name}.sv", problem.designs[name]) for name in ("baseline", "area")]
    return fixture(folder, "hwgen_similarity", *paths), [*HWGEN, "similarity", *paths], None


def prompts(count):
    suite = f"generated:5:{count}"
    return (
        [*PYTEST, "--hwgen-model=demo", f"--hwgen-suite={suite}", "--collect-only"],
        [*HWGEN, "export", f"--suite={suite}"],
        python(f"[p.prompt(p.task(t)) for p in load({suite!r}).values() for t in p.tasks]"),
    )


def reporting(folder, command, runs, problems):
    paths = [folder / f"run{number}" for number in range(runs)]
    for path in paths:
        saved(seeded_run(problems, 10), path)
    return None, [*HWGEN, command, *map(str, paths)], None


def jobs(folder, large, seed):
    """What makes each feature's commands."""
    draw = random.Random(seed)
    level = "hard" if large else "easy"
    problem = draw.choice([p for p in load().values() if p.difficulty == level and p.metrics])
    block = draw.choice(list(load("frontier").values()))
    count, problems = (16, 135) if large else (1, 4)
    return {
        "bench": lambda: judging(folder, "builtin", problem, count, depth="bench"),
        "search": lambda: judging(folder, "builtin", problem, count),
        "efficiency": lambda: judging(folder, "builtin", problem, count, task="design-area"),
        "frontier": lambda: judging(folder, "frontier", block, 2 if large else 1),
        "creativity": lambda: demo(problem, count, "--hwgen-scores=creativity"),
        "turns": lambda: demo(problem, count, "--hwgen-scores=pass", "--hwgen-turns=3"),
        "synth": lambda: synthesis(folder, problem),
        "similarity": lambda: similarity(folder, problem),
        "prompts": lambda: prompts(40 if large else 4),
        "check": lambda: (None, [*HWGEN, "check", problem.id], None),
        "report": lambda: reporting(folder, "report", 1, problems),
        "compare": lambda: reporting(folder, "compare", 2, problems),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print("CPU-seconds, and the ratio to the row's least")
    print(f"{'':18}", *(f"{name:>14}" for name in INTERFACES))
    for size in ("small", "large"):
        with tempfile.TemporaryDirectory() as folder:
            features = jobs(Path(folder), size == "large", arguments.seed)
            for name in arguments.features or features:
                costs = [command and cold(command)[1] for command in features[name]()]
                least = min(filter(None, costs))
                cells = [f"{cost:.2f} {cost / least:4.1f}x" if cost else "" for cost in costs]
                print(f"{name:12}{size:6}", *(f"{cell:>14}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
