import pytest
from small_problems import ADDER, edit, grades

from pytest_hwgen import HarnessError, Status

pytestmark = pytest.mark.slow

TESTS = """
import cocotb
from cocotb.triggers import Timer

from pytest_hwgen import Cocotb, Problem


@cocotb.test()
@cocotb.parametrize(a=[1, 255])
async def adds(dut, a):
    dut.a.value, dut.b.value = a, 1
    await Timer(1, "ns")
    assert dut.y.value == a + 1, f"wrong for {a}"


test_adder = Problem("Add.", Cocotb("It has no clock."))
"""


def write(folder, tests):
    (folder / "test_adder.py").write_text(tests)
    (folder / "baseline.sv").write_text(ADDER)
    return folder


def test_an_authors_own_cocotb_tests_judge(tmp_path):
    judged = grades(write(tmp_path, TESTS), right=ADDER, no_carry=edit(ADDER, "a + b", "{a + b}"))
    assert judged["right"].passed
    assert (judged["no_carry"].status, judged["no_carry"].checks_passed) == (Status.MISMATCH, 0.5)
    assert "wrong for 255" in judged["no_carry"].message


def test_no_test_is_no_pass(tmp_path):
    skipped = edit(TESTS, "cocotb.test()", "cocotb.test(skip=True)")
    with pytest.raises(HarnessError, match="No cocotb test of test_adder"):
        grades(write(tmp_path, skipped), right=ADDER)
