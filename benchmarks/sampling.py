"""How close a whole run comes to keeping a slow server as busy as --hwgen-concurrency allows.

The baseline is the time that the server itself needs: samples x delay / concurrency.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from loopback import Loopback

PROBLEM = """from pytest_hwgen import Combinational, Problem

test_add{n} = Problem("Add {n} to a.", Combinational(lambda a: {{"y": (a + {n}) % 65536}}))
"""


def adder(n: int, addend: int | str) -> str:
    return f"module add{n}(input [15:0] a, output [15:0] y); assign y = a + {addend}; endmodule\n"


def write_problems(root: Path, count: int) -> None:
    for n in range(count):
        folder = root / "problems" / f"add{n}"
        folder.mkdir(parents=True)
        (folder / "baseline.sv").write_text(adder(n, n))
        (folder / f"test_add{n}.py").write_text(PROBLEM.format(n=n))


def measure(arguments: argparse.Namespace, workers: int, root: Path) -> str:
    write_problems(root, arguments.problems)
    answered: list[float] = []

    def respond(request) -> str:
        answered.append(time.monotonic())
        n = int(re.search(r"module add(\d+)", request.prompt)[1])
        return adder(n, n + request.seed % 2 * (request.seed % 1000))  # half right, the rest varied

    with Loopback(respond, delay_s=arguments.delay) as server:
        command = [sys.executable, "-m", "pytest", "problems", "-v", f"-n{workers}"]
        command += ["--hwgen-model=openai:slow", f"--hwgen-base-url={server.url}"]
        command += ["--hwgen-tasks=generate", "--hwgen-scores=pass"]
        command += [f"--hwgen-samples={arguments.samples}"]
        command += [f"--hwgen-concurrency={arguments.concurrency}"]
        environment = os.environ | {"HWGEN_CACHE": str(root / "cache"), "OPENAI_API_KEY": ""}
        start = time.monotonic()
        with subprocess.Popen(
            command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True
        ) as run:
            server.wait_for(1, timeout_s=600)
            controller = psutil.Process(run.pid)
            before_s = sum(controller.cpu_times()[:2])
            judged = [time.monotonic() for line in run.stdout if re.search("PASSED|XFAIL", line)]
        end = time.monotonic()
    if run.returncode:
        sys.exit(f"pytest exited with status {run.returncode}.")

    ideal_s = arguments.problems * arguments.samples * arguments.delay / arguments.concurrency
    fetched_s = max(answered) - start
    overlapped = sum(moment < max(answered) for moment in judged)
    return (
        f"-n {workers}: {len(answered):,} answers fetched {fetched_s:.1f} s after pytest started "
        f"({fetched_s / ideal_s:.2f} x the server's own {ideal_s:.0f} s; the first request left at "
        f"{min(answered) - arguments.delay - start:.1f} s, "
        f"after {before_s:.1f} CPU-s of the controller's), at most {server.most_at_once} at once. "
        f"{overlapped} of {len(judged)} items were judged by then, and all in {end - start:.1f} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=20)
    parser.add_argument("--samples", type=int, default=50)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--delay", type=float, default=2.0, help="seconds for each answer")
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 2])
    arguments = parser.parse_args()
    for workers in arguments.workers:
        with tempfile.TemporaryDirectory() as root:
            print(measure(arguments, workers, Path(root)), flush=True)


if __name__ == "__main__":
    main()
