from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_congestion_controller = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=90),
    difficulty="frontier",
    topics=["bus"],
    free={
        "if (1'b1) begin": "The first stage's registers are used only after an acknowledgement.",
        (
            "end else if ((timed_out && in_flight != 7'd1) || window_d < 15'(LEAST_WINDOW)) begin"
        ): "The window after a timeout is the designer's choice, and no limit depends on it.",
    },
)
