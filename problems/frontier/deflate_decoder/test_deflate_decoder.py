from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_deflate_decoder = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=90),
    difficulty="frontier",
    topics=["encoding"],
    shared={"power": "area"},
    free={"wire [2:0] wanted_bytes = left_q < 16'd4 ? left_q[3:0] : 3'd4;": "Bit 3 is cut off."},
)
