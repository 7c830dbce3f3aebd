"""Whether waiting for a server and judging overlap, when every sample takes three turns.

    python benchmarks/turns.py

The waiting is what the server needs: replies x delay / concurrency. The judging is the time that
the busiest worker spent on feedback and verdicts in the same run, from an empty cache.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sampling import Loopback, adder, write_problems

TURNS = 3
STOPWATCH = """
import os, time
from pytest_hwgen.session import worker

def timed(function):
    def call(*arguments, **keywords):
        start = time.monotonic()
        result = function(*arguments, **keywords)
        with open(f"judging-{os.getpid()}", "a") as file:
            print(time.monotonic() - start, file=file)
        return result
    return call

worker.evaluate, worker.feedback_on = timed(worker.evaluate), timed(worker.feedback_on)
"""


def respond(request) -> str:
    """Two wrong designs and then a right one. No two are the same."""
    n = int(re.search(r"module add(\d+)", request.prompt)[1])
    salt = request.seed % 60_000
    return adder(n, f"{n + salt} - {salt} + {int(len(request.said('user')) < TURNS)}")


def measure(arguments: argparse.Namespace) -> str:
    delay_s = arguments.delay
    with tempfile.TemporaryDirectory() as root, Loopback(respond, delay_s=delay_s) as server:
        write_problems(Path(root), arguments.problems)
        Path(root, "conftest.py").write_text(STOPWATCH)
        command = [sys.executable, "-m", "pytest", "problems", f"-n{arguments.workers}"]
        command += ["--hwgen-model=openai:slow", f"--hwgen-base-url={server.url}"]
        command += ["--hwgen-tasks=generate", "--hwgen-scores=pass", f"--hwgen-turns={TURNS}"]
        command += [f"--hwgen-samples={arguments.samples}", f"--hwgen-depth={arguments.depth}"]
        command += [f"--hwgen-concurrency={arguments.concurrency}", "--hwgen-out=run"]
        environment = os.environ | {"HWGEN_CACHE": f"{root}/cache", "OPENAI_API_KEY": ""}
        start = time.monotonic()
        subprocess.run(command, cwd=root, env=environment, stdout=subprocess.DEVNULL, check=True)
        elapsed = time.monotonic() - start
        spells = [[*map(float, f.read_text().split())] for f in Path(root).glob("judging-*")]
        stages = json.loads(Path(root, "run/report.json").read_text())["by_turn"]
    assert [stage["scores"]["generate"]["pass@1"]["value"] for stage in stages] == [0, 0, 1]
    waiting = len(server.requests) * delay_s / arguments.concurrency
    judging = max(map(sum, spells))
    return (
        f"{len(server.requests)} replies, at most {server.most_at_once} at once: waiting "
        f"{waiting:.1f} s, judging {judging:.1f} s ({sum(map(len, spells))} batches in all). The "
        f"command took {elapsed:.1f} s, {elapsed / max(waiting, judging):.2f} times the longer."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=10)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--delay", type=float, default=2.0, help="seconds for each reply")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--depth", default="deep")
    print(measure(parser.parse_args()))


if __name__ == "__main__":
    main()
