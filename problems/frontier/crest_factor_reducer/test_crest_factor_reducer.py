from pathlib import Path

from pytest_hwgen import Cocotb, Problem

UNUSED_BITS = [f"pwdata[{bit}] stuck at {value}" for bit in range(14, 32) for value in (0, 1)]
NUDGED_PULSE = (
    "288'h017_021_014_000_ff8_ff5_fde_fb0_fa4_ff7_091_0f4_"
    "0a3_fb0_ed6_ed5_fb2_0ba_124_0aa_fde_f56_f79_fd9;"
)

test_crest_factor_reducer = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=120),
    difficulty="frontier",
    topics=["dsp", "bus"],
    free={
        **dict.fromkeys(UNUSED_BITS, "No register has this bit."),
        NUDGED_PULSE: "One LSB of one tap still meets every limit.",
        "excess_q[9:0] <= product_re[18:9] - 10'(product_re[8]);": (
            "The rounding error is small, and the pulse keeps it within the carriers."
        ),
        "wire [10:0] doubled = {remainder_q, 1'b1};": "It raises the loop's gain by under 1%.",
    },
)
