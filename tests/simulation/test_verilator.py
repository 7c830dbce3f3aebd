"""Code that neither Icarus nor Yosys runs. A build takes seconds, so few tests make one."""

import os
import shutil

import pytest
from small_problems import ADDER, TRIPLE, edit, grades, problem, write_adder

from pytest_hwgen import Status, Stream, verilog
from pytest_hwgen.simulation import failure, verilator
from pytest_hwgen.system import process

pytestmark = pytest.mark.slow

# Icarus has no `with`, and Yosys no queue.
QUEUED = """function automatic int total(int p, int q);
  int both[$] = {p, q}; return both.sum() with (item);
endfunction"""
RIGHT = edit(ADDER, "assign y = a + b;", f"{QUEUED} assign y = total(a, b);")
WIRED = """wire [8:0] w = total(a, b), v;
buf low[3:0] (v[3:0], w[3:0]); assign v[8:4] = w[8:4]; assign y = v;"""

COCOTB_TEST = """
import cocotb
from cocotb.triggers import Timer

from pytest_hwgen import Cocotb, Problem


@cocotb.test()
async def adds(dut):
    dut.a.value, dut.b.value = 255, 2
    await Timer(1, "ns")
    assert dut.y.value == 257


test_adder = Problem("Add.", Cocotb("It has no clock.", seeds=0))
"""


@pytest.fixture
def installed():
    try:
        verilator.version()
    except verilator.VerilatorMissing as missing:
        pytest.skip(str(missing))


def pretend_version(monkeypatch, folder, version):
    folder.mkdir()
    (folder / "verilator").write_text(f"#!/bin/sh\necho Verilator {version}\n")
    (folder / "verilator").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_a_shared_bench_runs_in_verilator_and_only_that_version_gets_the_verdict(
    installed, tmp_path, monkeypatch
):
    triple = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=1))
    right = edit(edit(TRIPLE, "x * 10'd3", "total(x, 2 * x)"), "assign in", f"{QUEUED} assign in")
    assert grades(triple, right=right)["right"].passed
    pretend_version(monkeypatch, tmp_path / "other", "9.000")
    assert grades(triple, right=right)["right"].status is Status.ERROR


def test_a_cocotb_bench_runs_in_verilator_where_no_unknown_bit_passes_by_luck(installed, tmp_path):
    folder = write_adder(tmp_path / "adder")
    (folder / "test_adder.py").write_text(COCOTB_TEST)
    # Right whenever the undriven wire and the register that is never set are both 0 or both 1.
    unknown = "wire floating; logic unset; assign y = total(a, b) + (floating ^ unset);"
    lucky = edit(RIGHT, "assign y = total(a, b);", unknown)
    judged = grades(folder, right=RIGHT, lucky=lucky)
    assert (judged["right"].status, judged["lucky"].status) == ("pass", "mismatch")


def test_a_tri_state_driver_is_refused_since_verilator_reads_z_as_zero(installed):
    body = "assign y = a[0] ? a + b : 9'b0z;"
    design = verilator.prepared(verilog.read_design(edit(ADDER, "assign y = a + b;", body)))
    with process.scratch() as folder, pytest.raises(failure.CompileError, match="tri-state"):
        verilator.translate(folder, {"design.sv": design.source}, design.top)


def test_a_high_impedance_value_becomes_unknown_but_a_case_label_stays():
    body = "always @* casez (a) 8'hzz: y = b ? 'z : 9'bZ; 8'b1z: y = {9{1'bz}}; endcase"
    source = verilator.prepared(verilog.read_design(edit(ADDER, "assign y = a + b;", body))).source
    assert "8'hzz:y=b?'x:9'bx;8'b1z:y={9{1'bx}};" in "".join(source.split())


@pytest.mark.parametrize("version", [None, "5.006"])
def test_without_verilator_only_the_sample_that_needs_it_is_an_error(
    tmp_path, monkeypatch, version
):
    if version:
        pretend_version(monkeypatch, tmp_path / "old", version)
    else:
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda n, **k: None if n == "verilator" else which(n))
    judged = grades(
        write_adder(tmp_path / "adder"),
        right=RIGHT,
        with_wires=edit(RIGHT, "assign y = total(a, b);", WIRED),
        plain=ADDER,
        two_drivers=edit(RIGHT, "endmodule", "assign y = a; endmodule"),
        short_circuit=edit(RIGHT, "endmodule", "wire w = a[0]; assign w = b[0]; endmodule"),
        waits=edit(
            RIGHT, "assign y = total(a, b);", "always begin @(a) y = 0; @(b) y = total(a, b); end"
        ),
    )
    assert [g.status for g in judged.values()] == ["error", "error", "pass", *["compile_error"] * 3]
    assert "conda install -c conda-forge verilator" in judged["right"].message
