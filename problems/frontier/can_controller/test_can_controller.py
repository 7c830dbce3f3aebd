from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_can_controller = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    difficulty="frontier",
    topics=["bus"],
    free={
        "echo_quantum_q <= echo_quantum_q >= seg1 + seg2 ? 5'd0 : echo_quantum_q + 5'd1;": (
            "The count starts at 0, and never passes that sum."
        ),
        ": state_q == AFTER_FLAG && (count_q[2:0] >= 3'd7 || (flag_ended_q && !transmitter_q)));": (
            "Three bits hold no more than 7."
        ),
    },
)
