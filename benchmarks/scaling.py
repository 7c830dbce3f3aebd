"""Time and memory of a run on 100,000 samples, against one on 10,000.

    python benchmarks/scaling.py [recorded] [turns]

recorded: one reply in ten is new text, of a real reply's length, and one in a hundred a new design.
turns: `demo` has up to three replies for each sample.
"""

import sys
import tempfile
from pathlib import Path

from measuring import Cost, answer, cold_run, cost_of

from pytest_hwgen.suites import builtin

PROBLEMS = ["trailing_zeros", "popcount", "sequence_detector", "round_robin_arbiter"]
MORE = ["leap_year", "seven_segment", "crc8_serial", "debouncer", "sign_run", "byte_strobes"]
PROSE = "The module follows the specification, and keeps to the given ports. " * 10


def recorded(folder: Path, count: int) -> Cost:
    answers = [
        (p.id, f"Attempt {n // 10}.\n```verilog\n{answer(p, n // 100)}```\n{PROSE}")
        for p in map(builtin.find, PROBLEMS)
        for n in range(count // len(PROBLEMS))
    ]
    return cold_run(folder, answers)


def turns(folder: Path, count: int) -> Cost:
    names = [*PROBLEMS, *MORE]  # an item has at most 10,000 samples
    options = ["--hwgen-model=demo", "--hwgen-tasks=generate", "--hwgen-turns=3"]
    return cost_of(
        folder, *options, f"--hwgen-samples={count // len(names)}", "-k", " or ".join(names)
    )


def main() -> None:
    runs = {"recorded": recorded, "turns": turns}
    for name in sys.argv[1:] or runs:
        costs = []
        for count in (10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                cost = runs[name](Path(folder), count)
            costs.append(cost.cpu_s)
            print(f"{name}, {count:,}: {cost.cpu_s:.1f} CPU-s, {cost.peak_mb:.0f} MB", flush=True)
        print(f"10x the samples take {costs[1] / costs[0]:.1f}x the CPU time")


if __name__ == "__main__":
    main()
