"""The search on problems whose model has state."""

import pytest
from searched import graded, problem

from pytest_hwgen import Clocked, HarnessError, grade, load

pytestmark = pytest.mark.slow

TOTAL = """module total(input clk, rst, v, last, input [7:0] x, output reg [23:0] sum);
  reg [23:0] acc;
  always @(posedge clk) begin
    sum <= rst ? 0 : acc + (v ? x : 0);
    if (rst || v && last) acc <= 0; else if (v) acc <= acc + x;
  end
endmodule"""


class Total:
    sum = 0

    def step(self, v, last, x):
        result = self.sum = self.sum + v * x
        if v and last:
            self.sum = 0
        return result


total = problem(Clocked(Total, latency=(1, 2)), TOTAL)


def spoiled_when(declarations, condition):
    return "endmodule", f"{declarations} endmodule", "(v ? x : 0)", f"(v ? x : 0) + ({condition})"


def test_another_spelling_is_proved():
    assert graded(total, "acc + x", "x - ~acc - 1").evidence == "proved"


def test_an_accumulator_that_overflows_in_a_packet_of_2000_words_is_found():
    result = graded(total, "reg [23:0] acc", "reg [18:0] acc")
    assert result.status == "mismatch"
    assert "Inputs by cycle: 0: reset; " in result.message
    assert len(result.message) < 700


def test_a_counter_that_wraps_after_65000_cycles_is_found():
    age = "reg [16:0] age; always @(posedge clk) age <= rst ? 0 : age + 1;"
    assert "cycle 65538:" in graded(total, *spoiled_when(age, "age[16]")).message


@pytest.mark.parametrize("seed", [0, 9])
def test_a_register_that_is_seldom_set_and_never_reset_is_found(seed):
    """It shows only if a reset follows three right symbols, and two more follow that."""
    matcher = load("generated:31877:5000")["pattern_matcher_31877_3667"]
    wrong = matcher.designs["baseline"].replace("p5_q <= '0;", "")
    [result] = grade(matcher, [wrong], efficiency=False, seed=seed)
    assert (result.passed_bench, result.status) == (True, "mismatch")


def test_a_fault_beyond_the_search_is_not_called_proved():
    age = "reg [24:0] age; always @(posedge clk) age <= rst ? 0 : age + 1;"
    result = graded(total, *spoiled_when(age, "age[24]"))
    assert (result.status, result.evidence) == ("pass", "searched")


def test_a_sequence_of_inputs_is_found_and_shortened():
    history = "reg [23:0] h; always @(posedge clk) h <= rst ? 0 : {h[15:0], x};"
    message = graded(total, *spoiled_when(history, "h == 24'hc3a75e")).message
    assert "cycle 5:" in message
    assert message.index("x='hc3;") < message.index("x='ha7;")


def test_a_design_that_is_wrong_from_another_power_up_state_is_not_called_proved():
    result = graded(
        total,
        *(
            "reg [23:0] acc;",
            "reg [23:0] acc; reg s, t; always @(posedge clk) {s, t} <= {t, s & v};",
        ),
        *("    if (rst ||", "    if (s && !rst) sum <= 0;\n    if (rst ||"),
    )
    assert (result.status, result.evidence) == ("pass", "searched")


STACK = """module stack(input clk, rst, push, pop, input [15:0] x, output [15:0] top);
  reg [15:0] kept; reg full;
  assign top = kept;
  always @(posedge clk) begin
    full <= !rst && (push || full && !pop);
    if (rst) kept <= 0; else if (push) kept <= x;
  end
endmodule"""


class Stack:
    kept, full = 0, False

    def step(self, push, pop, x):
        top = self.kept
        self.kept, self.full = x if push else top, push or (self.full and not pop)
        return top


class RuledStack(Stack):
    def allows(self, push, pop, x):
        return not (push if self.full else pop)


def politely(rng):
    while True:
        yield from [{"push": 0, "pop": 0}] * rng.randrange(3)
        yield from ({"push": 1, "pop": 0}, {"push": 0, "pop": 1})


@pytest.mark.parametrize("model", [Stack, RuledStack], ids=["in the generator", "stated"])
def test_a_protocol_is_kept_and_yet_a_trigger_within_it_is_found(model):
    stack = problem(Clocked(model, latency=0, stimulus=politely), STACK)
    assert graded(stack, "kept <= x", "kept <= full ? 0 : x").passed
    wrong = graded(stack, "kept <= x", "kept <= x ^ (x == 16'hb105)")
    assert "expected top='hb105, got top='hb104" in wrong.message


def test_stated_rules_let_the_search_wait_longer_than_the_generator_does():
    stack = problem(Clocked(RuledStack, latency=0, stimulus=politely), STACK)
    leak = "reg [8:0] t; always @(posedge clk) t <= full && !rst ? t + 1 : 0;"
    assert (
        graded(stack, "assign top = kept;", f"{leak} assign top = kept ^ t[8];").status
        == "mismatch"
    )


def test_a_generator_that_breaks_the_stated_rules_is_the_problems_fault():
    rude = problem(Clocked(RuledStack, latency=0), STACK)
    with pytest.raises(HarnessError, match="which `allows` rejects"):
        graded(rude)


class Ticks:
    count = 0

    def step(self):
        self.count += 1
        return self.count


def test_a_design_with_no_inputs_but_the_reset_is_searched():
    source = """module ticks(input clk, rst, output reg [19:0] n);
      always @(posedge clk) n <= rst ? 0 : n + 1;
    endmodule"""
    result = graded(problem(Clocked(Ticks), source), "n + 1", "12'(n + 1)")
    assert "expected n='h1000, got n=0" in result.message


def test_a_generator_that_fails_in_the_long_run_is_the_problems_fault():
    def tiring(rng):
        yield from [{}] * 5000
        raise ValueError("tired")

    with pytest.raises(HarnessError, match="tired"):
        graded(problem(Clocked(Total, stimulus=tiring), TOTAL))
