"""hwgen new --from, and the how-to that uses it."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from small_problems import edit

from pytest_hwgen import InputError, grade
from pytest_hwgen.cli import main
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.problem.structure import wiring_of
from pytest_hwgen.verilog import read_design

pytestmark = pytest.mark.slow

HWGEN = Path(sys.executable).with_name("hwgen")
PAGE = (Path(__file__).parents[2] / "docs/how-to/optimise-module.md").read_text(encoding="utf-8")
COUNTER = """\
module counter #(parameter WIDTH = 4) (input clk_i, rst_ni, up_i, output logic [WIDTH-1:0] n_o);
  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) n_o <= '0;
    else if (up_i && !(&n_o)) n_o <= n_o + 1'b1;
endmodule
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def made(tmp_path, *options, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.sv").write_bytes(text if isinstance(text, bytes) else text.encode())
    paths = [str(tmp_path / f"{name}.sv") for name in files]
    return main(["new", str(tmp_path / "mine"), "--from", *paths, *options])


def specified(tmp_path):
    test = tmp_path / "mine/test_mine.py"
    test.write_text(re.sub("TODO.*", "A specification.", test.read_text()))
    return test.parent


def test_a_module_is_a_certified_problem_after_one_command_and_a_specification(tmp_path, capsys):
    assert made(tmp_path, counter=COUNTER) == 0
    with pytest.raises(InputError, match=r"yet to be written.*TODO: say what counter does"):
        grade(tmp_path / "mine", [COUNTER])
    folder = specified(tmp_path)
    assert main(["check", str(folder), "--mutants=8"]) == 0
    right, wrong, only_default, synchronous = grade(
        folder,
        [
            edit(COUNTER, "!(&n_o)", "n_o != 2 ** WIDTH - 1"),
            edit(COUNTER, " && !(&n_o)", ""),
            edit(COUNTER, "!(&n_o)", "n_o != 15"),
            edit(COUNTER, " or negedge rst_ni", ""),
        ],
    )
    assert right.evidence == "proved"
    assert right.gain.keys() == {"area", "delay", "power"}
    assert wrong.message.startswith("with WIDTH=4: cycle")
    assert only_default.message.startswith("with WIDTH=8: cycle")
    assert "must act without a clock edge" in synchronous.message


def test_the_how_to_works_as_written(pytester):
    for name, text in zip(
        ["rtl/queue.sv", "include/flops.svh"], blocks("systemverilog"), strict=True
    ):
        (pytester.path / name).parent.mkdir()
        (pytester.path / name).write_text(text)
    new, check, score = map(shlex.split, "".join(blocks("console")).splitlines())
    assert pytester.run(HWGEN, *new[1:]).outlines[:1] == blocks("text")[0].splitlines()
    (pytester.path / "my_problems/queue/test_queue.py").write_text(*blocks("python"))
    assert pytester.run(HWGEN, *check[1:], "--mutants=4").ret == 0
    result = pytester.runpytest_subprocess(*score[1:])
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*gain@1*"])


def test_source_is_taken_as_engineers_keep_it(tmp_path, capsys):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/ops.vh").write_text(
        "`ifndef OPS\n`define OPS\n`define OP(a, b) (a `SIGN b)\n`endif"
    )
    package = "\ufeff// © Ünal\npackage sizes; localparam int BYTE = 8; endpackage\n"
    top = """/* Licence: caf\xe9 */
`timescale 1ns / 1ps
`default_nettype none
`include "ops.vh"
module mix(a, b, y);
  parameter BYTES = 1;
  localparam W = BYTES * sizes::BYTE;
  input wire [W-1:0] a, b;
  output wire [W-1:0] y;
  inner #(W) u(a, b, y);  // does the work
  // synthesis translate_off
  integer log = $fopen("log");
  // synthesis translate_on
`ifndef SYNTHESIS
  wire [31:0] noise = $random;
`endif
  initial if (BYTES > 4) $finish;
endmodule
module inner #(parameter N = 1) (input wire [N-1:0] a, b, output wire [N-1:0] y);
  assign #1 y = `OP(a, b);
endmodule
module unused; endmodule
`resetall
"""
    options = ["--top", "mix", "-I", str(tmp_path / "inc"), "-DSIGN=-", "-G", "BYTES=4"]
    assert (
        made(tmp_path, *options, sizes=package, mix=top.replace("\n", "\r\n").encode("latin-1"))
        == 0
    )
    assert "mix: combinational; tested with BYTES=4, and with BYTES=2." in capsys.readouterr().out
    baseline = (tmp_path / "mine/baseline.sv").read_text(encoding="utf-8")
    assert all(part in baseline for part in ("© Ünal", "Licence", "does the work", "(a - b)"))
    assert "unused" not in baseline
    answers = [f"assign y = a {sign} b; endmodule" for sign in "-+"]
    assert [
        r.passed for r in grade(specified(tmp_path), answers, depth="bench", efficiency=False)
    ] == [True, False]


