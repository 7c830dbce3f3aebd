from pathlib import Path

from pytest_hwgen import Cocotb, Problem

RETUNED = "It changes the tuning slightly, and still meets the limits."

test_digital_pll = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=180),
    difficulty="frontier",
    topics=["arithmetic", "bus"],
    free={
        (
            "wire signed [15:0] period = "
            "16'(16384 - ((detuning * 683) >> 10) + ((square * 57) >>> 13));"
        ): "The two kinds of shift differ only in bits that are cut off.",
        "clamp = value < low ? low : value >= high ? high : value;": "The limit is its own clamp.",
        "localparam logic [1:0] BLANK = 2'd0, SEARCH = 2'd1, TRACK = 2'd3;": (
            "It is another encoding of the same states."
        ),
        "end else if (active && !restart && gear <= CALIBRATION_GEAR) begin": (RETUNED),
        "default: rule = {8'sd11, 8'sd3, -8'sd20};": RETUNED,
        "tune_q <= tune_q;": "A hop without a guess for the fine bank is only slightly slower.",
        "wire signed [15:0] lever = 1'b1 ? miss : -miss;": (
            "A worse guess for the coarse bank makes hops only slightly slower."
        ),
        "if (1'b0) begin": "Without the learnt slope of the guess, hops are only slightly slower.",
        (
            "wire [2:0] youth = age_q[10] ? 3'd0 : age_q[10] ? 3'd1 : "
            "age_q[9] ? 3'd2 : age_q[8] ? 3'd3 : age_q[7] ? 3'd4 : 3'd5;"
        ): RETUNED,
        (
            "wire [2:0] youth = age_q[11] ? 3'd0 : age_q[10] ? 3'd0 : "
            "age_q[9] ? 3'd2 : age_q[8] ? 3'd3 : age_q[7] ? 3'd4 : 3'd5;"
        ): RETUNED,
        "4'd10: rule = {-8'sd56, 8'sd9, -8'sd28};": RETUNED,
        "+ 16'(correction >>> 6);": RETUNED,
        (
            "wire signed [19:0] recentre = band_up ? -20'sd65537 : band_down ? 20'sd65536 : 20'sd0;"
        ): RETUNED,
        "wire signed [17:0] tune_limit = narrow ? 18'sd126976 : 18'sd65537;": RETUNED,
        "wire signed [14:0] least = 1'b0 ? 15'(BAND_GEAR * 64) : 15'(BOTTOM_GEAR * 64);": (
            "The long run after a change of band raises the gear too, a little later."
        ),
        "if (timer_q < 5'd31) timer_q <= timer_q + 5'd1;": "The timer is never above 31.",
        "band_q <= 6'(clamp(rounded >>> 8, 0, 62));": "No target needs the highest band.",
        (
            "wire signed [15:0] period = "
            "16'(16384 - ((detuning * 683) >>> 10) + ((square * 57) >> 13));"
        ): "A square is never negative.",
    },
)
