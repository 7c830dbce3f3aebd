"""The figures of docs/generated.md.

    python benchmarks/generated.py making SEED      the time to make a problem, and a hash of 5,000
    python benchmarks/generated.py distinct SEED    how many of 5,000 baselines are distinct
    python benchmarks/generated.py check SEED ...   `hwgen check` on a random 200 of the 5,000

Baselines are told apart by what they do. Icarus plays the same random inputs to each, with ports
matched by position, and the outputs are hashed. Equal circuits give equal hashes, whatever their
names, reset convention or coding style. Different circuits may do so too, so the share of distinct
ones is a lower bound. Those that collide are played again for longer.
"""

import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from pytest_hwgen import cli, load
from pytest_hwgen.benches.wiring import RESET
from pytest_hwgen.core.ports import Port

COUNT, SAMPLE, BATCH = 5000, 200, 25
ROUNDS = (96, 6000)
"""Cycles for every baseline, and then for those that collide."""


def making(seed):
    suite, times, content = load(f"generated:{seed}:{COUNT}"), [], hashlib.sha256()
    for name in suite:
        start = time.process_time()
        problem = suite[name]
        times.append(1000 * (time.process_time() - start))
        content.update(repr((name, problem.spec, problem.designs["baseline"])).encode())
    print(f"median {statistics.median(times):.1f} ms, at most {max(times):.1f} ms, of CPU time")
    print(f"Python {sys.version.split()[0]}: {content.hexdigest()[:16]}")


def ports_of(source):
    """The generated header has one port on each line."""
    lines = source.partition(");")[0].replace(",", "").splitlines()[1:]
    return [
        Port(words[-1], words[0], int(words[-2][1:].split(":")[0]) + 1 if ":" in words[-2] else 1)
        for words in map(str.split, lines)
    ]


def instance(problem, number):
    """The baseline under a name of its own, its place in the testbench, and its ports' shape."""
    source, wiring = problem.designs["baseline"], problem.bench.wiring
    used, connections, shape = Counter(), [], []
    for port in ports_of(source):
        if port.name == wiring.clock:
            connections.append("clk")
        elif wiring.role(port.name) == RESET:
            connections.append("!rst" if wiring.active_low else "rst")
        else:
            bus = "inputs" if port.direction == "input" else f"outputs{number}"
            connections.append(f"{bus}[{used[bus]} +: {port.width}]")
            used[bus] += port.width
            shape.append((port.direction, port.width))
    placed = (
        f"wire [{used[f'outputs{number}'] - 1}:0] outputs{number};\n"
        f"design{number} copy{number} ({', '.join(connections)});\n"
    )
    return f"module design{number} {source[source.index('(') :]}", placed, shape


def signatures(problems, cycles):
    sources, placed, shapes = zip(*map(instance, problems, range(len(problems))), strict=True)
    shown = ", ".join(f"outputs{number}" for number in range(len(problems)))
    bench = f"""
        module bench;
          reg clk = 0, rst = 1;
          reg [63:0] inputs = 0, held = 0;
          {"".join(placed)}
          initial for (integer t = 0; t < {cycles}; t++) begin
            #1 if (!rst) $display("{" ".join(["%h"] * len(problems))}", {shown});
            clk = 1;
            // Some bits stay put for a while, so that inputs such as an abort don't always act.
            if (t % 24 == 0) held = {{$random, $random}} & {{$random, $random}};
            #1 inputs = inputs & held | {{$random, $random}} & ~held;
            rst = 0;
            #1 clk = 0;
          end
        endmodule"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.sv").write_text("".join([*sources, bench]))
        subprocess.run(
            ["iverilog", "-g2012", "all.sv"], cwd=folder, check=True, capture_output=True
        )
        printed = subprocess.check_output(["vvp", "-n", "a.out"], cwd=folder, text=True)
    traces = zip(*map(str.split, printed.splitlines()), strict=True)
    return [
        hashlib.sha256(repr(both).encode()).digest() for both in zip(shapes, traces, strict=True)
    ]


def distinct(seed):
    suite = load(f"generated:{seed}:{COUNT}")
    found, open_names = dict.fromkeys(suite, b""), list(suite)
    for cycles in ROUNDS:
        for start in range(0, len(open_names), BATCH):
            names = open_names[start : start + BATCH]
            found |= zip(names, signatures([suite[name] for name in names], cycles), strict=True)
        counts = Counter(found.values())
        open_names = [name for name in suite if counts[found[name]] > 1]
        alone = COUNT - len(open_names)
        print(f"after {cycles} cycles: {alone} of {COUNT} ({alone / COUNT:.2%}) are like no other")
    print("alike:", dict(Counter(f"{suite[n].family} {suite[n].difficulty}" for n in open_names)))


def check(seed, *options):
    suite = f"generated:{seed}:{COUNT}"
    drawn = Random(int(seed)).sample(list(load(suite)), SAMPLE)
    sys.exit(cli.main(["check", f"--suite={suite}", f"--seed={seed}", *options, *drawn]))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    globals()[sys.argv[1]](*sys.argv[2:])
