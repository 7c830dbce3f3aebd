from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_nonblocking_cache = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[
        {"ADDR_BITS": 16, "SETS": 8, "WAYS": 2, "LINE_WORDS": 4},
        {"ADDR_BITS": 32, "SETS": 4, "WAYS": 4, "LINE_WORDS": 8},
    ],
    difficulty="frontier",
    topics=["memory", "bus"],
)
