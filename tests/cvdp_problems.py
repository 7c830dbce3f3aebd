"""A problem in CVDP's format: a registered adder, whose harness tries two widths."""

import json

ADDER = """module adder #(parameter N = 4) (input clk, input [N-1:0] a, b, output logic [N-1:0] y);
  always_ff @(posedge clk) y <= a + b;
endmodule
"""
COMPOSE = """services:
  direct:
    image: __OSS_SIM_IMAGE__
    env_file    : ./src/.env
    command     : pytest -s -o cache_dir=/rundir/harness/.cache /src/test_runner.py -v
"""
ENV = """SIM             = icarus
VERILOG_SOURCES = /code/rtl/adder.sv
TOPLEVEL        = adder
MODULE          = test_adder
PYTHONPATH      = /src
"""
RUNNER = """import os, pytest
from cocotb_tools.runner import get_runner

@pytest.mark.parametrize("width", WIDTHS)
def test_adder(width):
    runner = get_runner(os.getenv("SIM"))
    top = os.getenv("TOPLEVEL")
    runner.build(sources=os.getenv("VERILOG_SOURCES").split(), hdl_toplevel=top, always=True,
                 parameters={"N": width}, timescale=("1ns", "1ns"), log_file="build.log")
    os.environ["ROUNDS"] = "12"
    runner.test(hdl_toplevel=top, test_module=os.getenv("MODULE"), plusargs=[f"+bits={width}"])
"""
TEST = """import os, random, cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

@cocotb.test()
async def adds(dut):
    cocotb.start_soon(Clock(dut.clk, 10, unit="ns").start())
    assert int(dut.N.value) > 0
    size = 2 ** int(cocotb.plusargs["bits"])
    await FallingEdge(dut.clk)
    for _ in range(int(os.environ["ROUNDS"])):
        a, b = random.randrange(size), random.randrange(size)
        dut.a.value = a
        dut.b.value = b
        await FallingEdge(dut.clk)
        assert dut.y.value == (a + b) % size
"""


def row(*, widths=(8,), shown=None, wanted=None, **files):
    """`files` replace the harness's `compose`, `env`, `runner` or `test`, or add a lint."""
    files = {"compose": COMPOSE, "env": ENV, "runner": RUNNER, "test": TEST} | files
    paths = {
        "compose": "docker-compose.yml",
        "env": "src/.env",
        "runner": "src/test_runner.py",
        "test": "src/test_adder.py",
        "lint": "src/lint.py",
        "waiver": "src/lint.vlt",
    }
    harness = {paths[name]: text.replace("WIDTHS", repr(widths)) for name, text in files.items()}
    return {
        "id": "cvdp_adder_0001",
        "categories": ["cid003", "easy"],
        "input": {"prompt": "Add a and b.", "context": shown or {}},
        "output": {"response": "", "context": wanted or {"rtl/adder.sv": ""}},
        "harness": {"files": harness},
    }


def suite(folder, *rows):
    (folder / "cvdp.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in rows))
    return f"cvdp:{folder / 'cvdp.jsonl'}"
