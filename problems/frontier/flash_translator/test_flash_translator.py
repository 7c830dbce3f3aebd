from pathlib import Path

from pytest_hwgen import Cocotb, Problem

POLICY = "It changes only the placement or victim policy, which stays within the limits."
REPICK = "It drops a victim early. Picking another is safe, and stays within the limits."

test_flash_translator = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=0, cpu_s=300),
    difficulty="frontier",
    topics=["memory", "bus"],
    shared={"power": "area"},
    free={
        "wire [9:0] merit = 10'd3 * lag + 10'd24 * overdue;": POLICY,
        "wire [2:0] copied_heat = 6'(spare_heat) > spare_fade "
        "? spare_heat - spare_fade[2:0] : 3'd1;": POLICY,
        "nand_wspare[18] stuck at 0": "The top bit of the time stamp only feeds the policy.",
        "if (empties && old_block >= cursor_block) has_victim_q <= 1'b0;": REPICK,
        "if (empties || old_block == cursor_block) has_victim_q <= 1'b0;": REPICK,
        "count_ones = (bytes[5:0] + bytes[13:8]) + (bytes[21:16] + bytes[28:24]);": (
            "A byte has at most eight ones, so bit 29 is always 0."
        ),
    },
)
