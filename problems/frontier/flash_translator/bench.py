"""Checks commands, recovery and bad blocks exactly, and then the limits on endurance."""

import contextlib
import random

import cocotb
import faults
import workloads
from card import KINDS, SECTORS, Card, Command
from device import COPY, DISCARD, ERASE, PROGRAM
from domain import fail
from faults import after, at, churn, cut, fail_once, fill
from system import System

from pytest_hwgen import workload

WRITES_PER_SESSION, MEASURED_WRITES = 280, 140


async def started(dut, card, **options):
    system = System(dut, **options)
    await system.power_up(card)
    return system


@cocotb.test()
async def commands(dut):
    system = await started(dut, Card(), stalls=0.3, strict=True)
    edges = [0, 1, 63, 64, 127, 128, 206, 207]
    await system.verify(edges[::3])
    for sector in [*edges, 208, 255]:
        await system.run(faults.write([sector]))
    for sector, count in ((207, 1), (145, 63), (200, 60), (208, 0)):
        await system.run(Command("trim", sector, count))
    await system.run(Command(KINDS[3], 1))
    await system.verify([*edges, 208, 240])
    for sector, count in ((1, 62), (207, 0), (128, 16)):
        await system.run(Command("trim", sector, count))
    await system.verify(edges)
    few = range(100, 108)
    for kind in random.choices(KINDS, (4, 4, 1, 1), k=60):
        await system.run(Command(kind, random.choice(few), random.getrandbits(2)))
    await system.idle(20)
    await system.power_up(system.card)
    await system.verify([*edges, *few])


@cocotb.test()
async def power_cuts(dut):
    system = await started(dut, Card(bad_blocks=2))
    await fill(system)
    system.stalls = 0.1
    await churn(system, 16)
    doubtful = set()
    for cue, effect in (
        (at(PROGRAM), "whole"),
        (at(COPY), "whole"),
        (at(ERASE), "unreadable"),
        (at(COPY, skip=2), "unreadable"),
        (at(DISCARD), "none"),
        (at(ERASE), "whole"),
        (at(PROGRAM), "unreadable"),
        (after(random.randrange(60)), None),
    ):
        doubtful.update(await cut(system, cue, effect))
        # A second live page of a sector, if one was left, would bring it back after a trim.
        for sector in random.sample(sorted(doubtful), 1):
            await system.run(Command("trim", sector))
    trim = Command("trim", random.randrange(SECTORS - 12), 11)
    await cut(system, at(DISCARD, skip=4), commands=[trim])
    await churn(system, faults.WRITES_BETWEEN_FAULTS)
    for sector in sorted(doubtful):
        await system.run(Command("trim", sector))
    await system.power_up(system.card)
    await faults.cut_in_recovery(system, random.randrange(1, 280))
    await system.verify(range(SECTORS))


@cocotb.test()
async def failures_on_full_devices(dut):
    first, second = Card(), Card(bad_blocks=1)
    system = await started(dut, first)
    await fill(system)
    await churn(system, 40)
    system.strict, system.stalls = True, 0.1
    await fail_once(system, (PROGRAM,), places=range(1, 6))
    await fail_once(system, (COPY,), places=(0,))
    await churn(system, faults.WRITES_BETWEEN_FAULTS)
    system.strict, system.stalls = False, 0
    await system.power_up(second)
    await fill(system)
    await churn(system, 40)
    await fail_once(system, (ERASE,))
    await churn(system, faults.WRITES_BETWEEN_FAULTS)
    for card in (first, second):
        await system.power_up(card)
        await churn(system, 20, random.sample(range(SECTORS), 2))
        await system.verify(range(SECTORS))


@cocotb.test()
async def a_failure_at_the_worst_time(dut):
    system = await started(dut, Card(bad_blocks=1))
    await fill(system)
    await faults.squeeze(system, 80)
    if len(system.card.device.bad) == 1:
        await fail_once(system, (ERASE,))
    await churn(system, 2 * faults.WRITES_BETWEEN_FAULTS)
    await system.verify(range(SECTORS))


async def play(system, name, steps):
    device = system.card.device
    for step in steps:
        before = device.programs
        for command in step:
            await system.run(command)
        if (programs := device.programs - before) > workloads.PROGRAMS_PER_WRITE:
            fail(
                f'write latency: a write in "{name}" took {programs} programs, '
                f"but the limit is {workloads.PROGRAMS_PER_WRITE}"
            )


async def play_sessions(system, name, steps):
    card, cycles = system.card, 0
    for start in range(0, len(steps), WRITES_PER_SESSION):
        # A visit from another device spoils whatever a design keeps through a reset.
        await system.power_up(Card())
        await system.run(faults.write())
        await system.power_up(card)
        began, middle = system.cycles, start + MEASURED_WRITES
        measured = name == "shifting" and start == 0
        with workload(results=MEASURED_WRITES) if measured else contextlib.nullcontext():
            await play(system, name, steps[start:middle])
        await play(system, name, steps[middle : start + WRITES_PER_SESSION])
        cycles += system.cycles - began
        if cycles > workloads.CYCLES_PER_WRITE * len(steps):
            fail(
                f'speed: "{name}" took {cycles} cycles for its first {start + WRITES_PER_SESSION} '
                f"writes, but the limit for all is {workloads.CYCLES_PER_WRITE * len(steps)}"
            )


@cocotb.test()
async def endurance(dut):
    work = workloads.workloads()
    system = await started(dut, Card(bad_blocks=1))
    device, figures, amplifications = system.card.device, [], []
    for sector in range(SECTORS):
        await system.run(Command("write", sector))
    for name, steps in work.items():
        before = device.programs
        await play_sessions(system, name, steps)
        amplifications.append((device.programs - before) / len(steps))
        spread = max(device.wear()) - min(device.wear())
        figures += [
            (f'write amplification in "{name}"', amplifications[-1], workloads.AMPLIFICATION[name]),
            (f'spread of erase counts after "{name}"', spread, workloads.WEAR_SPREAD),
        ]
    overall = sum(amplifications) / len(amplifications)
    figures.append(("write amplification of all three", overall, workloads.OVERALL_AMPLIFICATION))
    await system.verify(range(SECTORS))
    missed = [f"{what} is {x:.4g} (limit {limit})" for what, x, limit in figures if x > limit]
    if missed:
        fail("over the limit: " + "; ".join(missed))
