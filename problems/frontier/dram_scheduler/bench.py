"""Plays the AXI4 master, the two buffers and the DRAM."""

import random

import cocotb
import traffic
from datapath import Datapath
from device import Device
from domain import Domain, fail
from master import Burst, Master
from streams import bursts, steady
from traffic import PAGE, READ, WRITE

from pytest_hwgen import workload

TIMING = "CL CWL RCD RP RAS RTP WR CCD_L RRD_S RRD_L FAW WTR_S WTR_L RFC REFI"
REGISTERED = ("arready", "awready", "wready", "rvalid", "bvalid")


class System:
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

    async def run(self, work, unfinished=0):
        """It may leave some bursts in flight, for the next reset."""
        self.master.add(work)
        while self.master.unfinished > unfinished:
            await self.cycle()


async def started(dut, **options):
    system = System(dut, **options)
    await system.domain.reset()
    return system


@cocotb.test()
async def hazards_under_stalls(dut):
    system = await started(dut, data="early", **{c: steady(0.7) for c in ("ar", "aw", "w", "r", "b")})
    await system.run(traffic.crowded(110), unfinished=8)


@cocotb.test()
async def all_banks(dut):
    system = await started(dut)
    await system.run(traffic.scattered(90), unfinished=10)


@cocotb.test()
async def speed(dut):
    system = await started(dut)
    await system.cycle()
    for name, work, limits in traffic.workloads():
        limit, start = limits[system.read_words == 32], system.domain.now
        with workload(results=len(work)):
            await system.run(work)
        took = system.domain.now - start - 1
        print("TOOK", name, took, round(100*sum(b.beats for b in work)/took))
        if took > limit:
            fail(f'the workload "{name}" took {took} cycles, but its floor allows {limit}')
