"""The search on valid/ready streams."""

import pytest
from searched import graded, problem

from pytest_hwgen import Stream

pytestmark = pytest.mark.slow

BASELINE = """module double(input clk, rst, in_valid, output in_ready, input [31:0] x,
    output reg out_valid, input out_ready, output reg [31:0] y);
  assign in_ready = !out_valid || out_ready;
  always @(posedge clk) begin
    if (rst) out_valid <= 0; else if (in_ready) out_valid <= in_valid;
    if (in_valid && in_ready) y <= 2 * x;
  end
endmodule"""
BODY = BASELINE[BASELINE.index("  assign") : BASELINE.index("endmodule")]
SERIAL = """reg [2:0] step;
  assign in_ready = step == 0;
  always @* out_valid = step == 4;
  always @(posedge clk)
    if (rst || out_valid && out_ready) step <= 0;
    else if (step == 0) {step, y} <= {2'b0, in_valid, x};
    else if (step < 4) {step, y} <= {step + 3'd1, step == 3 ? y << 1 : y};
"""
PIPELINE = """reg half; reg [31:0] held;
  assign in_ready = !out_valid || out_ready;
  always @(posedge clk)
    if (rst) {half, out_valid} <= 0;
    else if (in_ready) {half, held, out_valid, y} <= {in_valid, x, half, held << 1};
"""
THROUGH = "assign in_ready = out_ready; always @* {out_valid, y} = {in_valid, x << 1};"
MAGIC = "32'h51de5afe"

slow = problem(Stream(lambda x: 2 * x, max_latency=4), BASELINE)
fast = problem(Stream(lambda x: 2 * x, max_latency=4, max_interval=1), BASELINE)


def test_a_plain_design_is_proved():
    assert graded(slow, "2 * x", "x + x").evidence == "proved"


@pytest.mark.parametrize("body", [SERIAL, PIPELINE, THROUGH], ids=["serial", "piped", "through"])
def test_any_allowed_timing_passes(body):
    result = graded(slow, BODY, body)
    assert result.passed
    assert result.cycles_checked > 1_000_000


def test_one_wrong_input_is_found_at_another_latency():
    result = graded(slow, BODY, SERIAL, "step == 3 ?", f"step == 3 && y != {MAGIC} ?")
    assert (result.status, "x='h51de5afe" in result.message) == ("mismatch", True)


def test_a_result_that_is_dropped_in_a_long_stall_is_found():
    stall = "reg [8:0] t; always @(posedge clk) t <= out_valid && !out_ready && !rst ? t + 1 : 0;"
    result = graded(slow, "  assign", f"{stall} assign", "if (rst) out", "if (rst || t == 300) out")
    assert "a result was dropped while out_ready was low" in result.message


def test_one_input_that_takes_too_long_is_a_timeout():
    result = graded(
        slow,
        *(BODY, SERIAL),
        *("step + 3'd1", "step + 3'(!late)"),
        *(
            "reg [2:0] step;",
            f"reg [2:0] step; reg late; always @(posedge clk) late <= step == 1 && y == {MAGIC};",
        ),
    )
    assert (result.status, "latency limit of 4" in result.message) == ("timeout", True)


def test_a_rare_bubble_between_back_to_back_results_is_a_timeout():
    pause = f"reg p; always @(posedge clk) p <= !rst && in_valid && in_ready && x == {MAGIC};"
    result = graded(
        fast,
        *("  assign", f"{pause} assign"),
        *("= !out_valid || out_ready", "= (!out_valid || out_ready) && !p"),
        *(
            "if (in_ready) out_valid <= in_valid",
            "if (!out_valid || out_ready) out_valid <= in_valid && !p",
        ),
    )
    assert (result.status, "back-to-back" in result.message) == ("timeout", True)


class Sum:
    total = 0

    def step(self, x):
        self.total += x
        return self.total


def rising(rng):
    x = 0
    while True:
        yield {"x": (x := x + 1)}


SUM = BASELINE.replace("if (in_valid &&", "if (rst) y <= 0; else if (in_valid &&").replace(
    "2 * x", "y + x"
)
COUNT = "reg [15:0] n; always @(posedge clk) n <= rst ? 0 : n + (in_valid && in_ready); assign"


@pytest.mark.parametrize("stimulus", [None, rising], ids=["any input", "a generator's order"])
def test_a_stream_with_state_is_followed_over_thousands_of_transfers(stimulus):
    summing = problem(Stream(Sum, max_latency=2, stimulus=stimulus), SUM)
    assert graded(summing, "  assign", COUNT, "y + x", "y + x + (n == 5000)").status == "mismatch"


def test_no_input_of_a_generator_with_state_is_skipped():
    summing = problem(Stream(Sum, max_latency=2, stimulus=rising), SUM)
    result = graded(summing, "  assign", COUNT, "y + x", "y + n + 1")
    assert (result.status, result.evidence) == ("pass", "searched")
