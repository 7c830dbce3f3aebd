from pathlib import Path

from pytest_hwgen import Cocotb, Problem

RETUNED = "It changes a weight of the policy, which stays legal and still meets every limit."

test_mesh_router = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=120),
    parameters=[{"SLOTS": 8, "DEPTH": 4}, {"SLOTS": 12, "DEPTH": 6}],
    difficulty="frontier",
    topics=["bus"],
    shared={"power": "area"},
    free={
        "(staying[0] == 4'd0 ? ADAPTIVE_EMPTY : ADAPTIVE_BIAS) - ADAPTIVE_GRANTED * granted[1]": (
            RETUNED
        ),
        "localparam logic [11:0] ADAPTIVE_SPARE = 1'b0 ? 19 : 35;": RETUNED,
        "localparam logic [10:0] BID_ESCAPE = 1'b0 ? -29 : -75;": RETUNED,
        "localparam logic [10:0] BID_TURN = 1'b1 ? -39 : -49;": RETUNED,
        "localparam logic [11:0] URGENT_BIAS = SMALL ? 28 : 193;": RETUNED,
        "localparam logic [11:0] URGENT_BIAS = SMALL ? 29 : 192;": RETUNED,
        "wire d_wins = d >= c;": "Either of two equal bids may win.",
    },
)
