"""Flops and latches that a library lacks are built from those that it has."""

import functools
import subprocess

import opensta
import pytest
from small_designs import GATE
from toy_library import LOGIC, toy_library

from pytest_hwgen.synthesis import load_library

PORTS = "input clk, rst, load, en, input [1:0] d"
FLOPS = """always @(posedge clk) y[0] <= d[0] ^ y[1];
    always @(negedge clk) y[1] <= d[1];"""
RESET = """always @(posedge clk or posedge rst)
    if (rst) y[3:2] <= 2'b01; else y[3:2] <= y[3:2] + d;"""
LOAD = "always @(posedge clk or posedge load) if (load) y[4] <= d[0]; else y[4] <= d[1];"
LATCHES = f"""always @* if (en) y[5] = d[0];
    {GATE.replace("always_latch", "always @*")} always @(posedge gclk) y[6] <= d[1];"""

# The delays outlast the logic's, so that no glitch or race reaches the stored bit.
CELLS = """
module INV(input A, output Y); assign #1 Y = !A; endmodule
module BUF(input A, output Y); assign #1 Y = A; endmodule
module NAND2(input A, B, output Y); assign #1 Y = !(A & B); endmodule
module flop(input CK, D, R, S, output Q); reg q = 0; wire #20 d = D, r = R, s = S; assign #20 Q = q;
    always @(posedge CK or posedge r or posedge s) q <= r === 1 ? 0 : s === 1 ? 1 : d === 1;
endmodule
module DFF(input CK, D, output Q); flop f(CK, D, 1'b0, 1'b0, Q); endmodule
module DFFQN(input CK, D, output Q); flop f(CK, !D, 1'b0, 1'b0, Q); endmodule
module DFFR(input CK, D, RN, output Q); flop f(CK, D, !RN, 1'b0, Q); endmodule
module DFFS(input CK, D, S, output Q); wire q; flop f(CK, D, 1'b0, S, q); assign Q = !q; endmodule
module DFFRS(input CK, D, RN, S, output Q); flop f(CK, !D, !RN, S, Q); endmodule
module SDFF(input CK, D, SE, SI, output Q); flop f(CK, SE ? SI : D, 1'b0, 1'b0, Q); endmodule
module EDFF(input CK, D, E, output Q); flop f(CK, E ? D : Q, 1'b0, 1'b0, Q); endmodule
module LAT(input CK, D, output Q); reg q = 0; wire #20 d = D; assign #20 Q = q;
    always @* if (CK) q = d === 1;
endmodule
module LATQN(input CK, D, output Q); LAT l(CK, D, Q); endmodule
"""


def design(body):
    return f"module m({PORTS}, output logic [6:0] y); {body} endmodule"


@pytest.fixture(scope="module")
def library_with(tmp_path_factory):
    @functools.cache
    def load(storage):
        path = tmp_path_factory.mktemp("cells") / "toy.lib"
        path.write_text(toy_library((*LOGIC, *storage.split())))
        return load_library(path)

    return load


@pytest.mark.slow
@pytest.mark.parametrize(
    "storage", ["DFFR LAT", "DFFS LATQN", "DFFRS", "DFFQN LAT", "SDFF LAT", "EDFF LAT", "LATQN"]
)
def test_the_netlist_simulates_as_its_source(library_with, measured, tmp_path, storage):
    source, library = design(FLOPS + RESET + LOAD + LATCHES), library_with(storage)
    result = measured(source, library=library)
    assert None not in (result.area, result.delay, result.power), result.reason
    netlist = opensta.mapped(source, library).netlists(library)[0]
    bits = {"d": ["d[0]", "d[1]"]}
    ports = [
        f".n{net}({bit})"
        for name, nets in netlist.inputs.items()
        for net, bit in zip(nets, bits.get(name, [name]), strict=True)
        if name in ("clk", "rst", "load", "en", "d")
    ] + [f".out{n}(got[{n}])" for n in range(7)]
    # One input changes at a time, so resets also come and go between clock edges. The source
    # misses a change of d during a load, which hardware follows.
    bench = f"""module bench; reg clk = 0, rst = 0, load = 0, en = 0; reg [1:0] d = 0;
        wire [6:0] wanted, got; integer checked = 0, wrong = 0;
        m source(clk, rst, load, en, d, wanted); mapped cells({", ".join(ports)});
        initial begin
            for (integer step = 0; step < 3000; step++) begin
                case ($unsigned($random) % 8)
                    0: rst = !rst && step % 3 == 0;
                    1: load = !load && step % 3 == 0;
                    2: en = !en;
                    3, 4: if (!load) d = $random;
                    default: clk = !clk;
                endcase
                #500 if (^wanted !== 1'bx) begin checked++; wrong += got !== wanted; end
            end
            $display("%0d %0d", checked, wrong);
        end endmodule"""
    (tmp_path / "all.sv").write_text(
        CELLS + source + " " + opensta.verilog(netlist, "mapped") + bench
    )
    subprocess.run(["iverilog", "-g2012", "-s", "bench", "all.sv"], cwd=tmp_path, check=True)
    output = subprocess.check_output(["vvp", "a.out"], cwd=tmp_path, timeout=60)
    checked, wrong = map(int, output.split())
    assert checked > 2500
    assert wrong == 0


def test_a_flop_with_a_set_is_one_with_a_reset_between_inverters(library_with, measured):
    source = """module m(input clk, rst_n, d, output logic q);
        always @(posedge clk or negedge rst_n) if (!rst_n) q <= 1; else q <= d; endmodule"""
    assert measured(source, library=library_with("DFFR LAT")).area == 2 + 25 + 2


def test_a_cell_that_stores_the_opposite_needs_no_inverters(library_with, measured):
    source = "module m(input en, d, output logic q); always @* if (en) q = d; endmodule"
    assert measured(source, library=library_with("LATQN")).area == 15


def test_a_divided_clock_gets_no_delay_from_latches_either(library_with, measured):
    source = design("always @(posedge clk) y[0] <= en; always @(posedge y[0]) y[6:1] <= d;")
    result = measured(source, library=library_with("LATQN"))
    assert result.delay is None
    assert "clocked by a data signal" in result.reason


@pytest.mark.parametrize(
    ("storage", "body", "reason"),
    [
        ("", "always @(posedge clk) y <= d;", "toy has no flop, and no latch"),
        ("DFF", "always @(posedge clk, posedge rst) if (rst) y <= 0; else y <= d;", "with clear,"),
        ("DFF", "always @* if (en) y = d;", "toy has no latch, and no flop with clear and preset"),
    ],
)
def test_what_cannot_be_built_is_named(library_with, measured, storage, body, reason):
    assert reason in measured(design(body), library=library_with(storage)).reason
