from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_axi_dma = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"DATA_BYTES": 4}, {"DATA_BYTES": 8}],
    difficulty="frontier",
    topics=["bus"],
    shared={"power": "area"},
    free={
        "parameter int LOG = 3": "Each instance sets it.",
        "wire [4:0] most = in_page[12:4] == 9'd0 ? in_page[5:0] : 5'd16;": "Bit 5 is cut off.",
    },
)
