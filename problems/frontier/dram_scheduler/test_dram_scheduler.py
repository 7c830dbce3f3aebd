from pathlib import Path

from pytest_hwgen import Cocotb, Problem

SETS = {
    "RBUF_WORDS": (24, 32),
    "T_CL": (6, 11),
    "T_CWL": (4, 8),
    "T_RCD": (5, 9),
    "T_RP": (6, 8),
    "T_RAS": (12, 19),
    "T_RTP": (3, 6),
    "T_WR": (6, 10),
    "T_CCD_L": (6, 7),
    "T_RRD_S": (3, 4),
    "T_RRD_L": (5, 6),
    "T_FAW": (18, 26),
    "T_WTR_S": (2, 3),
    "T_WTR_L": (5, 7),
    "T_RFC": (20, 30),
    "T_REFI": (200, 280),
}

test_dram_scheduler = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    parameters=[{name: values[n] for name, values in SETS.items()} for n in range(2)],
    difficulty="frontier",
    topics=["memory", "bus"],
    free={
        "wire burst_added = add_read ? ar_ends : add_write || aw_ends;": (
            "It changes only the priority between a read and a write that share no line."
        ),
        ": command == RD ? 5'(T_RTP + 1)": "A later PRE is legal, and still meets the floors.",
        "wire forced = debt_q >= 3'sd3 && interval_q >= 9'(T_REFI - 96);": (
            "3 is the largest value of a signed 3-bit debt."
        ),
        "dram_scheduler_beats #(.DELAY(T_CWL - 2), .BITS(5)) write_beats (": (
            "The extra bit is always 0, and nothing reads it."
        ),
        "parameter int DELAY = 5,": "Both instances override the default.",
        (
            "assign answerable[i] = sent_q[i] && ends_q && "
            "!(|(older[W+1:0] & unanswered_q & same_id));"
        ): "The two extra bits are ANDed with zeros.",
    },
    shared={"power": "area"},
)
