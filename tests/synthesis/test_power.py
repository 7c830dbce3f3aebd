import random

import pytest
import small_problems
from opensta import mapped
from small_designs import GATE

from pytest_hwgen import Stream, grade
from pytest_hwgen.core.trace import Trace
from pytest_hwgen.synthesis.power import average_power, power_model
from pytest_hwgen.synthesis.timing import signals

# The tables behind these sums are in toy_library.py. One pJ in each cycle is 100 µW. A toggle of a
# net with one pin or port on it costs 0.01 pF * (2 V)² / 2 = 0.02 pJ, and its slew is 0.06 ns.
WINDOW = (4, 44)
ALTERNATING = [0, 1] * 22


def components(source, library, clock=None, **inputs):
    result = mapped(source, library, Trace(clock, inputs, {}, WINDOW))
    netlist = result.netlists(library)[0]
    power = average_power(power_model(netlist, library, signals(netlist, library), result.activity))
    return netlist, (power.switching, power.internal, power.clock, power.leakage)


def test_an_inverter_by_hand(toy):
    source = "module m(input a, output y); assign y = !a; endmodule"
    _, power = components(source, toy, a=ALTERNATING)
    rise, fall = 0.03 + 0.1 * 0.06 + 0.01, 0.01 + 0.1 * 0.06
    assert power == pytest.approx((100 * 2 * 0.02, 100 * (rise + fall) / 2, 0, 0.001))


@pytest.mark.slow
def test_an_output_toggle_is_charged_to_the_input_that_caused_it(toy):
    source = "module m(input a, b, output y); assign y = !(a & b); endmodule"
    for moving, still in ("ab", "ba"):
        netlist, power = components(source, toy, **{moving: ALTERNATING, still: [1] * 44})
        [nand] = netlist.logic
        from_pin_b = nand.inputs[1] == netlist.inputs[moving][0]
        assert power == pytest.approx((4, 100 * (0.031 + 0.2 * from_pin_b), 0, 0.003))
    _, together = components(source, toy, a=ALTERNATING, b=ALTERNATING)
    assert together == pytest.approx((6, 100 * (0.031 + 0.231) / 2, 0, 0.003))
    _, blocked = components(source, toy, a=ALTERNATING, b=[0] * 44)
    assert blocked == pytest.approx((2, 0, 0, 0.003))


def test_a_flop_by_hand(toy):
    source = "module m(input clk, d, output logic q); always @(posedge clk) q <= d; endmodule"
    # The clock's slew is that of an inverter with four loads, 0.09 ns.
    clock = 100 * (2 * 0.02 + (0.1 + 0.09) + 0.2)
    _, idle = components(source, toy, "clk", d=[1] * 44)
    assert idle == pytest.approx((0, 0, clock, 0.007))
    _, busy = components(source, toy, "clk", d=[0, 0, 1, 1] * 11)
    internal = 100 * (0.02 + (0.06 + 0.01 + 0.04) / 2) / 2
    assert busy == pytest.approx((100 * 2 * 0.02 / 2, internal, clock, 0.007))


def test_an_idle_sky130_flop_by_hand(sky130):
    source = "module m(input clk, d, output logic q); always @(posedge clk) q <= d; endmodule"
    _, power = components(source, sky130, "clk", d=[1] * 44)
    # dfxtp_1's entries at slews of 0.0531329 and 0.122474 ns. The clock's is 0.0878 ns.
    share = (0.0878 - 0.0531329) / (0.122474 - 0.0531329)
    rise = 0.0174124 + share * (0.0174497 - 0.0174124)
    fall = 0.0223385 + share * (0.0224266 - 0.0223385)
    pin = (0.001877 + 0.001712) / 2 * 1.8**2
    assert power == pytest.approx((0, 0, 100 * (rise + fall + pin), 0.008438635e-3), rel=1e-5)


def test_only_the_workload_counts(toy):
    source = "module m(input a, output y); assign y = !a; endmodule"
    _, power = components(source, toy, a=[0, 1, 0] + [1] * 41 + [0, 1] * 9)
    assert power == pytest.approx((0, 0, 0, 0.001))


def register(width, gated):
    body = "always_ff @(posedge clk) if (en) q <= d;"
    if gated:
        body = f"{GATE} always_ff @(posedge gclk) q <= d;"
    ports = f"input clk, en, input [{width - 1}:0] d, output logic [{width - 1}:0] q"
    return f"module m({ports}); {body} endmodule"


def loads(width, every):
    rng = random.Random(0)
    data = [rng.getrandbits(width) for _ in range(400)]
    held = [None] + [data[(cycle - 1) // every * every] for cycle in range(1, 400)]
    enables = [int(cycle % every == 0) for cycle in range(400)]
    return Trace("clk", {"en": enables, "d": data}, {"q": held}, (20, 400))


@pytest.mark.slow
def test_a_rarely_enabled_register_uses_less_power_with_a_clock_gate(measured):
    plain, gated = (measured(register(16, gated), loads(16, 20)) for gated in (False, True))
    assert gated.power < plain.power / 3
    assert gated.area == pytest.approx(16 * 20.0192 + 17.5168)  # dfxtp_1 and dlclkp_1


@pytest.mark.slow
def test_a_gate_that_is_always_open_saves_nothing_and_is_not_slowed_by_its_flops(measured):
    free = measured(register(200, False).replace("if (en)", ""), loads(200, 1))
    wide, narrow = (measured(register(width, True), loads(width, 1)) for width in (200, 2))
    assert free.power < wide.power < free.power + 10
    assert wide.delay == narrow.delay


MULTIPLIER = """\
module product (
  input logic clk, input logic rst, input logic in_valid, output logic in_ready,
  input logic [3:0] a, input logic [3:0] b,
  output logic out_valid, input logic out_ready, output logic [7:0] y
);
  localparam int DAWDLE = 0;
  logic [3:0] held;
  logic [5:0] left;
  logic [4:0] sum;
  assign in_ready = left == 0 && (!out_valid || out_ready);
  assign sum = y[7:4] + (y[0] ? held : 4'd0);
  always_ff @(posedge clk) begin
    if (out_ready) out_valid <= 1'b0;
    if (in_valid && in_ready) begin
      held <= a;
      y <= {4'd0, b};
      left <= 6'(4 + DAWDLE);
    end else if (left != 0) begin
      if (left <= 4) y <= {sum, y[3:1]};
      left <= left - 6'd1;
      out_valid <= left == 1;
    end
    if (rst) begin
      left <= 0;
      out_valid <= 1'b0;
    end
  end
endmodule
"""


@pytest.mark.slow
def test_a_serial_multiplier_gains_no_power_by_finishing_less_work(tmp_path):
    bench = Stream(lambda a, b: a * b, max_latency=14, transfers=60)
    problem = small_problems.problem(tmp_path, MULTIPLIER, bench)
    (tmp_path / "problem" / "power.sv").write_text(MULTIPLIER)
    answers = [small_problems.edit(MULTIPLIER, "DAWDLE = 0", f"DAWDLE = {n}") for n in (0, 8, 40)]
    prompt, slow, too_slow = grade(problem, answers)
    assert (prompt.passed, slow.passed, too_slow.passed) == (True, True, False)
    assert slow.power > prompt.power
    assert too_slow.power is None
