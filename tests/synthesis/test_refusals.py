"""Designs that can't be measured get a reason, never a wrong number."""

import pytest

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.netlist import lowering
from pytest_hwgen.synthesis import abc
from pytest_hwgen.system import process

PORTS = "input [3:0] a, b, output [7:0] y"
INNER = f"module inner({PORTS}); assign y = a * b; endmodule"


def top(body):
    return f"module m({PORTS});\n{body}\nendmodule\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        top("// synthesis translate_off\nassign y = a * b;\n// synthesis translate_on"),
        top("`ifndef SYNTHESIS\nassign y = a * b;\n`endif"),
        top("`ifdef YOSYS\nassign y = 0;\n`else\nassign y = a * b;\n`endif"),
        *(
            f"(* {attribute} *) {INNER}\n" + top("inner u(a, b, y);")
            for attribute in ("blackbox", "whitebox", "keep_hierarchy")
        ),
        f"{INNER}\n" + top("inner u(.a, .b, .y()); assign y = u.y;"),
        top("wire [8:0] wide; assign wide[7:0] = a * b; assign y = 8'(wide & 9'h0ff);"),
    ],
)
def test_logic_cannot_be_hidden_from_synthesis(measured, source):
    plain = measured(top("assign y = a * b;"))
    assert plain.area > 16 * 3.75  # a NAND for each partial product, at the least
    assert measured(source) == plain


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("wire u; assign y = u === 1'bz ? a * b : 0;", "tests for X or Z"),
        (
            "wire u; reg [7:0] r; always @* if (u) r = 0; else r = a * b; assign y = r;",
            "nothing drives",
        ),
        ("assign y = a; assign y = b;", "y has more than one driver"),
        ("assign y = a[0] ? b : 8'bz;", "tri-state"),
        ("assign y = a[0] ? b : 8'bz; assign y = a[0] ? 8'bz : a;", "tri-state"),
        ("bufif1 (y[0], a[0], b[0]); assign y[7:1] = 0;", "tri-state"),
        ("assign y = a ** b;", "no gates for its $pow cell"),
        ("assign y = {y[6:0], ^y} + a;", "combinational loop"),
        ("real r; always @* r = a / 3.0; assign y = r;", "Yosys says"),
        (
            "reg [7:0] w [0:99999]; always @(posedge a[0]) w[b] <= b; assign y = w[a];",
            "32,768 bits",
        ),
    ],
)
def test_what_is_not_hardware_gets_a_reason(measured, body, reason):
    result = measured(top(body))
    assert reason in result.reason
    assert result == Measurement(reason=result.reason)


def test_a_huge_multiplier_is_refused_before_it_is_built(measured):
    result = measured(
        "module m(input [1023:0] a, b, output [1023:0] y); assign y = a * b; endmodule"
    )
    assert "100,000 gates" in result.reason


@pytest.mark.slow
def test_a_design_that_runs_away_gets_a_reason(measured, monkeypatch):
    monkeypatch.setattr(lowering, "_LIMITS", process.Limits(cpu_s=1))
    result = measured("module m(input [99:0] a, b, output [99:0] y); assign y = a / b; endmodule")
    assert "CPU time limit" in result.reason


def test_a_square_is_a_product(measured):
    source = "module m(input signed [3:0] a, output [7:0] y); assign y = a ** 2; endmodule"
    trace = Trace(
        None, {"a": [*range(16)]}, {"y": [min(a, 16 - a) ** 2 for a in range(16)]}, (0, 16)
    )
    assert measured(source, trace).area


def test_an_incomplete_always_comb_is_a_latch(measured):
    source = "module m(input en, d, output logic q); always_comb if (en) q = d; endmodule"
    trace = Trace(None, {"en": [1, 0, 1, 0], "d": [1, 0, 0, 1]}, {"q": [1, 1, 0, 0]}, (0, 4))
    assert measured(source, trace).area == pytest.approx(15.0144)  # dlxtp_1


def test_a_netlist_that_differs_from_the_simulation_gets_no_figures(measured):
    # A simulator doesn't wake this block when b changes.
    source = "module m(input a, b, output reg y); always @(a) y = a & b; endmodule"
    trace = Trace(None, {"a": [0, 1, 1], "b": [1, 1, 0]}, {"y": [0, 1, 1]}, (0, 3))
    result = measured(source, trace)
    assert result.area is None
    assert "y is 0 in cycle 2, not 1" in result.reason


@pytest.mark.parametrize("start", [0, 5, 7])
def test_an_initial_value_is_no_reset(measured, start):
    source = f"""module m(input clk, rst, output logic [2:0] q = {start});
        always @(posedge clk) q <= q + 3'd1; endmodule"""
    counts = [None] + [(start + 1 + cycle) % 8 for cycle in range(1, 40)]
    result = measured(source, Trace("clk", {"rst": [1] + [0] * 39}, {"q": counts}, (2, 40)))
    assert result.area is None
    assert "relies on initial values" in result.reason


@pytest.mark.slow
def test_an_initial_value_beside_a_reset_costs_nothing(measured):
    source = """module m(input clk, rst, output logic [2:0] q = 0);
        always @(posedge clk) q <= rst ? 3'd0 : q + 3'd1; endmodule"""
    counts = [None] + [cycle % 8 for cycle in range(39)]
    trace = Trace("clk", {"rst": [1] + [0] * 39}, {"q": counts}, (2, 40))
    assert measured(source, trace).power
    assert measured(source, trace) == measured(source.replace(" = 0)", ")"), trace)
    assert measured(source, trace) == measured(source.replace("= 0);", "); initial q <= 0;"), trace)


def test_a_table_filled_by_an_initial_block_is_logic(measured):
    source = """module m(input [2:0] a, output [5:0] y); reg [5:0] squares [0:7];
        initial for (int i = 0; i < 8; i++) squares[i] = i * i; assign y = squares[a]; endmodule"""
    trace = Trace(None, {"a": [*range(8)]}, {"y": [a * a for a in range(8)]}, (0, 8))
    assert 0 < measured(source, trace).area < 100


def test_a_wrong_netlist_from_abc_is_a_fault_of_ours(measured, monkeypatch):
    honest = abc.map_logic
    monkeypatch.setattr(
        abc, "map_logic", lambda *given: [t.replace("nand2", "nor2") for t in honest(*given)]
    )
    with pytest.raises(HarnessError, match="differs"):
        measured("module m(input a, b, output y); assign y = !(a & b); endmodule")
