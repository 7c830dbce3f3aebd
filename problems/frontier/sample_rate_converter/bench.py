"""Plays the source and the sink. It wakes only for samples and ticks, not in every cycle."""

import random
from contextlib import ExitStack

import cocotb
import numpy as np
import scenarios
from analyser import check_tones, lock_demands
from cocotb.clock import Clock
from cocotb.triggers import Timer
from domain import SETTLE_PS, fail, number

from pytest_hwgen import workload

M_PERIOD_PS = 10_000
WORKLOAD_TICKS = 160


def _changes(dut, plan):
    """Every change of an input, as (picoseconds, pin, value). Each is just after an edge."""

    def before(edge, period):
        return (edge - 1) * period + SETTLE_PS

    s_period, changes = plan.s_period_ps, []
    for pin, period in ((dut.s_rst, s_period), (dut.m_rst, M_PERIOD_PS)):
        changes.append((before(random.randint(85_000, 110_000) // period + 1, period), pin, 0))
    valid, data, tick = dut.s_axis_tvalid, dut.s_axis_tdata, dut.m_tick
    for edge, sample in plan.arrivals:
        start = before(edge, s_period)
        changes += [(start, valid, 1), (start, data, sample & 0xFFFF)]
        changes += [(start + s_period, valid, 0), (start + s_period, data, random.getrandbits(16))]
    for edge in plan.ticks.tolist():
        start = before(edge, M_PERIOD_PS)
        changes += [(start, tick, 1), (start + M_PERIOD_PS, tick, 0)]
    return sorted(changes, key=lambda change: change[0])


async def play(dut, plan, ticks=None, measured=False):
    """Resets the design, and plays the plan or its first `ticks` ticks."""
    tick, data, locked = dut.m_tick, dut.m_data, dut.m_locked
    for pin in (dut.s_axis_tvalid, dut.s_axis_tdata, tick, dut.s_clk, dut.m_clk):
        pin.set(0)
    dut.s_rst.set(1)
    dut.m_rst.set(1)
    await Timer(M_PERIOD_PS, "ps")
    Clock(dut.s_clk, plan.s_period_ps, "ps", impl="gpi").start()
    Clock(dut.m_clk, M_PERIOD_PS, "ps", impl="gpi").start()
    demands, outputs, now = lock_demands(plan)[:ticks], [], 0
    with ExitStack() as marks:
        for time, pin, value in _changes(dut, plan):
            if time > now:
                await Timer(time - now, "ps")
                now = time
            if pin is tick and value:
                if measured and len(demands) - len(outputs) == WORKLOAD_TICKS + 1:
                    marks.enter_context(workload(results=WORKLOAD_TICKS))
                flag, word = number("m_locked", locked.get()), number("m_data", data.get())
                if (demand := demands[len(outputs)]) and flag != demand[0]:
                    fail(f"Lock: `m_locked` is {flag}, but it must be {demand[0]} {demand[1]}")
                if word and not flag:
                    fail(f"Mute: `m_data` is {word:#x}, but it must be 0 while `m_locked` is low")
                outputs.append(word - (word >> 15 << 16))
                if len(outputs) == len(demands):
                    break
            pin.set(value)
    for run in plan.runs:
        check_tones(run, plan.ticks[:ticks], np.array(outputs, dtype=float))


@cocotb.test()
async def near_unity(dut):
    await play(dut, scenarios.near_unity())


@cocotb.test()
async def reset_in_mid_search(dut):
    await play(dut, scenarios.unfinished(), ticks=random.randint(40, 100))


@cocotb.test()
async def decimating(dut):
    await play(dut, scenarios.decimating())


@cocotb.test()
async def interpolating(dut):
    await play(dut, scenarios.interpolating())


@cocotb.test()
async def large_changes(dut):
    await play(dut, scenarios.large_changes())


@cocotb.test()
async def crossing_unity(dut):
    await play(dut, scenarios.crossing_unity(), measured=True)


@cocotb.test()
async def slowly_through_a_simple_ratio(dut):
    await play(dut, scenarios.through_a_simple_ratio())


@cocotb.test()
async def at_a_simple_ratio(dut):
    await play(dut, scenarios.at_a_simple_ratio())
