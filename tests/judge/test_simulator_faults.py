"""Faults of Icarus under each kind of testbench."""

import pytest
from broken_tools import BREAK, KILL, sabotage
from small_problems import ADDER, edit, grades, write_adder

from pytest_hwgen import HarnessError, Status, grade, judge, synthesis
from pytest_hwgen.suites import verilogeval

pytestmark = pytest.mark.slow

COCOTB_TEST = """
import cocotb
from cocotb.triggers import Timer

from pytest_hwgen import Cocotb, Problem


@cocotb.test()
async def adds(dut):
    dut.a.value, dut.b.value = 255, 2
    await Timer(1, "ns")
    {disturbance}
    await Timer(1, "ns")
    assert dut.y.value == 257


test_adder = Problem("Add.", Cocotb("It has no clock.", seeds=0))
"""
IMPORTED_TEST = """
module tb;
  reg [7:0] a = 255, b = 2;
  wire [8:0] y;
  TopModule dut(a, b, y);
  initial #1 $display("Mismatches: %0d in 1 samples", y !== 257);
endmodule
"""
MARKED = edit(ADDER, "assign y = a + b;", "wire [8:0] marked = a + b; assign y = marked;")


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HWGEN_CACHE", str(tmp_path / "cache"))


def adder(kind, folder, disturbance=""):
    """A problem with that kind of testbench, and a right answer to it."""
    write_adder(folder)
    if kind == "cocotb":
        (folder / "test_adder.py").write_text(COCOTB_TEST.format(disturbance=disturbance))
    if kind != "imported":
        return folder, MARKED
    (folder / "add_prompt.txt").write_text("Add.")
    (folder / "add_ref.sv").write_text(edit(ADDER, "adder", "RefModule"))
    (folder / "add_test.sv").write_text(IMPORTED_TEST)
    return verilogeval.problems(folder)[0], edit(MARKED, "adder", "TopModule")


def status(problem, answer):
    try:
        return grades(problem, answer=answer)["answer"].status
    except HarnessError:
        return Status.ERROR


@pytest.mark.parametrize(
    ("kind", "program", "script"),
    [
        ("shared", "ivl", f"grep -qs marked *.sv && {KILL}"),
        ("shared", "ivlpp", f"grep -qs marked *.sv && {KILL}"),
        ("shared", "vvp", "kill -SEGV $$"),
        ("cocotb", "ivl", BREAK),
        ("cocotb", "vvp", "kill -SEGV $$"),
        ("imported", "ivlpp", BREAK),
        ("imported", "vvp", "exit 0"),
    ],
)
def test_a_fault_is_neither_charged_nor_cached(tmp_path, monkeypatch, kind, program, script):
    problem, answer = adder(kind, tmp_path / "adder")
    assert status(problem, answer.replace("marked", "other")) is Status.PASS
    with monkeypatch.context() as patch:
        patch.setenv("PATH", sabotage(tmp_path / "bin", program, script))
        assert status(problem, answer) is Status.ERROR
    assert status(problem, answer) is Status.PASS


def test_a_fault_does_not_mark_an_imported_problem_as_broken(tmp_path, monkeypatch):
    problem, _ = adder("imported", tmp_path / "adder")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", sabotage(tmp_path / "bin", "vvp", "exit 0"))
        with pytest.raises(HarnessError, match="known to be good"):
            judge.fault(problem)
    assert judge.fault(problem) == ""


def test_a_cocotb_test_that_fails_for_want_of_a_file_is_no_mismatch(tmp_path):
    disturbance = "hasattr(dut, 'marked') and open('absent')"
    problem, answer = adder("cocotb", tmp_path / "adder", disturbance)
    assert status(problem, answer) is Status.ERROR


def test_a_design_that_stops_the_simulator_silently_fails_alone(tmp_path, monkeypatch):
    problem, answer = adder("shared", tmp_path / "adder")
    stops = "grep -qs marked *.sv && exit 0"
    monkeypatch.setenv("PATH", sabotage(tmp_path / "bin", "vvp", stops))
    monkeypatch.setattr("pytest_hwgen.netlist.elaborated", lambda design: None)
    monkeypatch.setattr("pytest_hwgen.judge.forms._is_circuit", lambda design: False)
    judged = grades(problem, stops=answer, wrong=edit(ADDER, "+", "-"))
    assert [each.status for each in judged.values()] == ["compile_error", "mismatch"]


def test_a_design_that_makes_synthesis_raise_costs_no_neighbour_its_grade(tmp_path, monkeypatch):
    problem, answer = adder("shared", tmp_path / "adder")
    (problem / "area.sv").write_text(ADDER)
    measure = synthesis.measure

    def fragile(design, *arguments):
        if "marked" in design.source:
            raise HarnessError("a bug of ours")
        return measure(design, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(synthesis, "measure", fragile)
        judged = grade(problem, [answer, edit(ADDER, "+", "-")])
    assert (judged[0].status, judged[0].message) == ("error", "a bug of ours")
    assert judged[1].status is Status.MISMATCH
    assert grade(problem, [answer])[0].area > 0
