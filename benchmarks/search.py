"""The search on right designs: its verdicts, its CPU time, and the usual reward's beside it.

The designs are each problem's own and the example answers. The cache starts empty.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

from measuring import cpu_s

from pytest_hwgen import Combinational, grade, judge, verilog
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.verdict import Checking, Verdict
from pytest_hwgen.judge import deep
from pytest_hwgen.netlist import Refused, elaborated
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.suites import builtin

USUAL_CYCLES = 100_000
WARM_UP = Problem(
    "`y` is `a` + 1.",
    Combinational(lambda a: a + 1),
    id="m",
    designs={"baseline": "module m(input [31:0] a, output [31:0] y); assign y = a + 1; endmodule"},
)
EXAMPLES = Path(__file__).parents[1] / "examples" / "answers.jsonl"


def usual_cpu_s(folder: Path, answer: Design, reference: Design) -> float:
    """Answer and reference side by side in Icarus, under random inputs."""
    inputs = Bus.of(answer.ports, "input").without("clk", "rst")
    outputs = Bus.of(answer.ports, "output")
    lines = ["module tb; reg clk = 0, rst = 1; integer errors = 0;"]
    lines += [f"reg [{port.width - 1}:0] {port.name};" for port in inputs.ports]
    for side in ("a_", "b_"):
        lines += [f"wire [{port.width - 1}:0] {side}{port.name};" for port in outputs.ports]
        wiring = ", ".join(f".{name}({side}{name})" for name in outputs.names)
        lines.append(f"{side}{answer.top} {side}({wiring}, .*);")
    a, b = (", ".join(side + name for name in outputs.names) for side in ("a_", "b_"))
    random = ", ".join(["$random"] * (inputs.width // 32 + 1))
    lines.append(f"""initial repeat ({USUAL_CYCLES}) begin
        #1 {{{", ".join(inputs.names)}}} = {{{random}}};
        #4 clk = 0;
        #4 errors += {{{a}}} !== {{{b}}};
        #1 clk = 1;
        #1 rst = 0;
    end endmodule""")
    for design_pair in ((answer, reference), (elaborated(answer), elaborated(reference))):
        sources = [
            design.prefixed(side) for design, side in zip(design_pair, ("a_", "b_"), strict=True)
        ]
        (folder / "tb.sv").write_text("\n".join([*sources, *lines]))
        before = sum(os.times()[2:4])
        command = ["iverilog", "-g2012", "-s", "tb", "-o", "tb.vvp", "tb.sv"]
        if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0:
            subprocess.run(["vvp", "tb.vvp"], cwd=folder, check=True)
            return sum(os.times()[2:4]) - before
    raise Refused("Icarus compiles neither the sources nor their netlists")


def designs_of(problem: Problem, examples: list[dict]) -> list[Design]:
    """The example answer comes first."""
    texts = [row["completion"] for row in examples if row["task_id"] == problem.id]
    checked = verilog.check_replies(texts, problem.interface(problem.task()))
    return list(dict.fromkeys([*checked, *(judge.own_design(problem, n) for n in problem.designs)]))


def timed(work, *arguments):
    before = cpu_s()
    result = work(*arguments)
    return result, cpu_s() - before


def note(outcomes: Counter, problem: Problem, verdict: Verdict) -> None:
    outcomes[str(verdict.evidence or verdict.status)] += 1
    if not verdict.passed or verdict.search_note:
        print(problem.id, verdict.message, verdict.search_note, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help="default: all")
    parser.add_argument("--seeds", type=int, default=1, help="stimulus seeds; the first is timed")
    parser.add_argument("--compare", type=int, default=9, help="on every Nth problem")
    arguments = parser.parse_args()
    problems = list(map(builtin.find, arguments.problems)) or builtin.problems()
    examples = list(map(json.loads, EXAMPLES.read_text().splitlines()))
    setups, costs, ratios = [], [], []
    outcomes = [Counter() for _ in range(arguments.seeds)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HWGEN_CACHE"] = folder
        grade(WARM_UP, [WARM_UP.designs["baseline"]])  # loads numba and starts the tools' servers
        for number, problem in enumerate(problems):
            designs = designs_of(problem, examples)
            benched = judge.verdicts(problem, designs, judge.BENCH_ONLY)
            assert all(verdict.passed for verdict in benched), problem
            # The own designs' netlists count twice: for each design, and for the problem.
            lowering = [timed(deep.netlist_of, design)[1] for design in designs]
            setup = timed(deep.guide_for, problem)[1]
            setups.append(setup + sum(lowering[-len(problem.designs) :]))
            for design, verdict, cost in zip(designs, benched, lowering, strict=True):
                examined, searching = timed(deep.examine, problem, design, verdict, 0)
                costs.append(cost + searching)
                note(outcomes[0], problem, examined.verdict)
                cycles = examined.verdict.cycles_checked - verdict.cycles_checked
                if design is designs[0] and number % arguments.compare == 0 and cycles:
                    usual = usual_cpu_s(Path(folder), design, judge.own_design(problem, "baseline"))
                    ratios.append(cycles / costs[-1] / (USUAL_CYCLES / usual))
            for seed in range(1, arguments.seeds):
                for verdict in judge.verdicts(problem, designs, Checking(seed=seed)):
                    note(outcomes[seed], problem, verdict)
    for seed, counts in enumerate(outcomes):
        print(
            f"Seed {seed}, {len(costs)} right designs of {len(problems)} problems: {dict(counts)}"
        )
    for name, values in (("design", costs), ("problem", setups)):
        tail = f", 90% under {quantiles(values, n=10)[-1]:.2f}, at most {max(values):.2f}"
        print(f"CPU-seconds for each {name}: median {median(values):.2f}{tail}")
    if ratios:
        print(
            f"Checked cycles for each CPU-second, against the usual reward, on {len(ratios)} "
            f"problems: median {median(ratios):.0f} times ({min(ratios):.0f} to {max(ratios):.0f})"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
