"""Designs from two bytes to one, run directly in Icarus."""

import random

from pytest_hwgen.simulation import icarus
from pytest_hwgen.system import process
from pytest_hwgen.verilog import read_design

HEADER = "module top(input clk, input [7:0] a, input [7:0] b, output logic [7:0] y);"
_random = random.Random(0)
INPUTS = [(_random.randrange(256), _random.randrange(256)) for _ in range(40)]


def design(body, helpers=""):
    return read_design(f"{helpers} {HEADER} {body} endmodule", "top")


def printed(runnable):
    """`y` in binary, after the clock edge that follows each pair of inputs."""
    steps = "".join(
        f'{{a, b}} = {a << 8 | b}; #1 clk = 1; #1 $display("y %b", y); clk = 0; #1;'
        for a, b in INPUTS
    )
    bench = f"""module tb; reg clk = 0; reg [7:0] a, b; wire [7:0] y; p_top dut(.*);
        initial begin #1; {steps} end endmodule"""
    with process.scratch() as folder:
        icarus.compile(folder, {"tb.sv": bench, "design.sv": runnable.prefixed("p_")}, "tb")
        lines = icarus.simulate(folder, process.Limits(cpu_s=5)).output.splitlines()
    return [line[2:] for line in lines if line[:2] == "y "]


def outputs(runnable):
    """The same as numbers. None where a bit is unknown."""
    return [int(bits, 2) if bits.isdigit() else None for bits in printed(runnable)]
