"""Checks the exact rules under random traffic, and then measures the workloads."""

import contextlib
import itertools
import random

import cocotb
from domain import fail
from limits import LIMITS
from links import (
    ADAPTIVE,
    ESCAPE,
    LOCAL,
    PORTS,
    URGENT,
    VCS,
    QueueSender,
    RandomSender,
    Receiver,
)
from streams import always, bursts, steady
from system import System
from workloads import EDGES, HERE, WORKLOADS, draw

from pytest_hwgen import workload


def never():
    return itertools.repeat(False)


async def start(system, here, sending, receiving, lengths=range(1, 9), wanted=PORTS):
    """`sending(port, vc)` and `receiving(port, vc)` make the paces."""
    await system.reset(here)
    system.senders = [
        RandomSender(system.latency, here, port, [sending(port, vc) for vc in VCS], lengths, wanted)
        for port in PORTS
    ]
    system.receivers = [
        Receiver(system.latency, [receiving(port, vc) for vc in VCS]) for port in PORTS
    ]


def inner_node():
    return random.randint(1, 6), random.randint(1, 6)


def full_speed(port, vc):
    return always()


@cocotb.test()
async def routes_from_every_row_and_column(dut):
    system = System(dut)
    for here in enumerate(random.sample(range(8), 8)):
        await start(system, here, full_speed, full_speed, lengths=(1, 1, 1, 2))
        await system.run(30)


@cocotb.test()
async def pauses_and_stalls(dut):
    system = System(dut)
    await start(system, inner_node(), lambda *_: bursts(12, 12), lambda *_: bursts(20, 25))
    await system.run(220)


@cocotb.test()
async def light_traffic_drains(dut):
    def sending(port, vc):
        return itertools.chain(itertools.islice(steady(0.1), 50), never())

    system = System(dut)
    await start(system, inner_node(), sending, full_speed, lengths=(1, 1, 2, 3))
    await system.run(120)


@cocotb.test()
async def blocked_channels_do_not_block_others(dut):
    system = System(dut)
    for blocked in ([ADAPTIVE], [URGENT], [ESCAPE, ADAPTIVE]):

        def receiving(port, vc, blocked=blocked):
            return never() if vc in blocked else always()

        await start(system, inner_node(), full_speed, receiving, lengths=(1, 2, 3))
        await system.run(100)


@cocotb.test()
async def no_starvation(dut):
    system = System(dut)
    await start(system, inner_node(), full_speed, full_speed, (1, 8), [LOCAL])
    await system.run(160)
    # A crowd of short packets competes for credits that come back one at a time.
    output = random.choice(PORTS)
    await start(system, inner_node(), full_speed, lambda *_: steady(0.5), (1,), [output])
    await system.run(220)


async def measure(system, work):
    """Throughput, share, mean latency and tail latency."""
    traffic = draw(work)
    await system.reset(HERE, noise=random.Random(0))
    system.senders = [
        QueueSender(system.latency, bulk, urgent)
        for bulk, urgent in zip(traffic.bulk, traffic.urgent, strict=True)
    ]
    system.receivers = [
        Receiver(system.latency, [(not stalled for stalled in pattern) for pattern in patterns])
        for patterns in traffic.stalled
    ]
    await system.run(EDGES)
    flits = [system.board.inputs[port].bulk_flits for port in PORTS if traffic.bulk[port]]
    latencies = sorted(
        system.board.finished.get((port, created), EDGES) - created
        for port in PORTS
        for created, *_ in traffic.urgent[port]
    )
    tail = latencies[(95 * len(latencies) - 1) // 100]
    return sum(flits), min(flits), sum(latencies) / len(latencies), tail


@cocotb.test()
async def performance(dut):
    system, missed = System(dut), []
    for work in WORKLOADS:
        with workload(results=EDGES) if work.name == "even" else contextlib.nullcontext():
            figures = await measure(system, work)
        limits = LIMITS[system.slots][work.name]
        names = ("throughput", "share", "mean", "tail")
        for name, figure, limit, sign in zip(names, figures, limits, "<<>>", strict=True):
            if figure < limit if sign == "<" else figure > limit:
                missed.append(f'"{work.name}" {name} {round(figure, 3)} {sign} {limit}')
    if missed:
        fail("performance limits missed: " + "; ".join(missed))
