from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_packet_buffer = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(
        module="bench", python_search=["../common"], clock=["wclk", "rclk"], seeds=1, cpu_s=300
    ),
    parameters=[
        {"IN_BYTES": 4, "OUT_BYTES": 4, "WORD_BYTES": 4, "WORDS": 16, "DROP_WHEN_FULL": 0},
        {"IN_BYTES": 4, "OUT_BYTES": 1, "WORD_BYTES": 4, "WORDS": 32, "DROP_WHEN_FULL": 1},
        {"IN_BYTES": 2, "OUT_BYTES": 8, "WORD_BYTES": 8, "WORDS": 8, "DROP_WHEN_FULL": 0},
    ],
    difficulty="frontier",
    topics=["memory"],
    free={
        "parameter int ADDR = 5,": "Each instance sets it.",
        "parameter int LANE = 3": "Each instance sets it.",
    },
)
