"""The search on imported problems, and what errata keep it from checking."""

import json
from random import Random

import numpy as np
import pytest
from imported_suites import counter, rtllm, verilogeval, write

from pytest_hwgen import grade, load
from pytest_hwgen.suites.errata import Erratum, register
from pytest_hwgen.suites.errata import rtllm as rtllm_errata

pytestmark = pytest.mark.slow

PORTS = "input [3:0] A, B, input Cin, output [3:0] Sum, output Cout"
BCD = "module adder_bcd({}); wire [4:0] s = A + B + Cin; assign Cout = {}, Sum = {}; endmodule"
CARRY, DIGIT = "s > 9", "s > 9 ? s + 6 : s"


def graded(spec, *answers, **options):
    [problem] = load(spec).values()
    return grade(problem, list(answers), **options)


def verilogeval_as(name, folder, reference=None):
    spec = verilogeval(folder, reference)
    for path in list(folder.iterdir()):
        path.rename(folder / path.name.replace("Prob001_count", name))
    return spec


def bcd_suite(folder):
    testbench = """module tb; wire [3:0] sum; wire cout;
      adder_bcd dut(.A(4'd2), .B(4'd3), .Cin(1'b0), .Sum(sum), .Cout(cout));
      initial #1 if (sum === 5) $display("=== Your Design Passed ==="); endmodule"""
    files = {
        "adder_bcd/design_description.txt": "Add two decimal digits.",
        "adder_bcd/verified_adder_bcd.v": BCD.format(PORTS, CARRY, DIGIT),
        "adder_bcd/testbench.v": testbench,
    }
    return f"rtllm:{write(folder, files)}"


def test_a_carry_that_the_testbench_never_sets_is_caught(tmp_path):
    spec, answer = bcd_suite(tmp_path), BCD.format(PORTS, "0", DIGIT)
    [deep], [shallow] = graded(spec, answer), graded(spec, answer, depth="bench")
    assert (deep.status, deep.passed_bench, deep.evidence) == ("mismatch", True, None)
    assert "Cout=1, got" in deep.message
    assert (shallow.status, shallow.evidence) == ("pass", "bench")


def test_a_difference_outside_the_allowed_range_refutes_nothing(tmp_path):
    spec, answer = bcd_suite(tmp_path), BCD.format(PORTS, CARRY, "s % 10")
    assert graded(spec, answer)[0].evidence == "proved"
    (tmp_path / "adder_bcd").rename(tmp_path / "unlisted")
    write(tmp_path, {"unlisted/design_description.txt": "Module name: adder_bcd"})
    assert graded(spec, answer)[0].status == "mismatch"


def test_ports_of_other_widths_are_connected_as_a_testbench_would(tmp_path):
    ports = PORTS.replace("[3:0] A, B", "[7:0] A, B").replace("[3:0] Sum", "[4:0] Sum")
    narrow = PORTS.replace("[3:0] A, B", "[2:0] A, B")
    wide, cut = graded(bcd_suite(tmp_path), *(BCD.format(p, CARRY, DIGIT) for p in (ports, narrow)))
    assert (wide.evidence, cut.status, cut.passed_bench) == ("proved", "mismatch", True)


def test_a_fault_after_the_testbench_has_ended_is_caught(tmp_path):
    right = counter("counter").replace("q + 1", "~(~q - 1)")
    late = counter("counter", step="(q != 14)")
    unreset = counter("counter").replace("reset ? 0 : q + 1", "q + !reset").replace("q)", "q = 0)")
    results = graded(rtllm(tmp_path), right, late, unreset)
    assert [(r.status, r.passed_bench) for r in results] == [
        ("pass", True),
        *[("mismatch", True)] * 2,
    ]
    assert results[0].evidence == "proved"


def test_an_output_that_is_x_for_one_input_is_not_proved(tmp_path):
    answer = BCD.format(PORTS, "s == 9 ? 1'bx : s > 9", DIGIT)
    [result] = graded(bcd_suite(tmp_path), answer)
    assert result.status == "mismatch"
    assert "Cout=x" in result.message


