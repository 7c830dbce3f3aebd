import pytest
from small_problems import ADDER, edit, grades, problem

from pytest_hwgen import Combinational, HarnessError, Status, Stream

pytestmark = pytest.mark.slow


def add(a, b):
    return a + b


def test_unknown_and_floating_outputs_are_mismatches(tmp_path):
    judged = grades(
        problem(tmp_path, ADDER, Combinational(add, vectors=50)),
        x=edit(ADDER, "a + b", "{1'bx, a + b}"),
        z=edit(ADDER, "assign y = a + b;", ""),
    )
    assert {result.status for result in judged.values()} == {Status.MISMATCH}
    assert "got y='bx" in judged["x"].message
    assert judged["z"].message.endswith("got y=x")


def test_few_inputs_are_tried_exhaustively_and_signed_ports_reach_the_model_signed(tmp_path):
    source = "module m(input signed [5:0] a, b, output y); assign y = a < b; endmodule"
    judged = grades(
        problem(tmp_path, source, Combinational(lambda a, b: a < b)),
        once_wrong=edit(source, "a < b", "a < b && !(a == -23 && b == 17)"),
    )
    assert "for a=-23, b=17, expected y=1, got y=0" in judged["once_wrong"].message


def test_default_stimulus_finds_a_corner_that_uniform_draws_would_miss(tmp_path):
    source = "module m(input [31:0] a, b, output y); assign y = a <= b; endmodule"
    judged = grades(
        problem(tmp_path, source, Combinational(lambda a, b: a <= b)),
        strict=edit(source, "<=", "<"),
    )
    assert judged["strict"].status is Status.MISMATCH


def test_assumptions_free_outputs_and_cases_are_honoured(tmp_path):
    bench = Combinational(
        lambda a, b: None if a == 0 else a + b,
        assume=lambda a, b: b != 0,
        cases=[{"a": 77, "b": 99}],
        vectors=300,
    )
    judged = grades(
        problem(tmp_path, ADDER, bench),
        free=edit(ADDER, "a + b", "a == 0 || b == 0 ? 'x : a + b"),
        case=edit(ADDER, "a + b", "a == 77 && b == 99 ? 0 : a + b"),
    )
    assert judged["free"].passed
    assert judged["case"].status is Status.MISMATCH


@pytest.mark.parametrize(
    ("bench", "cause"),
    [
        (Combinational(lambda a, b: a // 0), "ZeroDivisionError"),
        (Combinational(lambda a, b: {"sum": a + b}), "a dict with the keys y"),
        (Combinational(lambda a, b: a / 3), "whole number"),
        (Combinational(lambda a, b: None), "checks no output"),
        (Combinational(lambda a, b: a - b), "baseline.sv fails its own bench"),
        (Combinational(add, assume=lambda a, b: False), "rejects every draw"),
        (Combinational(add, assume=lambda a: True), "TypeError"),
        (Combinational(add, cases=[{"c": 1}]), "the data inputs are a, b"),
        (Combinational(add, stimulus=lambda rng: []), "yields nothing"),
        (Stream(add, max_latency=1), "needs a one-bit input named clk"),
    ],
)
def test_a_fault_of_the_problem_raises_and_is_no_verdict(tmp_path, bench, cause):
    with pytest.raises(HarnessError, match=cause):
        grades(problem(tmp_path, ADDER, bench), right=ADDER)
