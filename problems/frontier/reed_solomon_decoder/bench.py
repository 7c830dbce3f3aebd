"""The tests: short blocks for the algebra, and mixed lengths for speed and flow control."""

import itertools
import random

import cocotb
from streams import bursts, steady
from system import System

from pytest_hwgen import workload


def short_blocks(system, count, kind=None):
    for _ in range(count):
        most = system.most_checks
        checks = random.choice((most, most - 1, random.randint(2, most), random.randint(2, most)))
        yield system.channel.block(checks + random.randint(1, 8), checks, kind)


def at_line_rate(system, shapes):
    """Blocks of these (n, r), lengthened where the rules on speed ask for it."""
    least = 0
    for length, checks in shapes:
        yield system.channel.block(max(length, least, checks + 1), checks)
        least = 2 * checks + 2


def mixed_shapes(system, count):
    for _ in range(count):
        any_length = random.randint(3, system.longest)
        length = random.choice((0, 0, 0, any_length, any_length, system.longest))
        yield length, random.choice((system.most_checks, random.randint(2, system.most_checks)))


@cocotb.test()
async def one_block_at_a_time(dut):
    system = System(dut)
    await system.reset(timed=True)
    most = system.most_checks
    for block in at_line_rate(system, [(3, 2), (0, most), (system.longest, most), (0, 3)]):
        system.add([block])
        await system.drain()
        await system.wait(5)


@cocotb.test()
async def edge_of_the_radius(dut):
    system = System(dut)
    await system.reset()
    for _ in range(5):
        system.add(short_blocks(system, 44))
        await system.drain()


@cocotb.test()
async def every_check_used(dut):
    system = System(dut)
    await system.reset()
    most = system.most_checks
    counts = [0, 0, *range((2 * most + 1) // 3 + 1)]
    for count, lane, last_too in itertools.product(
        counts, (0, 1), (False, False, True, True, True)
    ):
        system.add([system.channel.fullest(most, count, lane, last_too)])
    await system.drain()


@cocotb.test()
async def short_blocks_behind_long_ones(dut):
    system = System(dut)
    await system.reset(timed=True)
    long, most = system.longest, system.most_checks
    shapes = [(long, most), (long, 2), *[(0, 2)] * 24, (long, most), *[(0, most)] * 4, (long, 3)]
    system.add(at_line_rate(system, shapes))
    await system.drain()
    await system.reset(source=steady(0.85), timed=True)
    system.add(at_line_rate(system, mixed_shapes(system, 10)))
    await system.drain()


@cocotb.test()
async def stalls(dut):
    system = System(dut)
    await system.reset(source=steady(0.7), sink=steady(0.8), waits=True)
    system.add(short_blocks(system, 12))
    await system.drain()
    for shapes in ([(system.longest, 2), *[(3, 2)] * 36], [(system.longest, 4)] * 6):
        stall = itertools.chain([False] * (5 * system.longest + 60), bursts(40, 6))
        await system.reset(sink=stall)
        system.add(system.channel.block(*shape) for shape in shapes)
        await system.drain()


@cocotb.test()
async def resets_in_mid_work(dut):
    system = System(dut)
    for cycles in (3, 11, 19, 30, 45, 70):
        await system.reset(sink=steady(0.5))
        system.add(short_blocks(system, 8))
        await system.wait(cycles + random.randrange(5))
        await system.reset(timed=True)
        await system.wait(random.choice((0, 0, 30)))
        system.add(short_blocks(system, 1, "light"))
        await system.drain()


@cocotb.test()
async def speed(dut):
    system = System(dut)
    await system.reset(timed=True)
    system.add(at_line_rate(system, mixed_shapes(system, 40)))
    with workload(results=40):
        await system.drain()
    await system.wait(40)
