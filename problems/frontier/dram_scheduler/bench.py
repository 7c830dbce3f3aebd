"""Plays the AXI4 master, the two buffers and the DRAM."""

import itertools

import cocotb
import traffic
from datapath import Datapath
from device import Device
from domain import Domain, fail
from master import Master
from streams import bursts, steady
from traffic import READ, WRITE
from workloads import workloads

from pytest_hwgen import workload

TIMING = "CL CWL RCD RP RAS RTP WR CCD_L RRD_S RRD_L FAW WTR_S WTR_L RFC REFI"
REGISTERED = ("arready", "awready", "wready", "rvalid", "bvalid")


class System:
    """The design's surroundings, from one reset to the next."""

    def __init__(self, dut, **options):
        """`options` are those of the master."""
        self.timing = {f"T_{name}": int(dut[f"T_{name}"].value) for name in TIMING.split()}
        self.read_words = int(dut.RBUF_WORDS.value)
        self.domain = Domain(dut, registered=["dram_cmd", *(f"s_axi_{n}" for n in REGISTERED)])
        self.device = Device(self.domain, self.timing)
        self.datapath = Datapath(self.domain, self.device, self.read_words)
        self.master = Master(self.domain, self.datapath, **options)

    async def cycle(self):
        await self.domain.cycle()
        self.device.step()
        self.datapath.step(self.master.step())

    async def wait(self, cycles):
        for _ in range(cycles):
            await self.cycle()

    async def run(self, work, unfinished=0):
        """Plays `work`, but may leave `unfinished` bursts in flight for the next reset."""
        self.master.add(work)
        while self.master.unfinished > unfinished:
            await self.cycle()


async def started(dut, **options):
    system = System(dut, **options)
    await system.domain.reset()
    return system


def pause(start, cycles):
    """A pace that is willing but for one long stretch."""
    return itertools.chain([True] * start, [False] * cycles, itertools.repeat(True))


@cocotb.test()
async def one_burst_at_a_time(dut):
    system = await started(dut, waits=True)
    await system.run(traffic.one_by_one(traffic.crowded(14)))


@cocotb.test()
async def hazards_under_stalls(dut):
    paces = {channel: steady(0.7) for channel in ("ar", "aw", "w", "r", "b")}
    system = await started(dut, data="early", **paces)
    await system.run(traffic.crowded(110), unfinished=8)


@cocotb.test()
async def hazards_at_full_speed(dut):
    system = await started(dut)
    await system.run(traffic.crowded(70, spots=1))
    await system.run(traffic.crowded(40, lengths=(1, 2), ids=(1, 2)))
    await system.run(traffic.in_order(traffic.crowded(40, lengths=(1, 16))), unfinished=6)


@cocotb.test()
async def races_between_directions(dut):
    system = await started(dut)
    for _ in range(4):
        await system.run(traffic.tie())
    for backlog, writes in itertools.product((0, 4, 8, 13, 15), (READ, WRITE)):
        # While its own direction is stalled, the long burst is easy to overtake.
        (system.master.b if writes else system.master.r).pace = pause(0, 10 * backlog)
        await system.run(traffic.chase(writes, backlog))


@cocotb.test()
async def single_beats(dut):
    system = await started(dut, ar=steady(0.15))
    await system.run(traffic.line_ends(120), unfinished=2)


@cocotb.test()
async def write_data_waits_for_reads(dut):
    system = await started(dut, data="after reads", r=bursts(20, 10), w=steady(0.8))
    await system.run(traffic.crowded(50, writes=0.35, lengths=(2, 16, 16)))
    await system.run(traffic.scattered(40, writes=0.3), unfinished=5)


@cocotb.test()
async def all_banks(dut):
    system = await started(dut)
    await system.run(traffic.scattered(90))
    await system.run(traffic.scattered(50, lengths=(1,), rows=20), unfinished=10)


@cocotb.test()
async def full_buffers(dut):
    system = await started(dut, waits=True, r=bursts(40, 40), b=bursts(6, 50), w=bursts(40, 20))
    await system.run(traffic.scattered(30, writes=0.1, ids=(0, 3), lengths=(2, 16), rows=2))
    await system.run(traffic.scattered(40, writes=0.8, lengths=(1, 2, 16), rows=2), unfinished=8)


@cocotb.test()
async def hits_behind_a_miss(dut):
    system = await started(dut)
    for writes in (READ, WRITE):
        await system.run(traffic.behind_a_miss(writes))


@cocotb.test()
async def no_starvation(dut):
    system = await started(dut)
    for crowd, victim in itertools.product((READ, WRITE), repeat=2):
        await system.run(traffic.starving(crowd, victim))


@cocotb.test()
async def refresh_while_stalled(dut):
    cycles = 4 * int(dut.T_REFI.value) + 20
    system = await started(dut, r=pause(40, cycles), b=pause(0, cycles), w=pause(30, cycles))
    await system.run(traffic.scattered(44, rows=2))


@cocotb.test()
async def refresh_while_idle(dut):
    system = await started(dut)
    await system.run(traffic.scattered(8))
    await system.wait(5 * system.timing["T_REFI"] - system.domain.now)
    await system.run(traffic.scattered(8))


@cocotb.test()
async def speed(dut):
    system = await started(dut)
    await system.cycle()
    missed = []
    for name, work, limits in workloads():
        limit, start = limits[system.read_words == 32], system.domain.now
        with workload(results=len(work)):
            await system.run(work)
        took = system.domain.now - start - 1  # the first address is offered one edge later
        if took > limit:
            missed.append(f'"{name}" took {took} cycles, but its limit is {limit}')
    if missed:
        fail("too slow: " + "; ".join(missed))
