from pathlib import Path

from pytest_hwgen import Cocotb, Problem

RETUNED = "It changes the tuning slightly, and still meets the limits."

test_qam_receiver = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=0, cpu_s=360),
    difficulty="frontier",
    topics=["filter", "bus"],
    shared={"power": "delay"},
    free={
        "line_q_q <= line_q_q;": "Old samples leave the filter during the first lead-in.",
        (
            "filtered_q_q <= {filtered_q_q[33:0], matched({line_q_q, s_axis_tdata[19:10]})};"
        ): "The extra bit is cut off.",
        "n = (n & 32'h07070706) + (n >> 4 & 32'h07070707);": (
            "A correlation that is off by one still finds the preamble."
        ),
        "else if (size_q > 6'd2 * size_i) octant = match_q_q < 1 ? 3'd5 : 3'd1;": (
            "The match is never zero in this branch."
        ),
        "wire [4:0] doubt_q = next_q[4] >= next_q[3] ? distances[12*overtake+:5] : 5'd0;": (
            "It sometimes wastes the rival on an unlikely level, and still meets the limits."
        ),
        (
            "wire signed [8:0] radial_error = "
            "(ideal_i[3] >= ideal_q[3] ? sum : difference) ^ {9{ideal_q[3]}};"
        ): "The gain loop learns from three quadrants, and still meets the limits.",
        (
            "wire signed [19:0] frequency_step = 20'sd64 * phase_error + "
            "(20'sd1 >>> frequency_shift >>> 1) >>> frequency_shift;"
        ): "Without rounding, the carrier loop has a small bias, and still meets the limits.",
        "frequency_q <= frequency_q;": "Training pulls in from the last burst's frequency too.",
        (
            "wire signed [14:0] step_i = "
            "(minus_i == minus_q ? sum_step : difference_step) >>> (1'b1 ? 0 : 1);"
        ): RETUNED,
        (
            "wire signed [14:0] step_q = "
            "(minus_i == minus_q ? difference_step : sum_step) >>> (1'b1 ? 0 : 1);"
        ): RETUNED,
    },
)
