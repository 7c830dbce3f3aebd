"""The clock at which area and power are scored, and the time for each result."""

import math

import pytest
from small_problems import TRIPLE, TRIPLE_HEADER, problem

from pytest_hwgen import Combinational, Stream, grade
from pytest_hwgen.certify.certificate import certify
from pytest_hwgen.synthesis import load_library

pytestmark = pytest.mark.slow

HEADER = "module sum (input logic [95:0] a, b, output logic [95:0] y);"
FAST = f"{HEADER} assign y = a + b; endmodule"
RIPPLE = f"""{HEADER}
  logic carry;
  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 96; i++) begin
      y[i] = a[i] ^ b[i] ^ carry;
      carry = a[i] & b[i] | carry & (a[i] | b[i]);
    end
  end
endmodule"""

HOLDS_FOUR_CYCLES = f"""{TRIPLE_HEADER}
  logic [2:0] waited_q;
  logic [7:0] x_q;
  assign out_valid = waited_q[2], in_ready = out_valid && out_ready;
  always_ff @(posedge clk) begin
    waited_q <= rst || in_ready ? 3'd0 : {{waited_q[1:0], in_valid}};
    x_q <= x;
    y <= x_q * 10'd3;
  end
endmodule"""


def adder(tmp_path, baseline):
    return problem(tmp_path, baseline, Combinational(lambda a, b: a + b, vectors=60))


def prompt(subject, task):
    return subject.prompt(subject.task(task)).text


def test_a_design_that_misses_the_clock_keeps_its_pass_and_figures_and_earns_nothing(tmp_path):
    subject = adder(tmp_path, FAST)
    [slow, fast] = grade(subject, [RIPPLE, FAST], depth="bench")
    assert slow.passed
    assert slow.clock == 10 < slow.delay
    assert slow.area < fast.area
    assert (slow.gain["area"], slow.gain["power"], fast.synthesis_note) == (0, 0, "")
    assert f"the clock period is 10 ns, and it needs {slow.delay:g} ns" in slow.synthesis_note
    assert all(
        "10 ns (100 MHz)" in prompt(subject, task) for task in ("design-area", "design-power")
    )
    assert "MHz" not in prompt(subject, "design-delay") + prompt(subject, "generate")


def test_a_slow_baseline_sets_the_clock_and_power_is_given_at_it(tmp_path):
    [usual] = grade(adder(tmp_path, FAST), [RIPPLE], depth="bench")
    subject = adder(tmp_path, RIPPLE)
    [own] = grade(subject, [RIPPLE], depth="bench")
    period = math.ceil(usual.delay)
    assert (own.clock, own.synthesis_note) == (period, "")
    assert own.power == pytest.approx(usual.power * 10 / period, rel=1e-3)
    assert f"every {period} ns" in prompt(subject, "optimize-area")
    assert subject.clock_ns(load_library()) == period


def test_a_reference_must_meet_the_clock(tmp_path):
    subject = adder(tmp_path, FAST)
    (subject.folder / "area.sv").write_text(RIPPLE)
    assert "area.sv: No credit for area or power" in certify(subject, mutants=0).faults[0]


def test_delay_is_scored_as_the_period_times_the_interval(tmp_path):
    subject = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=4))
    (subject.folder / "delay.sv").write_text(TRIPLE)
    [plain, held] = grade(subject, [TRIPLE, HOLDS_FOUR_CYCLES], depth="bench")
    assert (plain.interval, held.interval) == (1, 4)
    assert held.delay < 1.5 * plain.delay
    assert (plain.e, held.e, held.gain["delay"]) == ({"delay": 1}, {"delay": 0}, 0)
    assert "time for each result" in prompt(subject, "design-delay")


def test_the_interval_is_a_mean_that_no_seed_changes(tmp_path):
    odd_ones_wait = f"""{TRIPLE_HEADER}
      logic waited_q;
      assign out_valid = in_valid && (waited_q || !x[0]), in_ready = out_valid && out_ready;
      assign y = x * 10'd3;
      always_ff @(posedge clk) waited_q <= !rst && in_valid && !in_ready;
    endmodule"""
    subject = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=4))
    [first], [second] = (
        grade(subject, [odd_ones_wait], efficiency=False, depth="bench", seed=n) for n in (0, 1)
    )
    assert first.interval == second.interval == pytest.approx(1.5, abs=0.15)


def test_an_undriven_bit_does_not_hide_the_baselines_period(tmp_path):
    table = "wire [1:0] t; assign t[0] = a[5]; logic carry;"
    source = RIPPLE.replace("logic carry;", table).replace("1'b0", "t[b[0] && b[1]]")
    assert adder(tmp_path, source).clock_ns(load_library()) > 10
