from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_rv32im_core = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=2, cpu_s=300),
    difficulty="frontier",
    topics=["riscv"],
    shared={"power": "area"},
    free={
        "end else if (busy || !done) begin": "A result is taken in the cycle in which it is done.",
        "end else if (1'b1) begin": (
            "The divider's result is taken in the first cycle in which it is done, or else is "
            "flushed, and each start loads all its state. So further steps are never seen."
        ),
    },
)
