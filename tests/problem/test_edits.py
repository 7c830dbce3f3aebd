"""An edit to anything that a bench depends on is noticed, and nothing else is."""

import os
import py_compile

import pytest
from small_problems import ADDER, edit, write_adder

from pytest_hwgen import grade
from pytest_hwgen.suites import builtin

pytestmark = pytest.mark.slow

WRONG_FOR_7 = edit(ADDER, "a + b", "a == 7 ? 9'd0 : a + b")

COCOTB = """\
import sys
from pathlib import Path

import cocotb
from cocotb.triggers import Timer

from pytest_hwgen import Cocotb, Problem

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "common"))


@cocotb.test()
async def adds(dut):
    {}
    dut.a.value, dut.b.value = A, 1
    await Timer(1, "ns")
    assert dut.y.value == A + 1


test_adder = Problem("Add.", Cocotb(seeds=0))
"""

MODEL = """\
import sys
from pathlib import Path

from pytest_hwgen import Combinational, Problem

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "common"))


def stimulus(rng):
    {}
    yield {{"a": A}}


test_adder = Problem("Add.", Combinational(lambda a, b: a + b, stimulus=stimulus, vectors=5))
"""

DEPENDENCIES = {
    "adder/a.txt": 'A = int((HERE / "a.txt").read_text()[-1])',
    "common/a.txt": 'A = int((HERE.parent / "common" / "a.txt").read_text()[-1])',
    "adder/helpers/value.py": "from helpers.value import A",
    "common/value.py": "from value import A",
}


def write(root, template, name):
    folder, path = write_adder(root / "adder"), root / name
    (folder / "test_adder.py").write_text(template.format(DEPENDENCIES[name]))
    path.parent.mkdir(exist_ok=True)
    path.write_text("A = 3")
    return folder, path


def edit_within_the_second(path, old, new):
    """Python's .pyc file then still looks fresh."""
    before = path.stat()
    if path.suffix == ".py":
        py_compile.compile(path)
    path.write_text(edit(path.read_text(), old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def passes(problem, answer=WRONG_FOR_7):
    return grade(problem, [answer], efficiency=False)[0].passed


@pytest.mark.parametrize("name", DEPENDENCIES)
@pytest.mark.parametrize("template", [COCOTB, MODEL], ids=["cocotb", "model"])
def test_an_edited_helper_or_data_file_leaves_no_stale_pass(tmp_path, template, name):
    folder, path = write(tmp_path, template, name)
    version = builtin.find(folder).version
    assert passes(folder)
    edit_within_the_second(path, "3", "7")
    assert not passes(folder)
    assert builtin.find(folder).version != version


def test_data_files_are_found_where_icarus_cannot_compile_the_baseline(tmp_path):
    folder, path = write(tmp_path, COCOTB, "common/a.txt")
    nested = "module inner(input [7:0] p, q, output [8:0] s); assign s = p + q; endmodule"
    (folder / "baseline.sv").write_text(
        edit(ADDER, "assign y = a + b;", f"{nested} inner u(a, b, y);")
    )
    version = builtin.find(folder).version
    path.write_text("A = 7")
    assert builtin.find(folder).version != version


def test_a_problem_that_is_held_sees_a_new_vector_file(tmp_path):
    folder, _ = write(tmp_path, COCOTB, "adder/a.txt")
    last = 'A = int(max(HERE.glob("*.txt")).read_text()[-1])'
    (folder / "test_adder.py").write_text(COCOTB.format(last))
    problem = builtin.find(folder)
    assert passes(problem)
    (folder / "b.txt").write_text("7")
    assert not passes(problem)


def test_files_that_the_bench_never_reads_leave_the_version_alone(tmp_path):
    folder, _ = write(tmp_path, COCOTB, "adder/helpers/value.py")
    version = builtin.find(folder).version
    for name in ("hwgen-runs/a/run.json", "venv/lib/x.py", "cache/ab/cd", "log.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("1")
    assert builtin.find(folder).version == version


def test_an_edited_model_and_baseline_count_in_the_same_process(tmp_path):
    folder = write_adder(tmp_path / "adder")
    assert passes(folder, ADDER)
    edit_within_the_second(folder / "test_adder.py", "a + b", "a | b")
    edit_within_the_second(folder / "baseline.sv", "a + b", "a | b")
    assert not passes(folder, ADDER)


def test_stored_rows_are_not_resumed_after_a_data_file_is_edited(pytester):
    folder, path = write(pytester.path, COCOTB, "common/a.txt")
    pytester.makefile(".sv", answer=WRONG_FOR_7)
    run = [folder, "--hwgen-model=cmd:cat answer.sv", "--hwgen-samples=1", "--hwgen-scores=pass"]
    run += ["--hwgen-tasks=generate", "--hwgen-out=run"]
    pytester.runpytest_subprocess(*run).stdout.re_match_lines([r"generate +1 +1\.000"])
    path.write_text("A = 7")
    result = pytester.runpytest_subprocess(*run)
    assert "different run: the problem or prompt of adder" in f"{result.stdout}{result.stderr}"
