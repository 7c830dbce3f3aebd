"""CPU time of `hwgen synth` on a whole project, against one plain run of Yosys with ABC.

Each pays for starting Python and reading its library. The plain run reads the whole sky130 library,
as in synthesis_speed.py:

python benchmarks/synthesis_project.py LIB --top picorv32 picorv32.v
"""

import os
import subprocess
import sys
import tempfile

from measuring import cpu_s

from pytest_hwgen import cli

PLAIN = """
import sys
from pyosys import libyosys
design = libyosys.Design()
for command in sys.argv[1:]:
    libyosys.run_pass(command, design)
"""


def main():
    liberty, *arguments = sys.argv[1:]  # the rest go to both, so no --blackbox or --liberty
    inherited = sum(os.times()[2:4])  # from a shell that ran other commands, then became this one
    if cli.main(["synth", *arguments]):
        sys.exit(1)
    ours = cpu_s() - inherited
    script = [
        f"read_slang {' '.join(arguments)} --threads 1 --ignore-assertions --single-unit",
        "synth -flatten",
        f"dfflibmap -liberty {liberty}",
        f"abc -liberty {liberty}",
        "opt_clean",
        f"stat -liberty {liberty}",
    ]
    start = cpu_s()
    done = subprocess.run([sys.executable, "-c", PLAIN, *script], capture_output=True, text=True)
    plain = cpu_s() - start
    if done.returncode:
        sys.exit(f"{ours:.1f} s. The plain run failed: {(done.stdout + done.stderr)[-500:]}")
    print(*(line.strip() for line in done.stdout.splitlines() if "Chip area" in line))
    print(f"{ours:.1f} s against {plain:.1f} s: {ours / plain:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:  # so that no result is from an earlier run
        os.environ["HWGEN_CACHE"] = cache
        main()
