import pytest
from small_problems import edit, grades, problem

from pytest_hwgen import Clocked, Status

pytestmark = pytest.mark.slow


class Total:
    def __init__(self):
        self.total = 0

    def step(self, en, x):
        self.total += en * x
        return self.total


def accumulator(latency):
    return f"""
module total (input logic clk, rst, en, input logic [3:0] x, output logic [7:0] y);
  logic [7:0] total_q;
  logic [31:0] late_q;
  wire [7:0] total_d = en ? total_q + x : total_q;
  wire [39:0] taps = {{late_q, total_d}};
  assign y = taps[{8 * latency} +: 8];
  always_ff @(posedge clk) begin
    total_q <= rst ? 0 : total_d;
    late_q <= rst ? 0 : taps[31:0];
  end
endmodule"""


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    bench = Clocked(Total, latency=(1, 3), idle={"en": 0}, after_reset={"y": 0}, cycles=200)
    gated = edit(
        accumulator(1),
        "    total_q <= rst ? 0 : total_d;\n",
        "",
    ).replace(
        "endmodule",
        """logic en_l;
        always_latch if (!clk) en_l = en || rst;
        wire gclk = clk & en_l;
        always_ff @(posedge gclk) total_q <= rst ? 0 : total_q + x;
        endmodule""",
    )
    return grades(
        problem(tmp_path_factory.mktemp("total"), accumulator(1), bench),
        **{f"latency_{n}": accumulator(n) for n in range(5)},
        gated=gated,
        glitching_gate=edit(gated, "clk & en_l", "clk & (en || rst)"),
        wandering=edit(accumulator(1), "taps[8 +: 8]", "total_q[7] ? taps[8 +: 8] : taps[16 +: 8]"),
        stale_after_reset=edit(accumulator(2), "rst ? 0 : taps", "taps"),
        no_reset=edit(
            edit(accumulator(1), "rst ? 0 : total_d", "total_d"),
            "total_q;\n  logic",
            "total_q = 0;\n  logic",
        ),
    )


@pytest.mark.parametrize("latency", [1, 2, 3])
def test_the_latency_is_discovered_within_the_window(judged, latency):
    assert judged[f"latency_{latency}"].passed
    assert judged[f"latency_{latency}"].latency == latency


def test_a_latched_clock_gate_passes(judged):
    assert judged["gated"].passed


@pytest.mark.parametrize(
    "name",
    ["latency_0", "latency_4", "wandering", "stale_after_reset", "no_reset", "glitching_gate"],
)
def test_other_timing_fails(judged, name):
    assert judged[name].status is Status.MISMATCH


def test_the_failure_is_told_at_the_latency_that_fits_best(judged):
    assert judged["stale_after_reset"].message == (
        "cycle 1: just after reset (latency 2 fits best), expected y=0, got y=x"
    )
