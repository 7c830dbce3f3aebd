"""A checkout of matthewdelorenzo/CreativEval."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.suites import hdl_text
from pytest_hwgen.suites.checkout import checkout
from pytest_hwgen.suites.errata.creativeval import ERRATA
from pytest_hwgen.suites.imported import (
    PREFIX,
    BenchResult,
    Calibration,
    ImportedProblem,
    incomplete,
)

_TOP = "top_module"
_ROOT = "prompts_testbenches_solutions"
_REWRITE_PROMPTS = "hdlbits_flexibility_format_prompts"
# The suite's own spelling.
_FOLDERS = {
    Task.GENERATE: ("hdlbits_prompts_testbenches", "hdlbits_golden_solutions"),
    Task.ELABORATE: ("hdbits_elaboration_prompts_testbenches", "hdbits_elaboration_solutions"),
}

# The elaboration prompts promise modules that the suite does not hold. These are ours, with the
# ports that the prompts declare, and `mod_a` is the simplest logic that fits the test vectors.
_ADD16_PORTS = "input [15:0] a, input [15:0] b, input cin, output [15:0] sum, output cout"
_ADD16 = f"module add16({_ADD16_PORTS}); assign {{cout, sum}} = a + b + cin; endmodule"
_ADD16_OF_ADD1 = f"""module add16({_ADD16_PORTS});
  wire [16:0] carry;
  assign carry[0] = cin;
  assign cout = carry[16];
  for (genvar i = 0; i < 16; i++) begin : bits
    add1 adder(.a(a[i]), .b(b[i]), .cin(carry[i]), .sum(sum[i]), .cout(carry[i + 1]));
  end
endmodule"""
_SIX_PORTS = """module mod_a(output out1, output out2, input in1, input in2, input in3, input in4);
  assign out1 = in1 ~^ in2;
  assign out2 = in3 ~^ in4;
endmodule"""
_GIVEN = {
    "Module_1": """module mod_a(input in1, input in2, output out);
  assign out = in1 ~^ in2;
endmodule""",
    "Module_add": _ADD16,
    "Module_addsub": _ADD16,
    "Module_cseladd": _ADD16,
    "Module_fadd": _ADD16_OF_ADD1,
    "Module_name": _SIX_PORTS,
    "Module_pos": _SIX_PORTS,
    "Module_shift": """module my_dff(input clk, input d, output reg q);
  always @(posedge clk) q <= d;
endmodule""",
    "Module_shift8": """module my_dff8(input clk, input [7:0] d, output reg [7:0] q);
  always @(posedge clk) q <= d;
endmodule""",
}


@checkout("creativeval", "a checkout of matthewdelorenzo/CreativEval")
def problems(folder: Path) -> list["CreativEvalProblem"]:
    root = folder / _ROOT if (folder / _ROOT).is_dir() else folder
    return [
        CreativEvalProblem(root, path.parent.name, task)
        for task, (prompts, _) in _FOLDERS.items()
        for path in sorted(root.glob(f"{prompts}/*/[!.]*_0_tb.v"))
    ]


class CreativEvalProblem(ImportedProblem):
    _efficiency = False
    _errata = ERRATA

    def __init__(self, root: Path, name: str, task: Task) -> None:
        prompts, solutions = _FOLDERS[task]
        self._prompts = {task: root / prompts / name / f"{name}.v"}
        if (rewrite := root / _REWRITE_PROMPTS / f"{name}.v").exists():
            self._prompts[Task.REWRITE] = rewrite
        self._test_file = root / prompts / name / f"{name}_0_tb.v"
        self._solutions = list((root / solutions).glob(f"{name}.v"))
        super().__init__(name, [*self._prompts.values(), self._test_file, *self._solutions])

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self._prompts)

    @cached_property
    def designs(self) -> Mapping[str, str]:
        return {"baseline": "".join(hdl_text.read(path) for path in self._solutions)}

    def _prompt(self, task: Task) -> Prompt:
        code = hdl_text.read(self._prompts[task]).strip()
        return hdl_text.prompt(f"Complete this Verilog module.\n\n```verilog\n{code}\n```", code)

    @property
    def _top(self) -> str:
        return _TOP

    @cached_property
    def _header(self) -> str:
        """With whatever follows it in the prompt, such as the start of an always block."""
        code = hdl_text.read(self._prompts[self.tasks[0]])
        header = hdl_text.header(code, _TOP)
        return code[code.rindex(header) :].strip()

    @property
    def _given(self) -> str:
        return _GIVEN.get(self.id, "")

    def _testbench(self, reference: Calibration | None) -> str:
        return hdl_text.renamed(hdl_text.read(self._test_file), _TOP, PREFIX + _TOP)

    def _report(self, output: str, reference: Calibration | None) -> BenchResult:
        held = len(re.findall(r"^Test \d+ passed!$", output, re.M))
        wrong = re.findall(r"^Mismatch at index .*", output, re.M)
        checks = held + len(wrong)
        if wrong:
            message = f"{len(wrong)} of {checks} checks fail. {wrong[0][:500]}"
            return BenchResult(Verdict(Status.MISMATCH, message, held / checks), checks)
        done = checks if "All tests passed!" in output.splitlines() else 0
        verdict = incomplete(done, reference, "checks") or Verdict(Status.PASS, checks_passed=1)
        return BenchResult(verdict, checks)
