import pytest
from small_problems import ADDER, TRIPLE, edit, problem

from pytest_hwgen import Combinational, Stream
from pytest_hwgen.certify.certificate import certify

pytestmark = pytest.mark.slow

LARGER = """\
module larger (input logic [15:0] a, input logic [15:0] b, output logic [15:0] y);
  assign y = a > b ? a : b;
endmodule
"""


def test_a_sound_problem_is_certified_at_two_latencies(tmp_path):
    found = certify(problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=2)), mutants=20)
    assert (found.faults, found.latencies) == ([], [1, 2])
    assert found.caught >= 18


def test_a_survivor_that_changes_nothing_is_proved_equivalent(tmp_path):
    found = certify(problem(tmp_path, LARGER, Combinational(lambda a, b: max(a, b))), mutants=8)
    assert (found.faults, found.equivalent) == ([], 1)  # a >= b


def test_a_gap_in_the_stimulus_is_shown_unless_it_is_declared(tmp_path):
    source = edit(edit(LARGER, "a > b ? a : b", "a > b"), "[15:0] y", "y")
    bench = Combinational(lambda a, b: a > b, assume=lambda a, b: a != b)
    found = certify(problem(tmp_path, source, bench), mutants=3)
    assert found.faults == ["a mutant of baseline.sv line 2 passes: assign y = a >= b;"]

    free = {"assign y = a >= b;": "a and b always differ"}
    found = certify(problem(tmp_path, source, bench, free=free), mutants=3)
    assert (found.faults, found.free) == ([], 1)


def test_a_bench_that_a_stub_passes_is_refused(tmp_path):
    bench = Combinational(lambda a, b: a + b, stimulus=lambda rng: [{"a": 0, "b": 0}], vectors=5)
    found = certify(problem(tmp_path, ADDER, bench), mutants=0)
    assert found.faults == ["a stub whose outputs are all 0 passes"]


def test_a_reference_that_is_not_the_best_is_named(tmp_path):
    subject = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=2))
    two_registers = edit(
        edit(TRIPLE, "y <= x * 10'd3;", "{p, q} <= {10'(x) * 10'd5, 10'(x) * 10'd1022};"),
        "  assign",
        "  logic [9:0] p, q;\n  assign y = p + q;\n  assign",
    )
    (subject.folder / "area.sv").write_text(two_registers)
    [fault] = certify(subject, mutants=0).faults
    assert fault.startswith("baseline.sv beats area.sv on area")


def test_a_design_under_a_name_that_is_never_read_is_a_fault(tmp_path):
    subject = problem(tmp_path, ADDER, Combinational(lambda a, b: a + b, vectors=50))
    (subject.folder / "area.v").write_text(ADDER)
    [fault] = certify(subject, mutants=0).faults
    assert fault.startswith("area.v is never read")


def test_a_baseline_at_the_longest_allowed_latency_is_told_what_to_change(tmp_path):
    found = certify(problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=1)), mutants=0)
    [fault] = found.faults
    assert "longest allowed latency, 1" in fault