@pytest.mark.parametrize(("kind", "passes"), [("either", True), ("asynchronous", False)])
def test_the_kind_of_reset_counts_only_where_the_prompt_states_it(
    tmp_path, monkeypatch, kind, passes
):
    monkeypatch.setitem(rtllm_errata.ERRATA, "count", Erratum(reset=kind))
    spec = rtllm(tmp_path)
    reference = counter("count").replace("clk) q <= reset ? 0 : q + 1;", "clk, posedge reset)")
    reference = reference.replace("endmodule", "if (reset) q <= 0; else q <= q + 1; endmodule")
    next(tmp_path.rglob("verified_*")).write_text(f"// {kind}\n{reference}")
    assert graded(spec, counter("counter"))[0].passed is passes


def test_helpers_and_a_view_take_open_timing_out_of_the_comparison(tmp_path, monkeypatch):
    erratum = Erratum(
        "a result may take one cycle or two",
        helpers=register("[1:0] phase", "phase + 1"),
        assume="phase == 0 || a == 0",
        view=register("[3:0] kept", "phase == 0 ? 0 : kept | dut_y") + "assign y = kept;",
        free={"y": "phase != 3"},
    )
    monkeypatch.setitem(rtllm_errata.ERRATA, "late", erratum)
    design = "module late(input clk, rst_n, input [3:0] a, output reg [3:0] y); {} endmodule"
    two_cycles = register("[3:0] b", "a") + "always @(posedge clk) y <= rst_n ? {} : 0;"
    testbench = """module tb; reg clk = 0; wire [3:0] y; late dut(clk, 1'b1, 4'd1, y);
      initial begin repeat (8) #1 clk = !clk;
      if (y === 3) $display("=== Your Design Passed ==="); end endmodule"""
    reference = design.format("always @(posedge clk) y <= rst_n ? 3 * a : 0;")
    files = {"design_description.txt": "", "verified_late.v": reference, "testbench.v": testbench}
    answers = (design.format(two_cycles.format(value)) for value in ("3 * b", "b | b << 1"))
    right, wrong = graded(f"rtllm:{write(tmp_path / 'late', files)}", *answers)
    assert right.passed
    assert wrong.status == "mismatch"
    assert wrong.message.endswith("(a result may take one cycle or two)")


def test_a_reference_without_a_netlist_refutes_nothing(tmp_path):
    spec = rtllm(tmp_path)
    reference = counter("verified_count").replace("posedge clk", "posedge clk or reset")
    reference = reference.replace("q + 1", "q + clk")
    next(tmp_path.rglob("verified_*")).write_text(reference)
    [result] = graded(spec, counter("counter", step="(q != 14)"))
    assert (result.status, result.evidence) == ("pass", "bench")
    assert result.search_note.startswith("Not searched: the reference can't be a golden model")


def test_an_unstated_power_up_value_fails_only_the_suites_own_verdict(tmp_path, pytester):
    reference = counter("RefModule").replace("always", "initial q = 0; always")
    spec = verilogeval_as("Prob034_dff8", tmp_path / "suite", reference)
    answers = [counter("TopModule"), counter("TopModule", step=2)]
    rows = [json.dumps({"task_id": "Prob034_dff8", "completion": text}) for text in answers]
    write(tmp_path, {"answers.jsonl": "\n".join(rows)})
    model = f"--hwgen-model=file:{tmp_path / 'answers.jsonl'}"
    run = pytester.runpytest_subprocess(f"--hwgen-suite={spec}", model, "--hwgen-out=run")
    scores = json.loads((pytester.path / "run/report.json").read_text())["scores"]["generate"]
    assert (scores["pass@1"]["value"], scores["bench-pass@1"]["value"]) == (0.5, 0)
    assert "Passed only by an erratum: 1 answer." in " ".join(run.stdout.str().split())


def test_a_prompt_that_contradicts_its_testbench_is_broken(tmp_path):
    spec = verilogeval_as("Prob062_bugs_mux2", tmp_path)
    assert "its testbench wants `b`" in load(spec)["Prob062_bugs_mux2"].fault()


def test_the_model_of_float_multi_agrees_with_numpy():
    erratum, rng, checked = rtllm_errata.ERRATA["float_multi"], Random(1), 0
    model = erratum.model()
    for _ in range(300):
        for inputs in erratum.stimulus(rng):
            if (z := model.step(**inputs)) is not None:
                a, b = np.array([inputs["a"], inputs["b"]], np.uint32).view(np.float32)
                assert z == (a * b).view(np.uint32)
                checked += 1
    assert checked > 100
