"""The tests: the exact rules first, and then the quality of bursts."""

import random

import cocotb
from analyser import check_burst
from ports import Ports
from scoreboard import CHANGED, HEADROOM, LAYOUT, MEMORY, NAMES, THRESHOLD
from signals import LAYOUTS, TRAILING_ZEROS, burst, quiet, white
from streams import bursts, steady

from pytest_hwgen import workload

LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 10_000, 14_000
WORKLOAD_SAMPLES = 320


async def started(dut, **sink):
    ports = Ports(dut)
    await ports.reset(**sink)
    return ports


async def configure(ports, layout, threshold=None):
    threshold = threshold or random.randint(LOWEST_THRESHOLD, HIGHEST_THRESHOLD)
    writes = [(LAYOUT, layout), (THRESHOLD, threshold)]
    for address, value in random.sample(writes, 2):
        await ports.write(address, value | random.getrandbits(18) << 14)
    return threshold


async def check_registers(ports):
    await ports.drain()
    for address in NAMES:
        await ports.check(address)


async def play_burst(ports, layout, live, threshold=None, pauses=0.0, measured=False):
    threshold = await configure(ports, layout, threshold)
    samples, start = burst(layout, threshold, live), len(ports.board.inputs)
    await ports.send(samples[:1])
    if measured:
        with workload(results=WORKLOAD_SAMPLES):
            await ports.send(samples[1 : WORKLOAD_SAMPLES + 1])
    while rest := samples[len(ports.board.inputs) - start :]:
        await ports.send(rest[:200], pauses)
        await check_registers(ports)
        if live or random.random() < 0.3:
            await ports.write(random.choice((CHANGED, HEADROOM)), random.getrandbits(32))
    check_burst(layout, threshold, live, samples, ports.board.outputs[start:])


@cocotb.test()
async def registers(dut):
    ports = await started(dut)
    await check_registers(ports)
    await ports.send(white(6))
    await ports.reset()
    for address in random.sample(range(16), 16) + [LAYOUT, THRESHOLD] * 4:
        value = random.getrandbits(32)
        for word in (value, value ^ 0xFFFF_FFFF):
            await ports.write(address, word)
            await ports.wait(random.choice((0, 2)))
            for other in (address, LAYOUT, THRESHOLD):
                await ports.check(other)


@cocotb.test()
async def bypass_and_headroom(dut):
    ports = await started(dut, pace=bursts(6, 12))
    await ports.send([0j] * 3)
    await check_registers(ports)
    for bits in range(1, 17):
        await ports.send([*white(2, bits), 0j, 0j], pauses=0.2)
        await check_registers(ports)
        await ports.write(random.choice((CHANGED, HEADROOM, random.randrange(1, 16, 2))), 0)
    for extreme in (32767, 32767j, -32768, -32768j):
        await ports.write(HEADROOM, random.getrandbits(32))
        await ports.send([complex(extreme), 0j, 0j])
        await check_registers(ports)


@cocotb.test()
async def resets_in_mid_work(dut):
    ports = await started(dut)
    for edges in random.sample(range(8), 8):
        threshold = await configure(ports, random.choice(list(LAYOUTS)))
        await ports.send(quiet(threshold, 26) + white(5), pauses=0.1)
        await ports.wait(edges)
        await ports.reset(pace=random.choice((None, steady(0.3))))
        await check_registers(ports)


@cocotb.test()
async def overload_and_recovery(dut):
    ports = await started(dut)
    threshold = await configure(ports, random.choice(list(LAYOUTS)))
    for _ in range(3):
        await ports.send(white(15) + quiet(threshold, 80))
        await check_registers(ports)
    await ports.send(quiet(threshold, MEMORY) + [0j] * TRAILING_ZEROS)
    await check_registers(ports)
    for threshold in (LOWEST_THRESHOLD, HIGHEST_THRESHOLD):
        await configure(ports, random.choice(list(LAYOUTS)), threshold)
        await ports.send(quiet(threshold, 40) + [0j] * TRAILING_ZEROS)
        await check_registers(ports)


@cocotb.test()
async def live_traffic_with_stalls(dut):
    ports = await started(dut, pace=bursts(20, 12), waits=True)
    await play_burst(ports, random.choice(list(LAYOUTS)), live=True, pauses=0.1)
    await configure(ports, 0)
    await ports.send(white(30))
    await check_registers(ports)


@cocotb.test()
async def model_bursts(dut):
    ports = await started(dut)
    low = random.randint(LOWEST_THRESHOLD, 10_500)
    high = random.randint(13_500, HIGHEST_THRESHOLD)
    thresholds = random.sample([low, high, None], 3)
    for layout, threshold in zip(random.sample(list(LAYOUTS), 3), thresholds, strict=True):
        await play_burst(ports, layout, False, threshold, pauses=0.03, measured=layout == 2)


@cocotb.test()
async def live_traffic(dut):
    ports = await started(dut)
    for layout in random.sample(list(LAYOUTS), 3):
        await play_burst(ports, layout, live=True)
