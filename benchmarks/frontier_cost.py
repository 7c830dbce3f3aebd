"""The CPU time and memory of judging and measuring one answer to each frontier problem. Linux only.

    python benchmarks/frontier_cost.py [ID ...]

The right answer is the first in examples/frontier.jsonl that passes, or else its baseline.
Each figure is for a new `hwgen grade` process, with a cache that has seen only the problem.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from stopwatch import timed

from pytest_hwgen import load

ANSWERS = Path(__file__).parents[1] / "examples" / "frontier.jsonl"


def graded(problem, answer, folder, *options):
    """Whether the answer passes, and the CPU-seconds that it took to say so."""
    (folder / "answer.sv").write_text(answer)
    command = [Path(sys.executable).with_name("hwgen"), "grade", "--suite=frontier", "--json"]
    command += [problem.id, folder / "answer.sv", *options]
    settings = os.environ | {"HWGEN_CACHE": str(folder / "cache")}
    with (folder / "row.json").open("w") as out:
        _, cpu_s = timed(lambda: subprocess.run(command, env=settings, stdout=out, check=True))
    [row] = json.loads((folder / "row.json").read_text())
    return row["status"] == "pass", cpu_s


def idle(problem, value):
    """A design whose outputs are constant."""
    interface = problem.interface(problem.task())
    outputs = [port.name for port in interface.ports if port.direction == "output"]
    body = "".join(f"assign {name} = '{value};\n" for name in outputs)
    return f"{interface.header}\n{body}endmodule\n"


def costs(problem, answers, folder):
    graded(problem, idle(problem, 1), folder, "--no-efficiency")  # pays for the problem itself
    _, wrong_s = graded(problem, idle(problem, 0), folder, "--no-efficiency")
    for answer in [*answers, problem.designs["baseline"]]:
        passed, judging_s = graded(problem, answer, folder, "--no-efficiency")
        if passed:
            return wrong_s, judging_s, graded(problem, answer, folder)[1]
    raise SystemExit(f"{problem.id}: not even the baseline passes.")


def main():
    problems = load("frontier")
    rows = [json.loads(line) for line in ANSWERS.read_text().splitlines()]
    found = []
    print(f"{'CPU-seconds':24}{'wrong':>10}{'judging':>10}{'measuring':>10}")
    for name in sys.argv[1:] or problems:
        answers = [row["completion"] for row in rows if row["task_id"] == name]
        with tempfile.TemporaryDirectory() as folder:
            found.append(costs(problems[name], answers, Path(folder)))
        print(f"{name:24}" + "".join(f"{each:10.1f}" for each in found[-1]), flush=True)
    for summary in (median, max):
        cells = (f"{summary(column):10.1f}" for column in zip(*found, strict=True))
        print(f"{summary.__name__:24}{''.join(cells)}")
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"The largest process took {peak_mb:.0f} MB.")


if __name__ == "__main__":
    main()
