from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_sample_rate_converter = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(
        module="bench", python_search=["../common"], clock=["s_clk", "m_clk"], seeds=1, cpu_s=120
    ),
    difficulty="frontier",
    topics=["dsp", "cdc"],
    free={
        "6'd12: value = -13'sd645;": "One LSB of a control point is 81 dB below the tone.",
        "6'd24: value = -13'sd32;": "One LSB of a control point is 81 dB below the tone.",
        "toggle_q <= 1'b1;": "Only the toggle's changes count, and this one ends within the reset.",
        "scaled = product + 36'sh20001;": "It moves the rounding by four millionths of an LSB.",
        "data_q <= scaled[35] ? 16'h8001 : 16'h7fff;": "Clipping one LSB early meets every limit.",
    },
)
