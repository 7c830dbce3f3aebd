from pathlib import Path

from pytest_hwgen import Cocotb, Problem

test_motor_controller = Problem(
    spec=Path(__file__).with_name("spec.md").read_text(encoding="utf-8"),
    bench=Cocotb(module="bench", python_search=["../common"], clock="clk", seeds=1, cpu_s=300),
    difficulty="frontier",
    topics=["arithmetic", "bus"],
    shared={"power": "area"},
    free={
        "localparam logic signed [15:0] INV_INERTIA = 16'sd257;": "Far inside the tolerance of J.",
        (
            "localparam logic signed [15:0] SPEED_OBSERVER_GAIN = 16'sd2301, "
            "LOAD_OBSERVER_GAIN = 16'sd5000;"
        ): "One count in a gain changes no margin.",
        "duty_c <= 12'(clamp(phase_c + common, 16'sd0, 16'sd4094));": "No rule needs that count.",
        "duty_c <= 12'd1;": "The gates are off, and one count is below the observer's noise.",
        "if (!run_q) wanted_d_q <= 16'sd1;": "A quarter of a count of current, for one period.",
        "3'd2: sector_centre = -16'sd27306;": "One count is far below the sensors' errors.",
        "4'd15: quarter_sine = 16'sd16207;": "An error of 1% in one entry stays within the limits.",
        "wire signed [15:0] most_volts = (bus_q >>> 3) + (bus_q >> 6) + (bus_q >>> 10);": (
            "The bus voltage is never negative."
        ),
        "wire signed [15:0] pace = speed_q < 1 ? -speed_q : speed_q;": "Zero is its own negative.",
        "emf_d_q <= emf_d_q + ((z_q - emf_d_q) >>> 3);": "A slower filter still meets the limits.",
        "4'd8: quarter_sine = 16'sd12141;": "One count in the sine is far below the noise.",
        "4'd13: quarter_sine = 16'sd15426;": "One count in the sine is far below the noise.",
        (
            "PREDICT_D: {a, b, c, d, addend} = "
            "{free_alpha, cosine_q, free_beta, sine_q, -(emf_d_q >>> 0)};"
        ): "The d part of the back-EMF is small, so the error in id stays within the limits.",
    },
)
