from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_ordered_map = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"CAPACITY": 1024, "LATENCY": 4}, {"CAPACITY": 512, "LATENCY": 2}],
    difficulty="frontier",
    topics=["memory", "bus"],
    free={
        "else if ((op_q >= PUT || op_q == DELETE) && (waiting_q || !survey_ends)) "
        "wanted = side_todo;": "A pop's side of the ring is an end row, whose rotation is known.",
        "if (wanted_row == low_q[AW-0:5]) low_q <= {low_q[AW:5] + 1'b1, 5'd0};": (
            "An index with its top bit set is in the head's row, which needs no survey."
        ),
    },
)
