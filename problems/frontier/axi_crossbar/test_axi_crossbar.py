from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_axi_crossbar = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{"MASTERS": 2, "SLAVES": 3}, {"MASTERS": 3, "SLAVES": 2}],
    difficulty="frontier",
    topics=["bus"],
    free={
        "wire [3:0] new_r_links = crosses ? followed_at ^ 4'd1 << ar_target : 4'd0;": (
            "The reads that a read follows are never at its own target."
        ),
        "module crossbar_tagger #(parameter int N = 17) (": "Every instance sets N.",
        "module crossbar_union #(parameter int WIDTH = 16, parameter int WAYS = 3) (": (
            "Every instance sets WAYS."
        ),
        "wire [1:0] ar_target = araddr_q[9:8] <= SLAVES ? araddr_q[9:8] : 2'(SLAVES);": (
            "Both choices are the same when the two are equal."
        ),
        "assign tag = choices[1] ? 2'd1 : choices[2] ? 2'd2 : choices[2] ? 2'd3 : 2'd0;": (
            "Plain bursts then share tag 0 in place of taking tag 3. The choice of IDs is free."
        ),
        ".flags_d({w_lacks_data & ~w_ended, w_answered | b_taken, w_resp1 | b_taken1, "
        "w_resp0 ^ b_taken0}),": "The bit starts at 0, and a write is answered once.",
        "m_axi_awaddr[19] stuck at 0": "Bit 9 is 0 in every address of slave 1.",
    },
)
