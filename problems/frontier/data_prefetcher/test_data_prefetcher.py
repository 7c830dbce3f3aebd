from pathlib import Path

from pytest_hwgen import Cocotb, Problem

PREDICTION = "It changes only which lines are predicted, and still meets the limits."

test_data_prefetcher = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=0, cpu_s=300),
    difficulty="frontier",
    topics=["memory", "bus"],
    shared={"power": "area"},
    free={
        "wire [3:0] asked = 1'b1 ? depth : ahead_d;": PREDICTION,
        (
            "wire [3:0] tail = young ? (tail_depth == 4'd0 ? 4'd1 : tail_depth) "
            ": 1'b0 ? tail_depth : 4'd0;"
        ): PREDICTION,
        "if (delta > 5'd5 || turns || !(learning || foreseen)) scattered_d = 1'b1;": PREDICTION,
        "3'd2: policy = 52'h4231513144072;": PREDICTION,
        "assign likely[n] = !seen_d[n] && (1'b0 ? sprayed : common);": PREDICTION,
        "ram_rdata[84] stuck at 1": PREDICTION,
        "ram_rdata[68] stuck at 0": PREDICTION,
        "ram_rdata[31] stuck at 1": "The count for a visit's first line is never used.",
    },
)
