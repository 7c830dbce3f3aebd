"""Benches whose model is the baseline itself."""

import pickle

import pytest
from searched import edited, problem
from small_problems import TRIPLE, grades

from pytest_hwgen import Baseline, Clocked, Combinational, HarnessError, Reset, Stream, grade
from pytest_hwgen.certify.certificate import certify

pytestmark = pytest.mark.slow

STACK = """module stack(input clk, rst_n, push, pop, input [15:0] d,
    output [15:0] q, output full, empty);
  logic [15:0] cells [3];
  logic [1:0] n;
  assign {full, empty, q} = {n == 3, n == 0, cells[n - 2'd1]};
  always_ff @(posedge clk, negedge rst_n) if (!rst_n) n <= 0; else n <= n + push - pop;
  always_ff @(posedge clk) if (push) cells[n - pop] <= d;
endmodule"""
RESET = Reset("rst_n", active_low=True, kind="asynchronous")


def outcomes(judged):
    return {
        name: result.evidence or ("search" if result.passed_bench else "bench")
        for name, result in judged.items()
    }


def test_only_what_the_baseline_defines_is_checked():
    source = """module alu(input [1:0] op, input [11:0] a, b,
        output logic [11:0] y, output [1:0] f);
      always_comb case (op) 0: y = a + b; 1: y = a % b[2:0]; 2: y = a & b; default: y = 'x; endcase
      assign f = {1'bx, a < b};
    endmodule"""
    subject = problem(Combinational(Baseline(assume="a <= 3000"), vectors=100), source)
    judged = grades(
        subject,
        other_x=edited(
            subject, "'x", "a & b", "1'bx", "1'b1", "a % b[2:0]", "b[2:0] ? a % b[2:0] : 7"
        ),
        out_of_range=edited(subject, "a + b", "a > 3000 ? 0 : a + b"),
        in_range=edited(subject, "a + b", "a == 3000 ? 0 : a + b"),
        known_bit=edited(subject, "a < b", "a > b"),
    )
    assert outcomes(judged) == {
        "other_x": "searched",
        "out_of_range": "proved",
        "in_range": "search",
        "known_bit": "bench",
    }
    assert "You may assume that `a <= 3000`" in subject.prompt(subject.task()).text


def test_conditions_may_read_the_outputs_of_a_design_with_state():
    model = Baseline(assume="!(push && full) && !(pop && empty)", free={"q": "push"})
    subject = problem(Clocked(model, reset=RESET, cycles=100), STACK)
    judged = grades(
        subject,
        guarded=edited(subject, "n + push", "n + (push && !full)"),
        free=edited(subject, "cells[n - 2'd1]", "push || n == 0 ? d : cells[n - 2'd1]"),
        not_free=edited(subject, "cells[n - 2'd1]", "pop ? d : cells[n - 2'd1]"),
        rare=edited(subject, "<= d", "<= d == 16'h1234 && n == 2 ? 0 : d"),
    )
    assert outcomes(judged) == {
        "guarded": "searched",
        "free": "proved",
        "not_free": "bench",
        "rare": "search",
    }
    assert not certify(pickle.loads(pickle.dumps(subject)), mutants=8).faults


def test_a_stream_may_have_other_timing_than_its_baseline():
    subject = problem(Stream(Baseline(), max_latency=2, transfers=40), TRIPLE)
    at_once = (
        "assign {in_ready, out_valid} = {out_ready, in_valid}; assign y = x + 2 * x; endmodule"
    )
    judged = grades(subject, at_once=at_once, wrong=at_once.replace("2 * x", "2 * x[6:0]"))
    assert outcomes(judged) == {"at_once": "proved", "wrong": "bench"}
    summing = edited(
        subject,
        "if (in_ready) y <= x * 10'd3",
        "if (rst) y <= 0; else if (in_ready && in_valid) y <= y + x",
    )
    subject = problem(Stream(Baseline(), max_latency=2, transfers=40), summing)
    judged = grades(subject, same=summing, stateless=at_once.replace(" + 2 * x", ""))
    assert [result.passed for result in judged.values()] == [True, False]


@pytest.mark.parametrize("initial_values", [False, True])
def test_without_a_reset_initial_values_count_only_if_asked_for(initial_values):
    source = "module last(input clk, load, input [3:0] d, output reg [3:0] q = 5);"
    source += " always @(posedge clk) if (load) q <= d; endmodule"
    subject = problem(
        Clocked(Baseline(initial_values=initial_values), reset=None, cycles=20), source
    )
    judged = grades(
        subject,
        same=source,
        unset=source.replace(" = 5", ""),
        wrong=source.replace("if (load)", ""),
    )
    assert [result.passed for result in judged.values()] == [True, not initial_values, False]


@pytest.mark.parametrize(
    ("bench", "complaint"),
    [
        (Clocked(Baseline(), reset=None), "`q` is X or free in every cycle"),
        (Clocked(Baseline(assume="pusj"), reset=RESET), "undeclared identifier 'pusj'"),
        (Clocked(Baseline(free={"d": True}), reset=RESET), "`free` names d"),
        (Combinational(Baseline()), "it has a flop or a latch"),
    ],
)
def test_a_bench_that_would_check_too_little_is_refused(bench, complaint):
    with pytest.raises(HarnessError, match=complaint):
        grade(problem(bench, STACK.replace("if (!rst_n) n <= 0;", "if (!rst_n) n <= 'x;")), [""])
