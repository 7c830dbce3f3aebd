from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_packet_scheduler = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"GROUPS": 2, "QUEUES": 5}, {"GROUPS": 5, "QUEUES": 2}],
    difficulty="frontier",
    topics=["bus"],
    free={
        "wire [22:0] ceiling = {repaid, 3'd1};": "It adds 1/8192 of a byte, within the slack.",
        "assign spans[20:1] = 21'd0;": "The span of a peak of 0 is never used.",
        "peak_low_q <= 4'd1;": (
            "Each absent node adds 1 to the first load, which rule 7's slack just covers."
        ),
    },
)
