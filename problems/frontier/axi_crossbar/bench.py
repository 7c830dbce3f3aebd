"""Plays the masters and the slaves."""

import itertools
import random
from functools import partial

import cocotb
import traffic
from burst import ATOMIC, READ, WRITE, Burst
from domain import fail
from master import MOST_OPEN
from slave import Habits
from streams import bursts, steady
from system import System
from traffic import LONG, mixed

from pytest_hwgen import workload

CHANNELS = "ar", "aw", "w", "r", "b"
LONGEST_WAIT = 300


def paces(pace, *arguments, channels=CHANNELS):
    return dict.fromkeys(channels, partial(pace, *arguments))


def any_habits():
    serial = random.random() < 0.4
    needs_both = random.random() < 0.3
    return Habits(
        latency=(1, random.choice((1, 6, 20))),
        setup=random.choice((0, 0, 1, 3)),
        hostile=True,
        interleaves=random.random() < 0.5,
        serial=serial,
        needs_both=needs_both,
        waits=random.random() < 0.2,
        capacity=random.choice((1, 3, 64, 64)),
        paces=paces(steady, 0.8, channels=random.sample(CHANNELS, 2)),
    )


def surroundings(dut):
    system = System(dut)
    return system, range(system.shape[0]), range(system.shape[1])


@cocotb.test()
async def simple_slaves(dut):
    system, masters, _ = surroundings(dut)
    await system.reset(partial(Habits, latency=(1, 3), needs_both=True, waits=True), waits=True)
    await system.run(mixed(masters, 16))
    for _ in range(8):
        await system.cycle()


@cocotb.test()
async def resets_in_mid_work(dut):
    system, masters, _ = surroundings(dut)
    for n in range(8):
        await system.reset(any_habits, paces=paces(steady, 0.7))
        work = mixed(masters, 8, regions=(0, 1, 2, 3, 3) if n % 2 else range(3))
        await system.run(work, unfinished=len(work) // 2)


@cocotb.test()
async def rings_of_waits(dut):
    system, *_ = surroundings(dut)
    # A rest lets every burst of a scene arrive before any slave commits to one.
    await system.reset(partial(Habits, latency=(1, 1), hostile=True, serial=True))
    for scene in traffic.rings(*system.shape):
        for slave in system.slaves:
            slave.rest(24)
        for tour in scene:
            system.add(tour)
            for _ in range(random.choice((0, 0, 1, 2, 5))):
                await system.cycle()
        await system.run([])


@cocotb.test()
async def reads_out_of_order(dut):
    system, masters, slaves = surroundings(dut)
    await system.reset(partial(Habits, latency=(1, 24), hostile=True, interleaves=True))
    await system.run(mixed(masters, 24, slaves, [READ], lengths=(1, 2, 8)))
    await system.run(mixed(masters, 20, kinds=[READ], ids=(1, 2), lengths=(1, 2, 8)), 6)


@cocotb.test()
async def slaves_with_one_datapath(dut):
    system, masters, slaves = surroundings(dut)
    await system.reset(partial(Habits, latency=(1, 8), hostile=True, serial=True))
    await system.run(mixed(masters, 16, slaves, (READ, WRITE), (0, 3), LONG))
    await system.run(mixed(masters, 24, lengths=(1, 1, 2, 8)), unfinished=6)


@cocotb.test()
async def full_tables(dut):
    system, masters, slaves = surroundings(dut)
    habits = partial(Habits, latency=(20, 50), hostile=True, interleaves=True)
    await system.reset(habits, paces=paces(bursts, 30, 30, channels="rb"))
    work = mixed(masters, 40, slaves, (READ, WRITE), ids=range(3), lengths=(1, 1, 2))
    atomics = mixed(masters, 3, slaves, [ATOMIC], ids=[3], lengths=(1, 2))
    await system.run(random.sample(work + atomics, len(work + atomics)), unfinished=8)


@cocotb.test()
async def any_slaves(dut):
    system, masters, _ = surroundings(dut)
    for channels in (("aw", "r"), ("w", "b"), ("ar",)):
        await system.reset(any_habits, paces=paces(bursts, 10, 10, channels=channels))
        await system.run(mixed(masters, 18), unfinished=4)
    await system.run(mixed(masters, 12, (0, 3, 3), (READ, WRITE, ATOMIC, ATOMIC), lengths=(1, 3)))


async def against_a_crowd(system, victims, crowd):
    """`crowd(master, k)` is another master's k-th burst. It goes on until `victims` finish."""
    others = [m for n, m in enumerate(system.masters) if n != victims[0].master]
    count = 0

    async def cycle():
        nonlocal count
        for master in others:
            if not (master.to_read or master.to_write):
                count += 1
                system.add(crowd(system.masters.index(master), count))
        await system.cycle()

    for _ in range(25):
        await cycle()
    system.add(victims)
    for victim in victims:
        for _ in range(LONGEST_WAIT + 2):
            if not victim.finished:
                await cycle()
        if not victim.finished:
            fail(f"starvation: {victim} was the oldest for over {LONGEST_WAIT} edges")


@cocotb.test()
async def no_starvation(dut):
    system, masters, slaves = surroundings(dut)

    def crowd(kinds, regions, ids, beats):
        return lambda master, _: mixed([master], 1, regions, kinds, ids, [beats])

    def in_turn(kinds, region, beats):
        def make(master, _):
            ids[master] += 1
            return [Burst(kind, master, ids[master] % 4, region, beats) for kind in kinds]

        ids = [0 for _ in masters]
        return make

    one, two = random.sample(slaves, 2)
    owners = itertools.cycle(random.sample(masters, len(masters)))
    for kind, regions, others in [
        (ATOMIC, (one, one), in_turn((READ, WRITE), one, 2)),
        (ATOMIC, (one, two), crowd([READ], slaves, [0], 4)),
        *[(ATOMIC, (one, one), in_turn([ATOMIC], one, 1))] * len(masters),
        (READ, (one, two, one), in_turn([ATOMIC], one, 1)),
        (WRITE, (one, two, one), in_turn([ATOMIC], one, 1)),
        (READ, (one, two, one), crowd([WRITE], slaves, [0], 4)),
        (WRITE, (one, two, one), crowd([READ], slaves, (0, 1), 4)),
        (READ, (one, 3), in_turn([READ], one, 4)),
        (WRITE, (one, 3), in_turn([WRITE], one, 4)),
        (READ, (3, 3), in_turn([ATOMIC], 3, 4)),
        (ATOMIC, (3,), in_turn((READ, WRITE), 3, 2)),
    ]:
        await system.reset(partial(Habits, latency=(16, 16)))
        victims = traffic.tour(kind, next(owners), random.randrange(4), regions, (1, 4))
        await against_a_crowd(system, victims, others)


@cocotb.test()
async def speed(dut):
    system, masters, _ = surroundings(dut)
    await system.reset()
    for load in traffic.workloads(*system.shape):
        for slave in system.slaves:
            slave.habits = Habits(latency=(load.latency,) * 2, setup=load.setup)
        for master, most in zip(system.masters, (*load.most_open, MOST_OPEN), strict=False):
            master.most_open = most
        limit, start = load.limits[len(masters) - 2], system.domain.now
        with workload(results=len(load.work)):
            await system.run(load.work)
        took = system.domain.now - start - 1  # the first address is offered one edge later
        if took > limit:
            fail(f'the workload "{load.name}" took {took} cycles, but its floor allows {limit}')
