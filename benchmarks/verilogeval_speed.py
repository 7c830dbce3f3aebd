"""Times a run on VerilogEval against that suite's own method, on the same answers.

    python benchmarks/verilogeval_speed.py DATASET_FOLDER ANSWERS.jsonl

The suite's method compiles and runs every answer with its unchanged testbench, two at a time. Put
Icarus 12 first on PATH: 11 and 13 can't compile all of the testbenches as they are.
"""

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stopwatch import timed


def simulate(dataset, row):
    stem = dataset / row["task_id"]
    blocks = re.findall(r"```\w*\n(.*?)```", row["completion"], re.S) or [row["completion"]]
    code = next((block for block in blocks if "module TopModule" in block), None)
    if code is None:
        reference = Path(f"{stem}_ref.sv").read_text().replace("RefModule", "TopModule")
        code = reference.partition(";")[0] + ";\n" + blocks[0]
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(subprocess.SubprocessError):
        Path(folder, "answer.sv").write_text(code)
        sources = ["answer.sv", f"{stem}_test.sv", f"{stem}_ref.sv"]
        for command in (["iverilog", "-g2012", "-s", "tb", "-o", "tb", *sources], ["vvp", "tb"]):
            subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=300)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=lambda name: Path(name).absolute())
    parser.add_argument("answers", type=lambda name: Path(name).absolute())
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.answers.read_text().split("\n") if line]

    def theirs():
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda row: simulate(arguments.dataset, row), rows))

    def ours(folder, depth):
        command = [sys.executable, "-m", "pytest", "-q", "-n", "2", "--hwgen-scores=pass"]
        command += [f"--hwgen-model=file:{arguments.answers}", "--hwgen-out=run"]
        command += [f"--hwgen-suite=verilogeval:{arguments.dataset}", f"--hwgen-depth={depth}"]
        environment = os.environ | {"HWGEN_CACHE": f"{folder}/cache"}
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)

    base_wall, base_cpu = timed(theirs)
    print(f"VerilogEval's method  {base_wall:6.1f} s, {base_cpu:6.1f} CPU-s")
    for depth in ("bench", "deep"):
        with tempfile.TemporaryDirectory() as folder:
            for label, runs in (("from cold", 1), ("again", 3)):  # one short run is mostly noise
                wall, cpu = sorted(timed(ours, folder, depth) for _ in range(runs))[runs // 2]
                print(
                    f"{depth:5}, {label:14} {wall:6.1f} s, {cpu:6.1f} CPU-s: "
                    f"{base_wall / wall:.1f} and {base_cpu / cpu:.1f} times as fast"
                )


if __name__ == "__main__":
    main()
