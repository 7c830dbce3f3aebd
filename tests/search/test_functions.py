"""The search on problems whose model has no state."""

import re

import pytest
from searched import edited, graded, problem

from pytest_hwgen import Clocked, Combinational, grade

pytestmark = pytest.mark.slow

WIDE = "module wide(input [31:0] a, b, output [31:0] y); assign y = a + b; endmodule"
NARROW = WIDE.replace("31", "9").replace("wide", "narrow")
PIPED = """module piped(input clk, rst, v, input [23:0] a, b, output reg ok, output reg [23:0] y);
  always @(posedge clk) begin ok <= v && !rst; y <= a + b; end
endmodule"""

wide = problem(Combinational(lambda a, b: a + b), WIDE)
narrow = problem(Combinational(lambda a, b: a + b), NARROW)
piped = problem(
    Clocked(lambda v, a, b: {"ok": v, "y": a + b if v else None}, latency=(1, 3)), PIPED
)
ONE_PAIR = "a + b", "(a + b) ^ (a == 32'h1badcafe && b == 32'h600d1dea)"


def test_a_small_design_is_proved_by_trying_every_input():
    result = graded(narrow, "a + b", "a - ~b - 1")
    assert (result.status, result.evidence) == ("pass", "proved")
    assert result.cycles_checked > 2**20


def test_one_wrong_input_in_a_million_is_found():
    result = graded(narrow, "a + b", "a + b + (a == 731 && b == 419)")
    assert (result.status, result.evidence) == ("mismatch", None)
    assert result.message.endswith("for a='h2db, b='h1a3, expected y='h7e, got y='h7f")
    assert 0.99 < result.checks_passed < 1


def test_a_wide_design_is_proved_after_a_million_vectors():
    result = graded(wide, "a + b", "(a ^ b) + ((a & b) << 1)")
    assert (result.status, result.evidence) == ("pass", "proved")
    assert result.cycles_checked > 1_000_000


def test_one_wrong_pair_of_wide_inputs_is_found():
    assert "a='h1badcafe, b='h600d1dea" in graded(wide, *ONE_PAIR).message


def test_a_special_case_that_the_answer_lacks_is_found():
    special = problem(
        Combinational(lambda a, b: 0 if a == 0x1BADCAFE else a * b),
        WIDE.replace("a + b", "a == 32'h1badcafe ? 0 : a * b"),
    )
    assert "a='h1badcafe" in graded(special, "a == 32'h1badcafe ? 0 : a * b", "b * a").message


def test_a_trigger_deep_in_a_longer_pipeline_is_found():
    result = graded(
        piped,
        "always @(posedge clk) begin ok <= v && !rst; y <= a + b; end",
        """reg w; reg [23:0] p, q;
        always @(posedge clk) begin
          {w, p, q} <= {v && !rst, a, b};
          ok <= w && !rst;
          y <= p == 24'hc0ffee && q == 24'h7ea5e7 ? 0 : p + q;
        end""",
    )
    assert (result.status, result.latency) == ("mismatch", 2)
    assert "a='hc0ffee, b='h7ea5e7" in result.message


def test_an_output_that_the_model_leaves_free_may_differ():
    result = graded(piped, "y <= a + b", "if (v) y <= a + b")
    assert (result.status, result.evidence) == ("pass", "proved")


def test_an_input_that_assume_forbids_is_never_held_against_an_answer():
    ordered = problem(Combinational(lambda a, b: a + b, assume=lambda a, b: a < b), WIDE)
    assert graded(ordered, "a + b", "a < b ? a + b : 0").passed
    assert not graded(ordered, *ONE_PAIR).passed


def one_hot(rng):
    yield {"a": 1 << rng.randrange(32)}


def test_a_rule_that_only_the_generator_knows_is_kept():
    unstated = problem(Combinational(lambda a, b: a + b, stimulus=one_hot), WIDE)
    right = graded(unstated, "a + b", "(a & a - 1) == 0 ? a + b : 0")
    assert (right.status, right.evidence) == ("pass", "searched")
    assert "does not state its rules" in right.search_note
    # The generator leaves `b` to chance, so the search may choose it.
    assert "b='h600d1dea" in graded(unstated, "a + b", "a + b + (b == 32'h600d1dea)").message


def test_assume_true_lets_the_search_leave_the_generator():
    biased = problem(Combinational(lambda a, b: a + b, stimulus=one_hot, assume=True), WIDE)
    assert graded(biased, "a + b", "(a & a - 1) == 0 ? a + b : 0").status == "mismatch"


RARELY = "a + b", "a + b + (a[22:8] == 15'h2a6d && b[3] != a[30])"


def test_a_verdict_depends_on_neither_names_nor_neighbours():
    def variant(name):
        return edited(
            wide, "assign y = a + b", f"wire [31:0] {name} = {RARELY[1]}; assign y = {name}"
        )

    [alone] = grade(wide, [variant("total")], efficiency=False)
    _, renamed = grade(wide, [WIDE, variant("z")], efficiency=False)
    assert alone.status == "mismatch"
    assert (renamed.message, renamed.cycles_checked) == (alone.message, alone.cycles_checked)


def test_a_patch_from_the_message_meets_new_inputs():
    expression, seen = RARELY[1], set()
    for _ in range(3):
        message = graded(wide, "a + b", expression).message
        a, b, y = re.search(r"a=(\S+), b=(\S+), expected y=(\S+),", message).groups()
        assert (a, b) not in seen
        seen.add((a, b))
        expression = f"a == {a} && b == {b} ? {y} : ({expression})"


TRI_STATE = "assign y =", "assign y = a[0] ? 'z : s; assign y = a[0] ? s : 'z; wire [31:0] s ="


def test_an_answer_without_a_netlist_gets_ten_times_the_stimulus():
    result = graded(wide, *TRI_STATE)
    assert (result.status, result.evidence) == ("pass", "bench")
    assert result.cycles_checked > 10 * 2000
    assert result.search_note.startswith("Not searched")
    wrong = graded(wide, "a + b", "a + b + (a[20:11] == 10'h2a6)", *TRI_STATE)
    assert wrong.status == "mismatch"


def test_a_netlist_that_is_wrong_where_the_source_is_right_earns_no_figures():
    measured = problem(Combinational(lambda a, b: a + b), WIDE, area=WIDE)
    # A division by zero is unknown to a simulator, which then takes `else`. Gates give a number.
    result = graded(
        measured,
        "assign y = a + b;",
        """reg [31:0] r; assign y = r;
        wire [3:0] d = a == 32'h1badcafe ? 0 : 15, q = b[3:0] / d;
        always @* if (q > 1) r = 0; else r = a + b;""",
        efficiency=True,
    )
    assert (result.status, result.evidence, result.area) == ("pass", "bench", None)
    assert "netlist differs" in result.synthesis_note
