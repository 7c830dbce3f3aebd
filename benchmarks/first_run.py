"""CPU time of a first run with efficiency, against the same in another checkout of this project.

    python benchmarks/first_run.py OLD_CHECKOUT

Both score the 120 `generate` answers in examples/answers.jsonl as `design-area` answers, at once.
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from stopwatch import cold

ROOT = Path(__file__).parents[1]


def first_run(checkout, answers):
    command = [sys.executable, "-m", "pytest", f"--hwgen-model=file:{answers}", "--hwgen-k=1"]
    return cold([*command, "--hwgen-scores=pass,eff"], PYTHONPATH=str(checkout))[1]


def main(old):
    rows = map(json.loads, (ROOT / "examples/answers.jsonl").read_text().splitlines())
    rows = [row | {"task": "design-area"} for row in rows if row["task"] == "generate"]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(2) as pool:
        answers = Path(folder, "answers.jsonl")
        answers.write_text("\n".join(map(json.dumps, rows)))
        before, now = pool.map(first_run, [Path(old).absolute(), ROOT], [answers] * 2)
    print(f"{len(rows)} answers: {now:.0f} CPU-s against {before:.0f}, {now / before:.2f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
