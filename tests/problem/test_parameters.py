"""Problems whose top module has parameters."""

import pickle

import pytest
from searched import edited
from small_problems import grades

from pytest_hwgen import (
    Clocked,
    Combinational,
    HarnessError,
    InputError,
    Problem,
    grade,
    judge,
    verilog,
)
from pytest_hwgen.certify.certificate import certify

pytestmark = pytest.mark.slow

ROTATE = """module rotate #(parameter int W = 8, BY = 1, localparam int TOP = W - 1) (
  input [TOP:0] a, b, output logic [TOP:0] y);
  wire [TOP:0] sum = a + b;
  assign y = sum << BY | sum >> W - BY;
endmodule"""
SETS = [{"W": 4}, {"W": 12, "BY": 2}]


def rotation(W, BY):
    return Combinational(lambda a, b: (s := (a + b) % 2**W) << BY | s >> W - BY, vectors=50)


def problem(baseline=ROTATE, bench=rotation, parameters=SETS):
    return Problem("Rotates.", bench, parameters=parameters, id="p", designs={"baseline": baseline})


def test_an_answer_must_be_right_at_each_set_and_a_failure_names_it():
    subject = problem()
    judged = grades(
        subject,
        right=ROTATE,
        body="wire [W-1:0] s = a + b; assign y = {s, s} >> W - BY; endmodule",
        wrong=edited(subject, "a + b", "a - b"),
        only_first=edited(subject, "<< BY", "<< 1"),
        rare=edited(subject, "a + b", "a == 1234 ? 0 : a + b"),
        narrow=edited(subject, "logic [TOP:0]", "logic [3:0]"),
        local=edited(subject, ", BY = 1", ", localparam BY = 1"),
        missing=edited(subject, "BY", "SHIFT"),
    )
    assert judged["right"].evidence == judged["body"].evidence == "proved"
    assert judged["wrong"].message.startswith("with W=4: vector")
    assert judged["only_first"].message.startswith("with W=12, BY=2: vector")
    assert judged["wrong"].checks_passed < 0.5 <= judged["only_first"].checks_passed
    assert not judged["only_first"].passed_bench
    assert judged["rare"].message.startswith("with W=12, BY=2: passes the bench, but fails")
    assert "with W=12, BY=2: line 1: port `y` is an output of 4 bits" in judged["narrow"].message
    assert "parameter `BY` is local" in judged["local"].message
    assert "parameter `BY` is missing" in judged["missing"].message
    assert {judged[name].status for name in ("narrow", "local", "missing")} == {"wrong_interface"}


def test_efficiency_is_measured_at_the_first_set_and_the_problem_is_certified():
    subject = pickle.loads(pickle.dumps(problem()))
    fixed = "module rotate(input [3:0] a, b, output [3:0] y); wire [3:0] sum = a + b;"
    fixed += " assign y = sum << 1 | sum >> 3; endmodule"
    [plain] = grade(problem(fixed, rotation(4, 1), None), [fixed])
    certificate = certify(subject, mutants=8)
    assert not certificate.faults
    assert certificate.figures["baseline"].area == plain.area


def test_a_replay_writes_the_waveform_of_the_set_that_failed(tmp_path):
    subject = problem(parameters=[*SETS, {}])
    design = verilog.check_reply(
        edited(subject, "<< BY", "<< 1"), subject.interface(subject.task())
    )
    verdict = judge.replay(subject, design, judge.BENCH_ONLY, tmp_path / "waves.vcd")
    assert verdict.message.startswith("with W=12, BY=2")
    assert "lane0_y [11:0]" in (tmp_path / "waves.vcd").read_text()


def test_the_prompt_keeps_the_parameters_of_a_module_in_the_old_style():
    baseline = """package sizes; localparam BYTE = 8; endpackage
    package secret; localparam K = 3; endpackage
    module late(clk, rst, a, y);
      parameter N = 2, STAGES = 1;  // in bytes
      localparam W = N * sizes::BYTE, HIDDEN = secret::K;
      input clk, rst; input signed [W-1:0] a; output [W-1:0] y; reg [W-1:0] y;
      always @(posedge clk) y <= a;
    endmodule"""
    subject = problem(
        baseline, lambda **p: Clocked(lambda a: a, latency=p["STAGES"]), [{}, {"STAGES": 2}]
    )
    text = subject.prompt(subject.task("design-delay")).text
    assert (
        """module late #(
  parameter N = 2,
  parameter STAGES = 1,
  localparam W = N * sizes::BYTE
) (
  input  logic clk,
  input  logic rst,
  input  logic signed [W - 1:0] a,
  output logic [W - 1:0] y
);"""
        in text
    )
    assert "package sizes;" in text
    assert "secret" not in text
    assert "With STAGES=2: The outputs for the inputs of cycle t appear in cycle t + 2." in text
    assert "It is measured with the default parameters." in text
    body = "logic [W-1:0] q; always_ff @(posedge clk) {y, q} <= {STAGES == 1 ? a : q, a}; endmodule"
    with pytest.raises(HarnessError, match="fails its own bench: with STAGES=2"):
        grade(subject, [body])
    design = verilog.check_reply(body, subject.interface(subject.task()))
    assert judge.verdicts(subject, [design], judge.BENCH_ONLY)[0].passed


def test_a_header_that_needs_the_body_is_refused():
    baseline = "module m(a, y); parameter W = 2; typedef logic [W:0] t; input t a; output t y;"
    with pytest.raises(InputError, match="header needs `t`"):
        problem(f"{baseline} assign y = a; endmodule", parameters={"W": 3}).interface("generate")


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ([{}, {"TOP": 3}], "sets TOP, but .* are: W, BY"),
        ([], "Give a list"),
        ({"W": 1.5}, "Give a"),
    ],
)
def test_wrong_parameters_are_explained(parameters, complaint):
    with pytest.raises(InputError, match=complaint):
        problem(parameters=parameters).interface("generate")
