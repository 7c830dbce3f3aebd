from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_ethernet_mac = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(
        module="bench", python_search=["../common"], clock=["tx_clk", "rx_clk"], seeds=1, cpu_s=300
    ),
    difficulty="frontier",
    topics=["bus"],
    free={
        "wire [2:0] last_lane = is_last ? left[3:0] - 3'd1 : 3'd7;": "Bit 3 is cut off.",
        "spill_q <= known[3] ? known[2:0] : 3'd1;": (
            "The frame has then closed, or is short and is padded to 4 bytes in its eighth word."
        ),
    },
)
