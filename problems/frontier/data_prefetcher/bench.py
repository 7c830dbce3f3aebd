"""Runs programs on a model of the core, the cache and the memory."""

import itertools
import random

import cocotb
import programs
from domain import fail
from streams import always, bursts, steady
from system import System

from pytest_hwgen import workload

LIMITS = {
    "streams": (15150, 255),
    "strides": (11650, 300),
    "deltas": (15900, 280),
    "footprints": (17750, 305),
    "pointers": (9350, 145),
    "crowd": (21900, 380),
    "phases": (30500, 560),
    "all seven": (117650, 1890),
}
"""The most cycles and extra reads, summed over the runs of a program."""
RUNS = 3
FEWEST_READS = 5


async def started(dut, **options):
    system = System(dut, **options)
    await system.reset()
    await system.wait_until_ready()
    return system


async def offers_in(system, program):
    start, system.offers = system.domain.now, []
    await system.run(program)
    return [(edge - start, line) for edge, line in system.offers]


async def measure(system, program):
    """The cycles and the extra reads of one run."""
    await system.start_afresh()
    start = system.domain.now
    await system.run(program)
    lines = len({line for _, line in program.accesses})
    return system.hierarchy.completed_at - start, system.hierarchy.reads - lines


def check_same(first, again, event):
    for offers in itertools.zip_longest(first, again):
        if offers[0] != offers[1]:
            one, other = (f"line {o[1]:#x} at edge {o[0]}" if o else "nothing" for o in offers)
            fail(
                f"the same program led to an offer of {one}, and after a {event} to {other}. "
                f"Nothing from before a {event} may affect the offers"
            )


@cocotb.test()
async def one_read_at_a_time(dut):
    system = await started(dut)
    system.limit, system.ar.waits = 1, True
    offers = await offers_in(system, programs.one_stream(random, gap=5))
    if len(offers) < FEWEST_READS:
        fail(f"with `limit` at 1, a stream got {len(offers)} prefetches, but needs {FEWEST_READS}")


@cocotb.test()
async def races_for_lines(dut):
    system = await started(dut)
    for pace in (always(), steady(0.4), bursts(6, 25)):
        system.ar.pace = pace
        await system.run(programs.huddle(random, 110))
    await system.run(programs.long_streams(random))


@cocotb.test()
async def enable_and_limit(dut):
    system = await started(dut)
    enabled = bursts(20, 8)

    def control():
        system.enable = next(enabled)
        if random.random() < 0.1:
            system.limit = random.choice((0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15))

    await system.run(programs.long_streams(random), control)
    system.ar.pace, system.hierarchy.latency = steady(0.6), 15
    await system.run(programs.huddle(random, 70), control)


@cocotb.test()
async def flushes_and_resets_in_mid_work(dut):
    system = await started(dut)
    for n in range(10):
        program = programs.long_streams(random)
        system.hierarchy.start(program, system.domain.now + 1)
        stop, end = len(system.offers) + random.randint(1, 9), system.domain.now + 150
        while len(system.offers) < stop and system.domain.now < end:
            await system.cycle()
        if n % 5 == 4:
            await system.reset()
            system.hierarchy.start(program, system.domain.now + 1)
        else:
            if n % 5 == 1:  # an offer outlasts the time that a flush may take
                system.ar.pace = itertools.chain([False] * 200, always())
            system.hierarchy.latency = 200 if n % 5 == 2 else 6
            for flush in [False] * (n % 2) + [True] + [False, False, True] * (n % 5 == 3):
                system.flush = flush
                await system.cycle()
            system.flush, system.hierarchy.latency = False, 6
        await system.wait_until_ready()
        for _ in range(40):
            await system.cycle()
        await system.run(program._replace(accesses=[]))  # lets a miss complete


@cocotb.test()
async def nothing_outlives_a_flush(dut):
    system = await started(dut, quick=True)
    program = programs.medley(random)
    with workload(results=len(program.accesses)):
        first = await offers_in(system, program)
    await system.run(programs.Program(5, program.accesses[:30]))
    await system.start_afresh()
    check_same(first, await offers_in(system, program), "flush")


@cocotb.test()
async def nothing_outlives_a_flush_with_a_warm_cache(dut):
    """Hits leave state alone that a first miss would overwrite."""
    system = await started(dut, quick=True)
    for gap, hits in ((2, 4), (5, 2), (5, 6)):
        program, other = (programs.one_stream(random, gap) for _ in range(2))
        runs = []
        for history in (program, other._replace(gap=7 - gap)):
            await system.run(programs.Program(history.gap, history.accesses[:6] * 2))
            await system.start_afresh()
            system.hierarchy.cache = {line: None for _, line in program.accesses[:hits]}
            runs.append(await offers_in(system, program._replace(accesses=program.accesses[:12])))
            await system.start_afresh()
        check_same(*runs, "flush")


@cocotb.test()
async def nothing_outlives_a_flush_beside_an_access(dut):
    """The flush comes at each edge from one before a hit to three after it."""
    system = await started(dut, quick=True)
    accesses = programs.one_stream(random, gap=2).accesses[:12]
    program = programs.Program(2, accesses)
    await system.start_afresh()
    first = await offers_in(system, program)
    for edges in range(5):
        system.hierarchy.start(programs.Program(2, accesses[-1:]), system.domain.now + 2)
        for _ in range(edges):
            await system.cycle()
        await system.start_afresh()
        check_same(first, await offers_in(system, program), "flush")


@cocotb.test()
async def nothing_outlives_a_reset(dut):
    system = await started(dut, quick=True)
    program = programs.every_pc(random)
    first = await offers_in(system, program)
    await system.reset()
    await system.wait_until_ready()
    check_same(first, await offers_in(system, program), "reset")


@cocotb.test()
async def performance(dut):
    system = await started(dut, quick=True)
    results = dict.fromkeys(LIMITS, (0, 0))
    for _ in range(RUNS):
        for name, program in programs.benchmarks(random).items():
            cycles, extra = await measure(system, program)
            for row in (name, "all seven"):
                results[row] = (results[row][0] + cycles, results[row][1] + extra)
    missed = [
        f'"{name}" took {value} {unit} in {RUNS} runs, but its limit is {limit}'
        for name, values in results.items()
        for value, limit, unit in zip(values, LIMITS[name], ("cycles", "extra reads"), strict=True)
        if value > limit
    ]
    if missed:
        fail("; ".join(missed))
