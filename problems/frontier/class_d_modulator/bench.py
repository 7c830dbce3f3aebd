"""Plays the source, the APB master and the power stage."""

import random
from contextlib import ExitStack

import cocotb
import numpy as np
import scenarios
from analyser import check_signal
from domain import RunningClock, fail
from plan import SLOT, Expected
from switching import HIGH, LOW, OFF, check_gates

from pytest_hwgen import workload

WORKLOAD_SLOTS = 32
GATES = {("0", "0"): OFF, ("0", "1"): LOW, ("1", "0"): HIGH}
INPUTS = "s_axis_tvalid s_axis_tdata psel penable pwrite paddr pwdata fault sense"


async def _reset(dut, cycles):
    for name in INPUTS.split():
        dut[name].set(0)
    dut.rst.set(1)
    for _ in range(cycles):
        await dut.clk.rising_edge


async def play(dut, plan, reset_cycles=None, measured=False):
    expected, changes = Expected(plan), plan.changes()
    changes[0].update(rst=0)
    first = plan.windows[0].start if measured else -1
    last = first + SLOT * WORKLOAD_SLOTS if measured else -1
    high, low, ready = dut.gate_high.get, dut.gate_low.get, dut.s_axis_tready.get
    clock, sense, load = RunningClock(dut.clk, start_high=False), dut.sense, plan.load
    current, voltage, level, node, gates = 0.0, 0.0, -1, [], []
    await _reset(dut, reset_cycles or random.randint(1, 2))
    with ExitStack() as marks:
        for cycle in range(plan.cycles):
            await clock.after_edge()
            pins = str(high()), str(low())
            if (state := GATES.get(pins)) is None:
                fail(f"Gates: they are {pins} in cycle {cycle}. Both high, X and Z are forbidden")
            if str(ready()) != "01"[cycle % SLOT == SLOT - 1]:
                fail(f"Slots: `s_axis_tready` is {ready()} in cycle {cycle}")
            new = 1 if state == HIGH or (state == OFF and current <= 0) else -1
            if new != level:
                level = new
                sense.set(int(level > 0))
            current += (level - voltage) / 16
            voltage += (current - voltage / load) / 32
            node.append(level)
            gates.append(state)
            if cycle in changes:
                for name, value in changes[cycle].items():
                    dut[name].set(value)
                if cycle in expected.reads:
                    await dut.clk.rising_edge
                    got, wanted = str(dut.prdata.get()), f"{expected.reads[cycle]:08b}"
                    if got != wanted:
                        address = plan.accesses[cycle][0]
                        fail(f"Registers: {address:#x} reads {got} in cycle {cycle}, not {wanted}")
            if cycle == first:
                marks.enter_context(workload(results=WORKLOAD_SLOTS))
            elif cycle == last:
                marks.close()
    await dut.clk.rising_edge
    await clock.after_edge()
    check_gates(np.array(gates), expected)
    check_signal(plan, np.array(node, dtype=float), np.array(gates), expected)


@cocotb.test()
async def registers(dut):
    await play(dut, scenarios.registers(), reset_cycles=4)


@cocotb.test()
async def reset_in_mid_work(dut):
    await play(dut, scenarios.unfinished())


@cocotb.test()
async def ramps(dut):
    await play(dut, scenarios.ramps())


@cocotb.test()
async def long_dead_time(dut):
    await play(dut, scenarios.long_dead_time())


@cocotb.test()
async def overloads(dut):
    await play(dut, scenarios.overloads())


@cocotb.test()
async def loud(dut):
    await play(dut, scenarios.loud(), measured=True)


@cocotb.test()
async def medium(dut):
    await play(dut, scenarios.medium())


@cocotb.test()
async def quiet(dut):
    await play(dut, scenarios.quiet())
