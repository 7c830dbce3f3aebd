"""Whether waiting for a server and judging overlap, when every sample takes three turns.

    python benchmarks/turns.py

The waiting is what the server needs: replies x delay / concurrency. The judging is the same command
against a server that replies at once. Both commands start from an empty cache.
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


def respond(request) -> str:
    """Two wrong designs and then a right one. No two are the same."""
    n = int(re.search(r"module add(\d+)", request.prompt)[1])
    salt = request.seed % 60_000
    return adder(n, f"{n + salt} - {salt} + {int(len(request.said('user')) < TURNS)}")


def seconds(arguments: argparse.Namespace, delay_s: float) -> tuple[float, int]:
    """How long the whole command takes, and the most requests that were open at once."""
    with tempfile.TemporaryDirectory() as root, Loopback(respond, delay_s=delay_s) as server:
        write_problems(Path(root), arguments.problems)
        command = [sys.executable, "-m", "pytest", "problems", f"-n{arguments.workers}"]
        command += ["--hwgen-model=openai:slow", f"--hwgen-base-url={server.url}"]
        command += ["--hwgen-tasks=generate", "--hwgen-scores=pass", f"--hwgen-turns={TURNS}"]
        command += [f"--hwgen-samples={arguments.samples}", f"--hwgen-depth={arguments.depth}"]
        command += [f"--hwgen-concurrency={arguments.concurrency}", "--hwgen-out=run"]
        environment = os.environ | {"HWGEN_CACHE": f"{root}/cache", "OPENAI_API_KEY": ""}
        start = time.monotonic()
        subprocess.run(command, cwd=root, env=environment, stdout=subprocess.DEVNULL, check=True)
        elapsed = time.monotonic() - start
        stages = json.loads(Path(root, "run/report.json").read_text())["by_turn"]
    assert [stage["scores"]["generate"]["pass@1"]["value"] for stage in stages] == [0, 0, 1]
    return elapsed, server.most_at_once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=10)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--delay", type=float, default=2.0, help="seconds for each reply")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--depth", default="deep")
    arguments = parser.parse_args()
    replies = arguments.problems * arguments.samples * TURNS
    waiting = replies * arguments.delay / arguments.concurrency
    judging, _ = seconds(arguments, 0)
    both, most = seconds(arguments, arguments.delay)
    print(
        f"{replies} replies: waiting {waiting:.1f} s, judging {judging:.1f} s, both {both:.1f} s, "
        f"which is {both / max(waiting, judging):.2f} times the longer. At most {most} at once."
    )


if __name__ == "__main__":
    main()
