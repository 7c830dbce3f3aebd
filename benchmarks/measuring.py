"""What the benchmarks of the judge share: answers to judge, and a whole run's cost."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from pytest_hwgen import Problem

FIRST_PROBLEMS = [
    *("trailing_zeros", "popcount", "sequence_detector", "binary_to_bcd"),
    *("alu", "round_robin_arbiter", "crc32_stream", "moving_average"),
    *("divider", "square_root", "half_multiplier", "packet_fifo"),
]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float
    """Of the largest process."""


def answer(problem: Problem, number: int) -> str:
    """One of the problem's own designs, made distinct from all others by an unused parameter."""
    designs = list(problem.designs.values())
    source = designs[number % len(designs)]
    return source.replace("endmodule", f"  localparam int VARIANT = {number};\nendmodule")


def cpu_s() -> float:
    """Of this process and all below it. Time spent inside bubblewrap never reaches getrusage."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def cold_run(folder: Path, answers: list[tuple[str, str]]) -> Cost:
    """Score recorded answers."""
    rows = (json.dumps({"task_id": task_id, "completion": text}) for task_id, text in answers)
    (folder / "answers.jsonl").write_text("\n".join(rows))
    return cost_of(folder, "--hwgen-model=file:answers.jsonl")


def cost_of(folder: Path, *options: str) -> Cost:
    """A run for correctness, in one process with an empty cache. search.py times the search."""
    options += ("--hwgen-scores=pass", "--hwgen-out=run", "--hwgen-depth=bench")
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, __file__, *options],
        cwd=folder,
        env=os.environ | {"HWGEN_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    wall_s = time.perf_counter() - started
    cpu, peak_mb = json.loads((folder / "cost.json").read_text())
    return Cost(cpu, wall_s, peak_mb)


def _peak_mb(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    exit_status = pytest.main(sys.argv[1:])
    peak = max(map(_peak_mb, [psutil.Process(), *psutil.Process().children(recursive=True)]))
    Path("cost.json").write_text(json.dumps([cpu_s(), peak]))
    sys.exit(exit_status)
