"""Plays the host, the path and the receiver."""

import itertools
import random

import cocotb
from bottleneck import EDGES, Bottleneck
from domain import Domain, fail
from engine import PSNS, Ack, Engine, Settings
from receiver import Receiver
from scenarios import CEILINGS, FIGURES, LIMITS, SCENARIOS
from streams import bursts, steady

from pytest_hwgen import workload

REGISTERED = ("s_axis_post_tready", "m_axis_tx_tvalid", "m_axis_done_tvalid")


class Connection:
    """The design on a path that has no bottleneck, but delays, loses and marks at random."""

    def __init__(self, engine):
        self.engine, self._receiver = engine, Receiver(engine)

    async def run(self, edges, trip, loss=0.0, ack_loss=0.0, marks=0.2):
        """`trip` is a range of edges."""
        engine = self.engine
        for _ in range(edges):
            transmission = await engine.cycle()
            if transmission and random.random() >= loss:
                due = engine.domain.now + random.randint(*trip)
                marked, vanishes = random.random() < marks, random.random() < ack_loss
                self._receiver.receive(transmission, marked, None if vanishes else due)
            self._receiver.step()


async def started(domain, lengths=(256,), paces=None, **changes):
    """Resets the design. Posts have the `lengths`, at random, and never run out."""
    settings = Settings(0, random.randrange(PSNS), 64, 255, 4, 200)._replace(**changes)
    engine = Engine(domain, settings, **(paces or {}))
    await engine.domain.reset()
    engine.posts.queue.extend((random.choice(lengths) - 1,) for _ in range(EDGES))
    return engine


@cocotb.test()
async def single_posts(dut):
    domain = Domain(dut, registered=REGISTERED)
    engine = await started(domain, first_psn=PSNS - 3, timeout=40)
    engine.posts.queue.clear()
    connection = Connection(engine)
    await connection.run(50, (1, 1))
    for tdata in (0, 1, 0x55, 0xAA, 0xFF):
        engine.posts.queue.append((tdata,))
        await connection.run(tdata + 16, (1, 6))
    engine.posts.queue.append((2,))
    await connection.run(90, (1, 1), loss=1)
    await connection.run(130, (1, 6))


