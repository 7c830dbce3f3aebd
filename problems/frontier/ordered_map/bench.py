"""Fills the map once, and starts the later tests from images of that RAM."""

import random

import cocotb
import traffic
from domain import fail
from model import TOP_KEY, Op
from streams import bursts, steady
from system import System

from pytest_hwgen import workload

RANDOM_PAIRS = 24
images = {}


async def started(dut, image=None):
    system = System(dut)
    await system.start(images[image] if image else None)
    return system


async def one_at_a_time(system, commands):
    """Gates the power after each command, now and then after a rest."""
    for command in commands:
        await system.run(iter([command]))
        await system.idle(random.choice((0, 0, 0, 1, 5)))
        await system.power_cycle()


@cocotb.test()
async def a_few_entries(dut):
    system = await started(dut)
    await system.run(traffic.extremes())
    await system.power_cycle()
    await system.run(traffic.near_misses())
    await system.run(traffic.mixed(system.model, 40), offers=steady(0.2), takes=bursts(4, 12))
    await one_at_a_time(system, traffic.mixed(system.model, 30))
    await system.idle(20)
    await system.run(traffic.mixed(system.model, 2))
    images["small"] = await system.flush()


@cocotb.test()
async def growing_and_shrinking(dut):
    system = await started(dut)
    await system.run(traffic.outward(system.model, 24, 0.5))
    for _ in range(3):
        await system.run(traffic.outward(system.model, 18, 0.5))
        await one_at_a_time(system, traffic.mixed(system.model, 6, (Op.PUT, Op.PUT, *Op)))
    with workload(results=24):
        await system.run(traffic.mixed(system.model, 24))
    await system.power_cycle()
    while system.model.keys:
        await system.run(traffic.repeat(random.choice((Op.POP_MIN, Op.POP_MAX)), 9))
        await system.power_cycle()
    await system.run(traffic.extremes())


@cocotb.test()
async def filling(dut):
    system = await started(dut)
    for left in range(4, 0, -1):
        room = system.model.room
        await system.run(traffic.outward(system.model, room // left, 1, room))
        images["full" if left == 1 else "partly full"] = image = await system.flush()
        await system.start(image)
        await system.run(traffic.mixed(system.model, 2, (Op.GET, Op.NEXT)))


@cocotb.test()
async def the_very_middle(dut):
    """Neither end is nearer, and both are half a row of 32 words from where filling left them."""
    system = await started(dut, "full")
    await system.run(traffic.slide(system.model, 1, upward=True, batch=16))
    middle = system.capacity // 2
    for key in system.model.keys[middle - 2 : middle + 2]:
        for op in (Op.DELETE, Op.PUT):
            await system.power_cycle()
            # A quick command uses up the wake-up allowance first.
            quick = traffic.command(Op.PUT, system.model.keys[0])
            await system.run(iter([quick, traffic.command(op, key)]))


@cocotb.test()
async def stepping_while_full(dut):
    """In most designs, the ends of the map are still near the ends of the RAM here."""
    system = await started(dut, "full")
    await one_at_a_time(system, traffic.slide(system.model, 4, upward=True))
    await system.run(traffic.slide(system.model, 4, upward=False))
    await one_at_a_time(system, traffic.slide(system.model, 3, upward=False))
    await system.run(traffic.mixed(system.model, 4, [Op.PUT]))
    images["first full"] = images["full"] = await system.flush()


@cocotb.test()
async def each_command_after_a_reset(dut):
    system = await started(dut, "full")
    middle = traffic.around(0.5)
    await one_at_a_time(system, traffic.churn(system.model, 2, middle, middle))
    for update in traffic.churn(system.model, 2, middle, middle):
        # A quick command uses up the wake-up allowance first.
        await system.run(iter([traffic.command(Op.PUT, system.model.keys[0]), update]))
        await system.power_cycle()
    await one_at_a_time(system, traffic.mixed(system.model, 4, (Op.GET, Op.NEXT)))
    for share in (random.random, traffic.around(0.03), traffic.around(0.97)):
        await system.run(traffic.mixed(system.model, 8, (Op.GET, Op.NEXT), share))
        await system.power_cycle()
    for share in (0.02, 0.98):
        edge = traffic.around(share, 0.02)
        await one_at_a_time(system, traffic.churn(system.model, 2, edge, edge))
        await one_at_a_time(system, traffic.mixed(system.model, 2, share=edge))
    await one_at_a_time(system, traffic.mixed(system.model, 4))
    await system.run(traffic.churn(system.model, 1))
    await system.run(traffic.top_up(system.model))
    images["full"] = await system.flush()


@cocotb.test()
async def hot_spots(dut):
    system = await started(dut, "full")
    spots = random.sample([traffic.around(0.44, 0.01), traffic.around(0.56, 0.01)], 2)
    await system.run(traffic.churn(system.model, 8, *spots))
    images["full"] = await system.flush()


@cocotb.test()
async def timer_queue(dut):
    system = await started(dut, "full")
    upward = random.random() < 0.5
    await system.run(traffic.slide(system.model, 33, not upward))
    for _ in range(8):
        await system.power_cycle()
        await system.run(traffic.slide(system.model, 1, upward, batch=random.randint(8, 32)))
        await system.power_cycle()
        edge = traffic.around(random.choice((0.02, 0.98)), 0.02)
        await system.run(traffic.churn(system.model, 1, edge, edge), takes=steady(0.3))
    await system.run(traffic.repeat(Op.POP_MIN, 2))
    await system.run(traffic.command(Op.PUT, key) for key in (0, TOP_KEY))
    images["full"] = await system.flush()


@cocotb.test()
async def random_updates(dut):
    system = await started(dut, "full")
    await system.run(traffic.churn(system.model, RANDOM_PAIRS))
    mean, limit = system.stopwatch.total / (2 * RANDOM_PAIRS), system.limits.random_mean
    if mean > limit:
        fail(f"random updates took {mean:.1f} cycles on average, but the limit is {limit}")
    images["full"] = await system.flush()


@cocotb.test()
async def resets_in_mid_work(dut):
    system = await started(dut, "full")
    for image in ("first full", "small", "full", "partly full", None, "first full", "full"):
        commands = traffic.mixed(system.model, 9, (Op.PUT, Op.DELETE, Op.POP_MIN))
        await system.run(commands, takes=bursts(2, 30), stop_after=random.randint(1, 150))
        await system.start(images[image] if image else None)
        await system.run(traffic.mixed(system.model, 2))


@cocotb.test()
async def every_entry_is_kept(dut):
    system = await started(dut, "full")
    while system.model.keys:
        op = random.choice((Op.POP_MIN, Op.POP_MAX))
        await system.run(traffic.repeat(op, random.choice((1, 2, 9, 70, 70))))
        await system.power_cycle()
    await system.run(traffic.mixed(system.model, 10))
