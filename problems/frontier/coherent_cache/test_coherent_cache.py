from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_coherent_cache = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"SETS": 8}, {"SETS": 64}],
    difficulty="frontier",
    topics=["memory"],
    shared={"power": "area"},
    free={"if (1'b1) begin": "With no request served, `pick` is 0 and the update changes nothing."},
)
