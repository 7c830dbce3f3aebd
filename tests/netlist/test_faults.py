"""A crash that a design causes costs it its figures. Any other raises, and is never cached."""

import os
import signal

import pytest

from pytest_hwgen import netlist, similarity, synthesis
from pytest_hwgen.certify.proof import equivalent
from pytest_hwgen.core.design import KNOWN_GOOD
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.netlist import abc
from pytest_hwgen.similarity.reading import structure
from pytest_hwgen.system import process
from pytest_hwgen.verilog import read_design

pytestmark = pytest.mark.slow

STEPS = {
    "figures": lambda design: synthesis.measure(design, None, synthesis.load_library()).area,
    "graph": structure,
    "netlist": netlist.elaborated,
    "proof": lambda design: equivalent(
        design, read_design(design.source.replace("a + b", "(a ^ b) + 2 * (a & b)"))
    ),
}


@pytest.fixture
def design(request):
    """Another one for each test, so that nothing is in the cache."""
    name = "".join(filter(str.isalpha, request.node.name))
    synthesis.load_library()
    return read_design(
        f"module {name}(input [3:0] a, b, output [3:0] y); assign y = a + b; endmodule"
    )


def break_yosys(monkeypatch, how, when=lambda design: True):
    """Makes the child process die by a signal, in place of running Yosys."""
    call = process.call

    def broken(function, *arguments, limits):
        if function.__module__.endswith(".yosys") and when(arguments[1]):
            return call(os.kill, 0, how, limits=limits)  # the child leads its own process group
        return call(function, *arguments, limits=limits)

    monkeypatch.setattr(process, "call", broken)


def break_abc(monkeypatch, code, when=lambda folder: True):
    run = abc.run
    monkeypatch.setattr(
        abc,
        "run",
        lambda script, folder, limits: (
            process.Finished(code, "", 0.0) if when(folder) else run(script, folder, limits)
        ),
    )


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("how", [signal.SIGSEGV, signal.SIGKILL], ids=["broken", "killed"])
def test_a_fault_of_yosys_raises_and_is_not_cached(design, monkeypatch, step, how):
    with monkeypatch.context() as patch:
        break_yosys(patch, how)
        with pytest.raises(HarnessError, match=r"known to be good|killed"):
            STEPS[step](design)
    assert STEPS[step](design)


@pytest.mark.parametrize("step", STEPS)
def test_one_crash_of_yosys_changes_nothing(design, monkeypatch, step):
    crashes = [True]
    break_yosys(monkeypatch, signal.SIGSEGV, lambda _: crashes and crashes.pop())
    assert STEPS[step](design)
    assert not crashes


def test_a_design_that_crashes_yosys_gets_a_reason(design, monkeypatch):
    break_yosys(monkeypatch, signal.SIGSEGV, lambda read: read != KNOWN_GOOD)
    measurement = synthesis.measure(design, None, synthesis.load_library())
    assert measurement.reason == "Not measured: Yosys crashes on it."
    with pytest.raises(similarity.NoGraph, match="crashes"):
        structure(design)
    assert netlist.elaborated(design) is None
    assert not equivalent(design, design)


@pytest.mark.parametrize("step", ["figures", "proof"])
@pytest.mark.parametrize("code", [0, -11], ids=["silent", "crashing"])
def test_a_broken_abc_raises(design, monkeypatch, step, code):
    break_abc(monkeypatch, code)
    with pytest.raises(HarnessError, match="known to be good"):
        STEPS[step](design)


def test_a_design_that_crashes_abc_gets_a_reason(design, monkeypatch):
    break_abc(monkeypatch, -11, lambda folder: (folder / "0.blif").read_text().count("\n") > 20)
    measurement = synthesis.measure(design, None, synthesis.load_library())
    assert (measurement.area, "crashes" in measurement.reason) == (None, True)
