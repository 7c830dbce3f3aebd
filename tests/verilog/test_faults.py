"""A fault of slang's child process is never charged to a reply, nor to its neighbours."""

import os

import pytest
from two_bytes import HEADER, design

from pytest_hwgen import verilog
from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.system import process

LOOP = "always @* for (int i = 0; i < 8; i++) y[i] = {}[7 - i];"


@pytest.fixture
def interface():
    return Interface("top", design("").ports, HEADER)


@pytest.fixture
def replies():
    """Three right replies that no cache holds."""
    return [f"assign y = a; // {name} {os.urandom(8).hex()}" for name in ("one", "odd", "two")]


def break_child(monkeypatch, error, when):
    """The child fails with `error` on each batch for whose text `when` holds."""
    call = process.call

    def broken(function, batch, *arguments, limits):
        if when(str(batch)):
            raise error
        return call(function, batch, *arguments, limits=limits)

    monkeypatch.setattr(process, "call", broken)


def statuses(results):
    return [None if isinstance(result, Design) else result.status for result in results]


@pytest.mark.parametrize(
    "error",
    [
        process.Crashed("exit status -11"),
        process.LimitExceeded("memory limit"),
        HarnessError("killed by SIGKILL"),
    ],
)
def test_a_broken_front_end_blames_and_caches_nothing(monkeypatch, interface, replies, error):
    looping = design(LOOP.format("a"))
    with monkeypatch.context() as patch:
        break_child(patch, error, lambda batch: True)
        for work in (
            lambda: verilog.check_replies(replies, interface),
            lambda: verilog.unrolled([looping]),
        ):
            with pytest.raises(HarnessError) as raised:
                work()
            assert not isinstance(raised.value, (process.Crashed, process.LimitExceeded))
    assert statuses(verilog.check_replies(replies, interface)) == [None] * 3


def test_a_failure_that_does_not_repeat_changes_nothing(monkeypatch, interface, replies):
    failing = iter([True])
    break_child(monkeypatch, process.LimitExceeded("memory limit"), lambda _: next(failing, False))
    assert isinstance(verilog.check_reply(replies[0], interface), Design)


def test_a_reply_that_always_crashes_slang_fails_alone(monkeypatch, interface, replies):
    break_child(monkeypatch, process.Crashed("exit status -11"), lambda batch: "odd" in batch)
    assert statuses(verilog.check_replies(replies, interface)) == [None, Status.COMPILE_ERROR, None]


def test_our_own_exception_is_one_error_and_is_not_cached(monkeypatch, interface, replies):
    with monkeypatch.context() as patch:
        break_child(patch, HarnessError("check_all raised KeyError"), lambda batch: "odd" in batch)
        assert statuses(verilog.check_replies(replies, interface)) == [None, Status.ERROR, None]
        with pytest.raises(HarnessError):
            verilog.read_design("module odd_one; endmodule")
    assert statuses(verilog.check_replies(replies, interface)) == [None] * 3


def test_faulty_given_modules_are_the_problem_s_fault(interface, replies):
    faulty = Interface("top", interface.ports, HEADER, given="module m; wire endmodule")
    with pytest.raises(HarnessError, match="given modules are faulty"):
        verilog.check_replies(replies, faulty)


def test_a_slow_design_does_not_stop_its_neighbours_being_unrolled(monkeypatch):
    designs = [design(f"wire [7:0] {name} = a; {LOOP.format(name)}") for name in ("p", "slow", "q")]
    break_child(monkeypatch, process.LimitExceeded("CPU time limit"), lambda batch: "slow" in batch)
    assert list(verilog.unrolled(designs)) == [designs[0], designs[2]]