@pytest.mark.parametrize(
    ("body", "reset"),
    [
        ("always @(posedge c) q <= !a ? 0 : q + d;", ("a", True, "synchronous")),
        ("always @(posedge c) q <= a ? 0 : reset ? 5 : q + d;", ("reset", False, "synchronous")),
        (
            "always @(posedge c, posedge b) if (b) q <= 0; else q <= a ? 0 : d;",
            ("b", False, "asynchronous"),
        ),
        (
            "always @(posedge c, negedge b) if (!b) q[0] <= 0; else q[0] <= a;"
            "always @(posedge c) q[3:1] <= b ? d : 0;",
            ("b", True, "either"),
        ),
        ("always @(posedge c) q <= a ? d : 0;", None),  # an enable
        ("always @(posedge c) q <= a ? {d[3:1], 1'b0} : q + 1;", None),  # a load
    ],
)
def test_the_reset_is_found_from_the_structure(body, reset):
    design = read_design(
        f"module m(input a, b, c, reset, input [3:0] d, output reg [3:0] q); {body} endmodule"
    )
    wiring = wiring_of(lower(design, undriven_is_free=True))
    assert wiring.clock == "c"
    assert (wiring.reset and tuple(vars(wiring.reset).values())) == reset


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            "always @(posedge a) p <= !p; always @(posedge b) q <= p;",
            "several clocks (a, b). Use a Cocotb bench.",
        ),
        ('`include "gone.svh"\n', 'in the line: `include "gone.svh"'),
        ("absent u(a, q);\n", "unknown module 'absent', in the line: absent u(a, q);"),
        ("endmodule module n;", "The top module could be any of m, n."),
    ],
)
def test_what_it_cannot_take_is_said_in_one_line(tmp_path, capsys, body, complaint):
    assert made(tmp_path, m=f"module m(input a, b, output reg p, q);\n{body} endmodule") == 2
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not (tmp_path / "mine").exists()


def test_a_file_list_gives_the_files_and_their_options(tmp_path, capsys):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/step.vh").write_text("`define STEP `ONE\n")
    (tmp_path / "counter.sv").write_text('`include "step.vh"\n' + edit(COUNTER, "1'b1", "`STEP"))
    listed = tmp_path / "all.f"
    listed.write_text("+incdir+inc +define+ONE=1'b1 -GWIDTH=3\ncounter.sv\n")
    assert main(["new", str(tmp_path / "mine"), "--from", str(listed)]) == 0
    assert "tested with WIDTH=3" in capsys.readouterr().out
    assert "n_o + 1'b1" in (tmp_path / "mine/baseline.sv").read_text()
    listed.write_text("-y inc counter.sv")
    assert main(["new", str(tmp_path / "other"), "-f", str(listed)]) != 0
    assert "List its files" in capsys.readouterr().err


def test_a_parameter_without_a_type_keeps_its_width(tmp_path, capsys):
    source = (
        "module m #(parameter TAG = 4'ha) (input a, output [7:0] q); assign q = {a, TAG}; endmodule"
    )
    assert made(tmp_path, m=source) == 0
    assert "with TAG=4'd10, and with TAG=4'd9." in capsys.readouterr().out


def test_an_output_that_stays_unknown_is_named(tmp_path, capsys):
    source = "module m(input c, output reg q = 0); always @(posedge c) q <= !q; endmodule"
    assert made(tmp_path, m=source) == 1
    assert "`q` is X or free in every cycle" in capsys.readouterr().err
