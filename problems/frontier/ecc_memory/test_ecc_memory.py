from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_ecc_memory = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    difficulty="frontier",
    topics=["memory", "bus"],
    free={
        "wire start_scrub = period_q != 4'd0 && timer_q >= period_q;": (
            "P changes only to or from 0, so the timer never passes it."
        ),
        "wire [38:0] row2 = row[39:0] ^ row[39:1];": "The extra bit is cut off.",
        "| {2'b0, run3} ^ {1'b0, run3, 1'b0} | {run3, 2'b0};": "At most one run matches.",
        "ecc_queue #(.WIDTH(0), .DEPTH(RESPONSES)) b_queue (": "The range [-1:0] has two bits.",
        "s_axi_araddr[1] stuck at 0": "Address bits 1:0 are ignored.",
    },
)
