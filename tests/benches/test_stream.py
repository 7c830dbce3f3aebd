import re

import pytest
from small_problems import TRIPLE, TRIPLE_HEADER, edit, grades, problem

from pytest_hwgen import Status, Stream, judge, verilog

pytestmark = pytest.mark.slow

PASS_THROUGH = f"""{TRIPLE_HEADER}
  assign in_ready = out_ready, out_valid = in_valid, y = x * 10'd3;
endmodule"""

PIPELINED = f"""{TRIPLE_HEADER}
  logic [2:0] valid_q;
  logic [9:0] first_q, once_q, twice_q;
  assign in_ready = !out_valid || out_ready, out_valid = valid_q[2];
  always_ff @(posedge clk) begin
    if (in_ready) begin
      valid_q <= {{valid_q[1:0], in_valid}};
      first_q <= x; once_q <= first_q; twice_q <= first_q << 1; y <= once_q + twice_q;
    end
    if (rst) valid_q <= 0;
  end
endmodule"""

ITERATIVE = f"""{TRIPLE_HEADER}
  logic [2:0] step_q;
  logic [7:0] x_q;
  assign in_ready = step_q == 0, out_valid = step_q == 4;
  always_ff @(posedge clk) begin
    if (in_ready) begin x_q <= x; y <= 0; step_q <= in_valid; end
    else if (!out_valid) begin y <= y + x_q; step_q <= step_q + 1; end
    else if (out_ready) step_q <= 0;
    if (rst) step_q <= 0;
  end
endmodule"""

BROKEN = {
    "drops": edit(TRIPLE, "!out_valid || out_ready", "1'b1"),
    "forgets": edit(TRIPLE, "else if (in_ready) out_valid", "else out_valid"),
    "overwrites": edit(TRIPLE, "if (in_ready) y", "y"),
    "repeats": edit(TRIPLE, "out_valid <= in_valid", "out_valid <= in_valid || out_valid"),
    "waits_for_ready": edit(PASS_THROUGH, "= in_valid,", "= in_valid && out_ready,"),
    "never_accepts": edit(PASS_THROUGH, "in_ready = out_ready", "in_ready = 0"),
    "resets_only_once": edit(
        edit(TRIPLE, "if (rst) out_valid <= 1'b0;\n    else ", ""),
        "  assign",
        "  initial out_valid = 0;\n  assign",
    ),
    "unknown_valid": edit(TRIPLE, "out_valid <= 1'b0", "out_valid <= 1'bx"),
    "wrong_at_the_top": edit(TRIPLE, "x * 10'd3", "x == 255 ? 0 : x * 10'd3"),
}


def triple(tmp_path, **limits):
    return problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, **limits))


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    return grades(
        triple(tmp_path_factory.mktemp("triple"), max_latency=4),
        pass_through=PASS_THROUGH,
        single_cycle=TRIPLE,
        pipelined=PIPELINED,
        iterative=ITERATIVE,
        **BROKEN,
    )


@pytest.mark.parametrize(
    ("name", "latency"),
    [("pass_through", 0), ("single_cycle", 1), ("pipelined", 3), ("iterative", 4)],
)
def test_any_timing_within_the_limits_passes_with_its_latency(judged, name, latency):
    assert (judged[name].status, judged[name].latency) == (Status.PASS, latency)


def test_a_dropped_result_is_told_with_cycle_inputs_and_both_values(judged):
    told = re.fullmatch(
        r"cycle \d+: a result was dropped while out_ready was low: for x=(\S+), "
        r"expected out_valid=1, y=(\S+), got out_valid=0, y=\S+",
        judged["forgets"].message,
    )
    x, y = (int(text.replace("'h", "0x"), 0) for text in told.groups())
    assert y == 3 * x


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("drops", "while out_ready was low"),
        ("overwrites", "the result changed while out_ready was low"),
        ("repeats", "no result is owed"),
        ("waits_for_ready", "under back-pressure"),
        ("never_accepts", "transferred before its input"),
        ("resets_only_once", "no result is owed"),
        ("unknown_valid", "got out_valid=x"),
        ("wrong_at_the_top", "for x='hff, expected out_valid=1, y='h2fd, got out_valid=1, y=0"),
    ],
)
def test_each_breach_fails_with_its_cause(judged, name, cause):
    assert not judged[name].passed
    assert cause in judged[name].message


def test_a_rare_error_passes_most_checks(judged):
    assert 0.8 < judged["wrong_at_the_top"].checks_passed < 1


def test_one_cycle_over_the_latency_limit_fails(tmp_path):
    judged = grades(triple(tmp_path, max_latency=3), at=PIPELINED, over=ITERATIVE)
    assert judged["at"].passed
    assert judged["over"].status is Status.TIMEOUT
    assert "latency limit of 3" in judged["over"].message


def test_one_cycle_over_the_interval_fails(tmp_path):
    judged = grades(triple(tmp_path, max_latency=4, max_interval=4), at=PIPELINED, over=ITERATIVE)
    assert judged["at"].passed
    assert "more than 4 cycles between results" in judged["over"].message


def test_fast_and_slow_designs_do_the_same_work_in_the_same_cycles(tmp_path):
    designs = [verilog.read_design(source) for source in (PASS_THROUGH, ITERATIVE)]
    work = []
    for outcome in judge.simulate(triple(tmp_path, max_latency=4), designs, record=True):
        trace = outcome.trace
        cycles = [t for t in range(*trace.workload) if trace.outputs["out_valid"][t]]
        work.append((trace.workload, [trace.outputs["y"][t] for t in cycles]))
    assert work[0] == work[1]
    assert len(work[0][1]) >= 40


def test_the_prompt_states_the_limits_that_the_bench_enforces(tmp_path):
    subject = triple(tmp_path, max_latency=7, max_interval=2)
    text = subject.prompt(subject.task()).text
    assert "by cycle t + 7" in text
    assert "at most 2 cycles apart" in text
