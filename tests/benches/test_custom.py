"""Verdicts from an author's own cocotb tests."""

import re

import pytest
from small_problems import ADDER, edit, grades

from pytest_hwgen import Cocotb, HarnessError, InputError, Problem, Status, grade
from pytest_hwgen.system import process

slow = pytest.mark.slow

TESTS = """
import random
from pathlib import Path

import cocotb
from cocotb.triggers import Timer

from pytest_hwgen import Cocotb, Problem


async def add(dut, a):
    dut.a.value, dut.b.value = a, 1
    await Timer(2, "ns")
    return dut.y.value

{}

test_adder = Problem("Add.", Cocotb("It has no clock.", seeds={}))
"""
THREE_SUMS = """
@cocotb.test()
@cocotb.parametrize(a=[1, 255, 2])
async def adds(dut, a):
    assert await add(dut, a) == a + 1
"""
NO_CARRY = edit(ADDER, "a + b", "{a + b}")


def write(folder, tests, seeds=0):
    (folder / "test_adder.py").write_text(TESTS.format(tests, seeds))
    (folder / "baseline.sv").write_text(ADDER)
    return folder


@slow
def test_the_first_failure_ends_the_tests_and_gives_its_assertion_and_time(tmp_path):
    judged = grades(write(tmp_path, THREE_SUMS), right=ADDER, no_carry=NO_CARRY)
    assert judged["right"].passed
    assert (judged["no_carry"].status, judged["no_carry"].checks_passed) == ("mismatch", 1 / 3)
    assert judged["no_carry"].message == (
        "adds/a=255 at 4.001 ns: `assert await add(dut, a) == a + 1`: assert 0 == (255 + 1)"
    )


@slow
def test_a_failure_without_an_assertion_says_what_happened_but_not_where_files_are(tmp_path):
    tests = """
async def check(dut):
    y = await add(dut, 255)
    if y == 0:
        raise ValueError(f"see {Path(__file__)}")
    if y != 256:
        await Timer(1, "us")

@cocotb.test(timeout_time=50, timeout_unit="ns")
async def frames(dut):
    cocotb.start_soon(check(dut))
    await Timer(10 if await add(dut, 255) == 256 else 100, "ns")
"""
    judged = grades(write(tmp_path, tests), raises=NO_CARRY, waits=edit(ADDER, "+", "-"))
    assert judged["raises"].message.endswith("`: ValueError: see test_adder.py")
    assert (judged["waits"].status, judged["waits"].message) == (
        Status.TIMEOUT,
        "frames at 50 ns: timed out",
    )


@slow
def test_a_long_comparison_says_where_it_differs(tmp_path):
    tests = """
@cocotb.test()
async def frames(dut):
    halves = bytes([int(await add(dut, a)) >> 1 for a in range(256)])
    assert halves == bytes(a + 1 >> 1 for a in range(256))
"""
    message = grades(write(tmp_path, tests), no_carry=NO_CARRY)["no_carry"].message
    assert message.endswith("item 255 is 0 against 128")


def test_a_problem_with_an_inout_port_has_no_efficiency_tasks():
    pad = "module pad(inout io, input on); assign io = on ? 1'b1 : 1'bz; endmodule"
    problem = Problem("A pad.", Cocotb(), id="pad", designs={"baseline": pad})
    assert problem.tasks == ("generate", "rewrite")


@slow
def test_no_test_is_no_pass(tmp_path):
    skipped = edit(THREE_SUMS, "cocotb.test()", "cocotb.test(skip=True)")
    with pytest.raises(HarnessError, match="No cocotb test of test_adder"):
        grades(write(tmp_path, skipped), right=ADDER)


@slow
def test_the_tests_take_the_seed_and_more_seeds_follow_at_deep(tmp_path):
    tests = """
@cocotb.test()
async def adds(dut):
    a = random.randrange(256)
    assert await add(dut, a) == a + 1, f"a is {a}"
"""
    folder = write(tmp_path, tests, seeds=2)

    def graded(answer, **checking):
        return grade(folder, [answer], efficiency=False, **checking)[0]

    usual = re.search(r"a is (\d+)", graded(edit(ADDER, "+", "-")).message)[1]
    fitted = edit(ADDER, "a + b", f"{usual} + b")
    assert graded(fitted, depth="bench").passed
    deep = graded(fitted)
    assert (deep.status, deep.passed_bench) == (Status.MISMATCH, True)
    seed = int(re.search(r"\(seed (\d+)\)", deep.message)[1])
    again = graded(fitted, depth="bench", seed=seed)
    assert not again.passed_bench
    assert again.message in deep.message


@slow
def test_the_arguments_of_cocotb_test_are_taken(tmp_path):
    files = {
        "rtl/top.v": """\
`include "width.vh"
module scaled #(parameter GAIN = 1) (input [`WIDTH-1:0] a, output [7:0] y);
  times #(GAIN) inner (a, y);  // `include "absent.vh"
endmodule
module unused; endmodule
""",
        "rtl/times.v": "module times #(parameter N = 0) (input [3:0] a, output [7:0] y);"
        " assign y = a * N + `BIAS; endmodule",
        "include/width.vh": "`define WIDTH 4",
        "tb/checks.py": """\
import os, cocotb, cocotb.triggers
@cocotb.test()
async def scales(dut):
    dut.a.value = 9
    await cocotb.triggers.Timer(1, "ns")
    assert dut.y.value == 9 * int(dut.GAIN.value) + int(os.environ["BIAS"]) == 47
""",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    bench = Cocotb(
        verilog_sources=["rtl/top.v", tmp_path / "rtl/times.v"],
        toplevel="scaled",
        module="checks",
        parameters={"GAIN": 5},
        includes=["include"],
        defines=["BIAS=2"],
        extra_env={"BIAS": "2"},
        python_search=["tb"],
        seeds=0,
    )
    # Icarus refuses a module inside another, so its netlist runs, which has no parameters.
    nested = """module scaled #(parameter GAIN = 1) (input [3:0] a, output [7:0] y);
      module inner(input [3:0] p, output [7:0] q); assign q = p * GAIN + 2; endmodule
      inner u(a, y);
    endmodule"""
    problem = Problem("Scale.", bench, folder=tmp_path)
    judged = grades(problem, nested=nested, fixed=edit(nested, "p * GAIN", "p"))
    assert (judged["nested"].passed, judged["nested"].via_netlist) == (True, True)
    assert "assert 11 == " in judged["fixed"].message


@pytest.mark.parametrize("cpu_s", [2.5, 3.0])
def test_a_time_limit_given_as_a_float_reaches_the_simulator(cpu_s):
    limits = process.Limits(Cocotb(cpu_s=cpu_s).cpu_s)
    with process.scratch() as folder:
        assert process.run(["sh", "-c", "ulimit -t"], folder, limits=limits).output == "3\n"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Cocotb(seeds=-1), "`seeds` is -1"),
        (lambda: Cocotb(seeds=1.5), "`seeds` is 1.5"),
        (lambda: Cocotb(cpu_s=float("inf")), "`cpu_s` is inf"),
        (lambda: Cocotb(defines={"A": 1}), "`defines` is a dict"),
        (lambda: Problem("", Cocotb(parameters={"A": 1}), parameters={"A": 2}), "Keep one"),
        (
            lambda: Problem("", Cocotb(defines=["A"]), id="a", designs={"baseline": ADDER}),
            "takes none of verilog_sources",
        ),
    ],
)
def test_a_wrong_argument_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
