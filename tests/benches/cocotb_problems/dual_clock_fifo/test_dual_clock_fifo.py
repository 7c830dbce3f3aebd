import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge, Timer

from pytest_hwgen import Cocotb, Problem, workload


async def start(dut, write_ns, read_ns):
    Clock(dut.wclk, write_ns, "ns").start()
    Clock(dut.rclk, read_ns, "ns").start()
    dut.push.value = dut.pop.value = dut.wrst_n.value = dut.rrst_n.value = 0
    await Timer(53, "ns")
    dut.wrst_n.value = dut.rrst_n.value = 1


async def write(dut, words, rate):
    for word in words:
        while True:
            dut.push.value, dut.wdata.value = random.random() < rate, word
            await RisingEdge(dut.wclk)
            if dut.push.value and not dut.full.value:
                break
    dut.push.value = 0


async def transfer(dut, words, rate):
    cocotb.start_soon(write(dut, words, rate))
    for number, word in enumerate(words):
        while True:
            dut.pop.value = random.random() < rate
            await RisingEdge(dut.rclk)
            if dut.pop.value and not dut.empty.value:
                break
        assert dut.rdata.value == word, f"word {number}"


@cocotb.test(timeout_time=20, timeout_unit="us")
@cocotb.parametrize((("write_ns", "read_ns"), [(10, 23), (23, 10)]))
async def keeps_order(dut, write_ns, read_ns):
    await start(dut, write_ns, read_ns)
    await transfer(dut, [random.getrandbits(4) for _ in range(30)], 0.7)


@cocotb.test(timeout_time=20, timeout_unit="us")
async def streams(dut):
    await start(dut, 10, 14)
    words = [random.getrandbits(4) for _ in range(32)]
    with workload(results=len(words)):
        await transfer(dut, words, 1)


test_dual_clock_fifo = Problem(
    spec="""
    A FIFO between two unrelated clocks. A rising edge of `wclk` with `push` and without `full` adds
    `wdata`. Unless `empty`, `rdata` is the oldest word, and a rising edge of `rclk` with `pop`
    removes it.
    """,
    bench=Cocotb("The resets are asynchronous and active low, and come together.", seeds=1),
)
