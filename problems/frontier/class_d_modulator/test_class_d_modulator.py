from pathlib import Path

from pytest_hwgen import Cocotb, Problem

RETUNINGS = (
    "if (1'b0) late_q[high] <= sense != high;",
    "if (age_q == 7'd1) late_q[high] <= sense != high;",
    "s2_q <= s2_q + (s1_q >>> 4) - 28'((s3_q * 30'sd2) >>> 10);",
    "s0_q <= s0_q + signal + (sense ? -28'sd524288 : 28'sd524288) - 28'((s1_q * 30'sd3) >>> 12);",
    "s0_q <= s0_q + signal + (sense ? -28'sd524288 : 28'sd524288) - 28'((s1_q * 30'sd2) >>> 13);",
    "+ w4 * $signed(s4_q[26:16]) + w5 * $signed(s5_q[26:18]);",
)
LATER_FALLBACKS = (
    "|| s4_q[27] != s4_q[26] && s5_q[27] != s5_q[26];",
    "overflow = s1_q[27] != s1_q[26] || s2_q[27] != s2_q[26] || s3_q[27] < s3_q[26]",
    "overflow = s1_q[27] != s1_q[26] || s2_q[27] != s2_q[26] && s3_q[27] != s3_q[26]",
)

test_class_d_modulator = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=0, cpu_s=180),
    difficulty="frontier",
    topics=["dsp", "bus"],
    shared={"power": "area"},
    free={
        **dict.fromkeys(RETUNINGS, "Another tuning of the loop, within the floors' margin."),
        **dict.fromkeys(
            LATER_FALLBACKS, "Another state or the longest pulse still starts the fallback in time."
        ),
        "late_q <= late_q;": "It only nudges the threshold of the first flip after a start.",
        "s3_q <= 28'sd1;": "One LSB in a state at the end of a fallback is far below the noise.",
        "if (boosted[23:19] == {5{boosted[22]}}) corner_d = boosted[19:0];": (
            "Bits 23 and 22 are always equal."
        ),
        "wire rising = target >= gain;": "At the target, the stride is 0 either way.",
        "weighted = w1 * $signed(s1_q[27:15]) + w2 * $signed(s2_q[26:15]) + w3 * $signed(s3_q[26:16])": (  # noqa: E501
            "Bits 27 and 26 differ only in an overflow, which clears the state."
        ),
        "s_axis_tdata[0] stuck at 0": "The sample's last bit is far below every floor.",
    },
)
