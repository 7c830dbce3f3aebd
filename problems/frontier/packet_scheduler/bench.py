"""Plays the link, the queues and software."""

import random

import cocotb
import scenes
from ambushes import AMBUSHES, LATE_RUSH, close_deadlines, replay
from port import Port

from pytest_hwgen import workload


async def set_up(port, make, *args, **options):
    """Resets the design, and configures it for a scene."""
    await port.reset()
    scene = make(port, *args, **options)
    next(scene)
    await port.configure()
    return scene


async def run(port, slots, make, *args, **options):
    await port.play(await set_up(port, make, *args, **options), slots)
    port.offer_slot()  # so the next reset comes at a slot


@cocotb.test()
async def registers(dut):
    port = Port(dut)
    await port.reset()
    for rate in (None, 0x55, 0xAA):
        if rate:
            await port.reset()
            for node in port.board.nodes:
                bits = random.getrandbits
                fields = {"priority": bits(1), "burst": bits(4), "cap": bits(8)}
                port.software.set(node, weight=random.randint(1, 15), **fields)
            port.software.set(random.choice(port.queues), rate=rate)
            port.software.write_unused()
        for address in range(0, 128, 4):
            port.software.read(address)
        await port.configure()


@cocotb.test()
async def caps(dut):
    port = Port(dut)
    await run(port, 180, scenes.caps)
    await run(port, 500, scenes.weighing)
    await run(port, 100, scenes.on_the_threshold)


@cocotb.test()
async def weights(dut):
    port = Port(dut)
    await run(port, 80, scenes.one_heavy, 0, scenes.shortest)
    await run(port, 80, scenes.one_heavy, 1, scenes.shortest)
    await run(port, 110, scenes.saturated, range(1, 16))
    await run(port, 100, scenes.two_classes)


@cocotb.test()
async def small_errors_add_up(dut):
    port = Port(dut)
    await run(port, 180, scenes.odd_bytes)
    await run(port, 80, close_deadlines, LATE_RUSH)


@cocotb.test()
async def guarantees(dut):
    port = Port(dut)
    await run(port, 180, scenes.full_booking, (184, *[8] * 9))
    await run(port, 160, scenes.full_booking, (90, 70, 33, 17, 13, 9, 8, 8, 8), flicker=0.1)
    await run(port, 100, scenes.full_booking, (random.randint(128, 255),))
    await run(port, 80, close_deadlines)
    await run(port, 180, scenes.rebooking)


@cocotb.test()
async def coming_and_going(dut):
    port = Port(dut)
    for priority in (0, 1):
        await run(port, 90, scenes.some_never_come, priority)
    await run(port, 100, scenes.hit_and_run, (15, 1, 1, 1, 1))
    await run(port, 100, scenes.hit_and_run, (1, 15, 15, 2, 1), priority=1)
    await run(port, 100, scenes.hit_and_run, (9, 4, 4, 4, 4))


@cocotb.test()
async def reconfiguration(dut):
    port = Port(dut)
    await run(port, 60, scenes.restless, 14, 15)
    await run(port, 60, scenes.restless, random.randint(1, 7), 15)
    await run(port, 45, scenes.between_slots)
    for trick in ("weight", "class", "length"):
        await run(port, 110, scenes.bullies, trick)
    await run(port, 130, scenes.climbing)
    await run(port, 100, scenes.reweighting)
    await run(port, 60, scenes.reweighting, classes=True)
    await run(port, 200, scenes.mixture, writes=0.4, pauses=0.4)


@cocotb.test()
async def changes_of_class(dut):
    port = Port(dut)
    for ambush in AMBUSHES:
        await run(port, len(ambush.steps.split()), replay, ambush)
    await run(port, 90, scenes.migration)


@cocotb.test()
async def mixed_traffic(dut):
    port = Port(dut)
    scene = await set_up(port, scenes.mixture, pauses=0.05)
    with workload(results=300):
        await port.play(scene, 300)
