from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_qam_receiver = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=0, cpu_s=240),
    difficulty="frontier",
    topics=["filter", "bus"],
    free={
        "line_q_q <= line_q_q;": "Old samples leave the filter during the first lead-in.",
    },
)
