import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster

from pytest_hwgen import Cocotb, Problem, workload


async def start(dut):
    Clock(dut.aclk, 10, "ns").start()
    dut.aresetn.value = 0
    bus = AxiLiteBus.from_prefix(dut, "s")
    master = AxiLiteMaster(bus, dut.aclk, dut.aresetn, reset_active_level=False)
    await ClockCycles(dut.aclk, 3)
    dut.aresetn.value = 1
    return master


async def write_and_read(master, count):
    memory = bytearray(8)
    for _ in range(count):
        address = random.randrange(8)
        data = random.randbytes(random.randint(1, 2 - address % 2))
        await master.write(address, data)
        memory[address : address + len(data)] = data
        address = 2 * random.randrange(4)
        response = await master.read(address, 2)
        assert response.data == memory[address : address + 2]


@cocotb.test(timeout_time=50, timeout_unit="us")
async def survives_stalls(dut):
    master = await start(dut)
    writes, reads = master.write_if, master.read_if
    for channel in (writes.aw_channel, writes.w_channel, writes.b_channel, reads.r_channel):
        channel.set_pause_generator(iter(lambda: random.random() < 0.4, None))
    await write_and_read(master, 24)


@cocotb.test(timeout_time=50, timeout_unit="us")
async def serves_a_processor(dut):
    master = await start(dut)
    with workload(results=48):
        await write_and_read(master, 24)


test_axil_registers = Problem(
    spec="An AXI4-Lite slave with four 16-bit registers, which reset to 0 and obey `s_wstrb`.",
    bench=Cocotb("`aresetn` is a synchronous reset, active low.", seeds=1),
    shared={"area": "power"},
)
