"""Plays the processor and the analogue parts, and judges the figures of merit."""

import random
from collections import defaultdict

import cocotb
from analogue import chips, stratified
from board import Board, Reference
from domain import fail
from manoeuvres import HOP_EDGES, START_EDGES, Tester, channel
from registers import CODES, CONTROL, ENABLE, FREQUENCY, INTERRUPT, MANUAL, STATUS, UNLOCKED

from pytest_hwgen import workload

CHIPS = 8
LIMITS = {
    "start time": 80,
    "hop time": 42,
    "jitter": 0.00245,
    "spur": 0.0016,
    "pull peak": 0.049,
    "pull residue": 0.0033,
    "spread error": 0.0047,
}


async def started(domain, chip):
    board = Board(domain, chip)
    await board.reset()
    return board


async def read_all(board):
    for register in random.sample(range(8), 8):
        await board.transfer(register)


def trimmed_mean(values):
    kept = sorted(values)[: len(values) - len(values) // 8]
    return sum(kept) / len(kept)


@cocotb.test()
async def registers_and_manual_mode(dut):
    domain = Reference(dut)
    board = await started(domain, *chips(1))
    await read_all(board)
    for register in random.sample(range(8), 8):
        pattern = random.getrandbits(32)
        for data in (pattern, pattern ^ 0xFFFFFFFF, 0xFFFFFFFF):
            await board.transfer(register, data & ~ENABLE if register == CONTROL else data)
            await board.wait(random.randrange(3))
            await read_all(board)
    await board.transfer(CONTROL, MANUAL)
    for bit in range(32):
        await board.transfer(CODES, 1 << bit)
        await board.wait(3)
    await read_all(await started(domain, *chips(1)))


@cocotb.test()
async def start_and_hop(dut):
    board = await started(Reference(dut), *chips(1))
    tester = Tester(board)
    with workload(results=START_EDGES + HOP_EDGES):
        await tester.start(channel())
        await tester.hop(channel())
    await board.transfer(CONTROL, ENABLE | INTERRUPT)
    await read_all(board)


@cocotb.test()
async def interruptions(dut):
    domain = Reference(dut)
    board = await started(domain, *chips(1))
    await board.transfer(FREQUENCY, channel())
    await board.transfer(CONTROL, ENABLE | INTERRUPT)
    await board.wait(random.randint(5, 40))
    board = await started(domain, *chips(1))
    await read_all(board)
    tester = Tester(board)
    await tester.start(channel())
    await tester.spread(random.randint(24, 40), random.randint(64, 127))
    await tester.control(ENABLE)
    await tester.hop(channel())
    await board.transfer(CONTROL, ENABLE | INTERRUPT)
    for clears in (STATUS, STATUS, STATUS, UNLOCKED):
        await board.transfer(FREQUENCY, channel())
        await board.wait(random.randrange(2))
        for _ in range(60):  # One of these may meet the edge at which `locked` rises.
            await board.transfer(clears, 2)
        await read_all(board)
    await tester.hop(channel())
    await tester.control(0)
    await board.wait(4)
    await read_all(board)
    await tester.start(channel())


@cocotb.test()
async def figures_of_merit(dut):
    domain, figures = Reference(dut), defaultdict(list)
    for chip in chips(CHIPS):
        tester = Tester(await started(domain, chip), figures)
        pulls = stratified(0.003, 0.006, 3)
        await tester.start(channel())
        for hop in range(1, 8):
            near_integer = hop in (4, 6)
            await tester.hop(channel(near_integer), near_integer)
            if hop in (3, 5, 7):
                await tester.pull(pulls.pop())
        await tester.spread(random.randint(24, 40), random.randint(64, 127))
    results = {name: trimmed_mean(figures[name]) for name in LIMITS}
    missed = [name for name in LIMITS if results[name] > LIMITS[name]]
    report = ", ".join(f"{name} {results[name]:.3g} (limit {LIMITS[name]})" for name in LIMITS)
    cocotb.log.info(report)
    if missed:
        fail(f"over the limit: {', '.join(missed)}. The figures are: {report}")