@cocotb.test()
async def losses_under_stalls(dut):
    domain = Domain(dut, registered=REGISTERED)
    for control, first_psn in enumerate((PSNS - 90, PSNS // 2 - 50)):
        paces = {"post": steady(0.5), "tx": steady(0.8), "done": bursts(9, 9), "waits": control}
        engine = await started(
            domain, range(1, 20), paces, control=control, first_psn=first_psn, timeout=32
        )
        connection = Connection(engine)
        await connection.run(700, (1, 25), loss=0.15, ack_loss=0.15)
        await connection.run(300, (1, 3), loss=0.4, ack_loss=0.4)


@cocotb.test()
async def late_acknowledgements(dut):
    domain = Domain(dut, registered=REGISTERED)
    for window in (64, random.randint(3, 12)):
        paces = {"tx": bursts(60, 45 if window < 64 else 2)}
        connection = Connection(await started(domain, paces=paces, window=window, timeout=32))
        await connection.run(700, (window + 24, window + 40), loss=0.1)
        await connection.run(200, (1, 10), ack_loss=0.9)
        await connection.run(150, (1, 10), loss=0.03)


@cocotb.test()
async def races_with_the_timeout(dut):
    domain = Domain(dut, registered=REGISTERED)
    for window in (2, 6):
        connection = Connection(await started(domain, window=window, timeout=32))
        await connection.run(900, (26, 38), loss=0.15)


@cocotb.test()
async def exact_timeout(dut):
    """An acknowledgement just prevents the timeout, or just fails to. A later post shows which."""
    domain = Domain(dut, registered=REGISTERED)
    for timeout, late in itertools.product((32, 63, 64), (0, 1)):
        engine = await started(domain, timeout=timeout)
        engine.posts.queue.clear()
        engine.posts.queue.append((2,))
        while not (first := await engine.cycle()):
            pass
        while engine.quiet < timeout - 1 + late:
            await engine.cycle()
        engine.offer(Ack(first, expected=1, marked=0))
        for edge in range(24):
            await engine.cycle()
            if edge == 4:
                engine.posts.queue.append((0,))


@cocotb.test()
async def windows(dut):
    domain = Domain(dut, registered=REGISTERED)
    for window in (1, 2, 31, random.randint(33, 63), 64):
        connection = Connection(await started(domain, window=window, timeout=1023))
        await connection.run(window + 10, (window + 90, window + 90))
        await connection.run(110, (1, 5), loss=0.05)


@cocotb.test()
async def timeouts(dut):
    domain = Domain(dut, registered=REGISTERED)
    for control, timeout in ((0, random.randint(64, 127)), (1, 170), (0, 1023)):
        engine = await started(domain, control=control, window=5, timeout=timeout)
        connection = Connection(engine)
        await connection.run(timeout + (280 if control else 100), (1, 1), loss=1)
        await connection.run(20, (1, 5))


@cocotb.test()
async def progress_when_all_is_marked(dut):
    domain = Domain(dut, registered=REGISTERED)
    connection = Connection(await started(domain, control=1, timeout=400))
    await connection.run(700, (2, 4), loss=0.1, marks=1)
    await connection.run(700, (200, 300), marks=1)


@cocotb.test()
async def shaper(dut):
    domain = Domain(dut, registered=REGISTERED)
    for rate, burst in ((8, 2), (random.randint(33, 127), 15), (random.randint(128, 200), 5)):
        paces = {"tx": itertools.chain([False] * 100, itertools.repeat(True))}
        engine = await started(domain, paces=paces, rate=rate, burst=burst, control=rate == 8)
        await Connection(engine).run(220, (4, 8), loss=0.05, marks=0)


@cocotb.test()
async def fixed_rate(dut):
    domain = Domain(dut, registered=REGISTERED)
    for rate, burst in ((255, 2), (random.randint(64, 250), random.randint(2, 15))):
        engine = await started(domain, rate=rate, burst=burst)
        trip = random.randint(1, 48)
        await Connection(engine).run(400, (trip, trip), marks=0.5)
        if engine.issued < (least := 380 * rate // 256):
            fail(f"{engine.issued} packets in 400 edges at `cfg_rate` {rate}: the floor is {least}")


@cocotb.test()
async def lossy_transfer(dut):
    domain = Domain(dut, registered=REGISTERED)
    engine = await started(domain, control=1)
    receiver = Receiver(engine)
    path = Bottleneck(SCENARIOS["lossy"], receiver)
    with workload(results=400):
        while engine.sent < 400:
            transmission = await engine.cycle()
            path.step(engine.domain.now, transmission)
            receiver.step()
            if engine.domain.now == EDGES:
                fail(f'{engine.sent} packets in {EDGES} edges of "lossy" are far below its floor')


async def misses(domain, name):
    """Runs a scenario, and describes each limit that the design misses."""
    engine = await started(domain, control=1)
    receiver = Receiver(engine)
    path = Bottleneck(SCENARIOS[name], receiver)
    for now in range(1, EDGES + 1):
        path.step(now, await engine.cycle())
        receiver.step()
    figures = path.figures()
    return [
        f"{figure} is {figures[figure]:.2f}, {'over' if figure in CEILINGS else 'under'} {limit}"
        for figure, limit in zip(FIGURES, LIMITS[name], strict=True)
        if limit is not None
        and (figures[figure] > limit if figure in CEILINGS else figures[figure] < limit)
    ]


@cocotb.test()
async def scenarios(dut):
    domain = Domain(dut, registered=REGISTERED)
    missed = [f'"{name}": {miss}' for name in SCENARIOS for miss in await misses(domain, name)]
    if missed:
        fail(f"{len(missed)} limits are missed. " + "; ".join(missed))
