"""CPU time for each sample of a whole run, against bare iverilog and vvp on the same stimulus."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from measuring import FIRST_PROBLEMS, answer, cold_run

from pytest_hwgen import Problem, judge, netlist, verilog
from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.suites import builtin


def write_testbench(folder: Path, design: Design, trace: Trace) -> None:
    """An HDL testbench that applies the recorded inputs, and checks the recorded outputs."""
    inputs, outputs = Bus.of(design.ports, "input").without("clk"), Bus.of(design.ports, "output")
    lines = []
    for cycle in range(len(next(iter(trace.inputs.values())))):
        read = {name: v[cycle] for name, v in trace.outputs.items() if v[cycle] is not None}
        word = inputs.pack({name: values[cycle] for name, values in trace.inputs.items()})
        word = (word << outputs.width | outputs.pack(read)) << outputs.width | outputs.mask(*read)
        lines.append(f"{word:x}")
    (folder / "vectors.hex").write_text("\n".join(lines))
    signals = "".join(
        f"{'reg' if port.direction == 'input' else 'wire'} [{port.width - 1}:0] {port.name};\n"
        for port in (*inputs.ports, *outputs.ports)
    )
    driven, seen = (", ".join(reversed(bus.names)) for bus in (inputs, outputs))
    (folder / "tb.sv").write_text(f"""\
module tb;
  {signals}
  reg clk = 0;
  reg [{inputs.width + 2 * outputs.width - 1}:0] tb_vectors[0:{len(lines) - 1}];
  reg [{outputs.width - 1}:0] tb_expected, tb_mask;
  integer tb_errors = 0;
  {design.top} dut (.*);
  initial begin
    $readmemh("vectors.hex", tb_vectors);
    for (int tb_i = 0; tb_i < {len(lines)}; tb_i++) begin
      #1 {{{driven}, tb_expected, tb_mask}} = tb_vectors[tb_i];
      #4 clk = 0;
      #4 if (({{{seen}}} & tb_mask) !== tb_expected) tb_errors++;
      #1 clk = 1;
    end
    $display("%0d errors", tb_errors);
  end
endmodule
""")


def bare_cpu_s(folder: Path, problem: Problem, samples: int) -> float:
    designs = [verilog.read_design(answer(problem, number)) for number in range(samples)]
    kinds = designs[: len(problem.designs)]
    traces = [outcome.trace for outcome in judge.simulate(problem, kinds, record=True)]
    total = 0.0
    for number, design in enumerate(designs):
        write_testbench(folder, design, traces[number % len(kinds)])
        runnable = (design.needs_netlist and netlist.elaborated(design)) or design
        (folder / "dut.sv").write_text(runnable.source)
        before = sum(os.times()[2:4])
        compile_command = ["iverilog", "-g2012", "-s", "tb", "-o", "tb.vvp", "tb.sv", "dut.sv"]
        subprocess.run(compile_command, cwd=folder, check=True, capture_output=True)
        printed = subprocess.check_output(["vvp", "tb.vvp"], cwd=folder, text=True)
        total += sum(os.times()[2:4]) - before
        assert printed == "0 errors\n", (problem, printed)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=FIRST_PROBLEMS)
    parser.add_argument("--samples", type=int, default=20)
    arguments = parser.parse_args()
    problems = [builtin.find(name) for name in arguments.problems]
    answers = [(p.id, answer(p, number)) for p in problems for number in range(arguments.samples)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bare = sum(bare_cpu_s(folder, problem, arguments.samples) for problem in problems)
        ours = cold_run(folder, answers).cpu_s
        scores = json.loads((folder / "run" / "report.json").read_text())["scores"]
    assert scores["generate"]["pass@1"]["value"] == 1
    print(f"bare iverilog and vvp: {1000 * bare / len(answers):.0f} CPU-ms a sample")
    print(f"pytest-hwgen: {1000 * ours / len(answers):.0f} CPU-ms a sample, {ours / bare:.2f}x")


if __name__ == "__main__":
    main()
