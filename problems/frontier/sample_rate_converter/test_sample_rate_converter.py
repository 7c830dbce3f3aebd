from pathlib import Path

from pytest_hwgen import Cocotb, Problem

RETUNED = "It retunes an early gear slightly, and the later gears still settle the loop in time."
ONE_LSB = "One LSB of a control point is 81 dB below the tone."

test_sample_rate_converter = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(
        module="bench", python_search=["../common"], clock=["s_clk", "m_clk"], seeds=1, cpu_s=300
    ),
    difficulty="frontier",
    topics=["dsp", "cdc"],
    free={
        "6'd6: value = 13'sd1816;": ONE_LSB,
        "6'd12: value = -13'sd645;": ONE_LSB,
        "6'd20: value = -13'sd2;": ONE_LSB,
        "6'd24: value = -13'sd32;": ONE_LSB,
        "6'd31: value = -13'sd14;": ONE_LSB,
        "3'd1: gear = {7'd52, 4'd3, 5'd11, 2'd1, 2'd1};": RETUNED,
        "3'd1: gear = {7'd53, 4'd3, 5'd11, 2'd0, 2'd1};": RETUNED,
        "3'd1: gear = {7'd53, 4'd3, 5'd11, 2'd1, 2'd0};": RETUNED,
        "silence_q <= 6'd1;": "A pause is seen one cycle sooner, and no gap in a run is that long.",
        "toggle_q <= 1'b1;": "Only the toggle's changes count, and this one ends within the reset.",
        "scaled = product + 36'sh20001;": "It moves the rounding by four millionths of an LSB.",
        "data_q <= scaled[35] ? 16'h8001 : 16'h7fff;": "Clipping one LSB early meets every limit.",
    },
)
