import icarus_delays
import pytest
from opensta import mapped
from small_designs import CLOCKED, COMBINATIONAL

from pytest_hwgen.core.trace import Trace
from pytest_hwgen.synthesis import glitches
from pytest_hwgen.synthesis.cell_netlist import Instance, Netlist
from pytest_hwgen.synthesis.power import average_power, power_model, toggles
from pytest_hwgen.synthesis.timing import signals

pytestmark = pytest.mark.slow


def modelled(source, library):
    result = mapped(source, library)
    netlist = result.netlists(library)[0]
    model = power_model(netlist, library, signals(netlist, library), result.activity)
    return netlist, result.activity, model


@pytest.mark.parametrize(("inverters", "pulses"), [(1, 0), (3, 1)])
def test_only_a_pulse_that_outlasts_the_cells_delay_is_charged(toy, inverters, pulses):
    """y = !(a & !a), with a chain of inverters of 0.15 ns, into a NAND of 0.26 ns from pin B."""
    trace = Trace(None, {"a": [0, 1] * 22}, {}, (4, 44))
    activity = mapped("module m(input a, output y); assign y = a; endmodule", toy, trace).activity
    a, free = 2 * activity.circuit.inputs["a"][0], len(activity.waves)
    chain = [a, *range(free, free + inverters)]
    cells = [Instance(toy["INV"], (net,), chain[n + 1]) for n, net in enumerate(chain[:-1])]
    y = free + inverters
    cells.append(Instance(toy["NAND2"], (chain[-1], a), y))
    netlist = Netlist({"a": [a]}, {"y": [y]}, [], [], cells, {}, y + 1)
    power = average_power(power_model(netlist, toy, signals(netlist, toy), activity))
    # One pJ in each cycle is 100 µW. A pulse comes in every other cycle, as `a` rises: its fall is
    # caused by pin B, at a slew of 0.07 ns, and its rise by pin A, at 0.06 ns.
    assert power.switching == pytest.approx(100 * 0.02 * (2 + inverters + pulses))
    in_chain = 0.032 + 0.031 * (inverters - 1)
    assert power.internal == pytest.approx(100 * (in_chain + pulses * (0.232 + 0.031) / 2))


@pytest.mark.parametrize("name", ["multiplier", "both edges", "two latches", "clock gate"])
def test_each_net_toggles_as_it_does_in_icarus(sky130, tmp_path, name):
    netlist, activity, model = modelled((COMBINATIONAL | CLOCKED)[name], sky130)
    ours = dict(zip(model.netlist.nets, toggles(model).sum(axis=1), strict=True))
    theirs = icarus_delays.count(netlist, sky130, activity, tmp_path)
    assert sum(abs(ours[net] - count) for net, count in theirs.items()) < sum(ours.values()) / 100


def test_a_replay_that_is_cut_short_estimates_the_rest(sky130, monkeypatch):
    *_, model = modelled(CLOCKED["output path"], sky130)
    whole = average_power(model).total
    monkeypatch.setattr(glitches, "_ROOM", 1500)  # too little for a block of 64 steps
    assert average_power(model).total == whole
    monkeypatch.setattr(glitches, "MOST_TOGGLES", 20_000)
    assert whole != average_power(model).total == pytest.approx(whole, rel=0.01)


def test_a_design_whose_glitches_fit_nowhere_keeps_its_other_figures(measured, monkeypatch):
    monkeypatch.setattr(glitches, "_ROOM", 100)
    result = measured(COMBINATIONAL["multiplier"])
    assert (bool(result.area), bool(result.delay), result.power) == (True, True, None)
    assert result.reason.startswith("No power: its nets toggle more than 100 times")
