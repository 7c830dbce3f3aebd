"""Plays streams and the window RAM, and checks each output beat."""

import random
import struct
from collections import deque
from typing import NamedTuple

import cases
import cocotb
from domain import Domain, fail
from streams import Sink, Source, always, bursts, steady

from pytest_hwgen import workload

INPUT = ("in_data", "in_count", "in_last", "in_dictionary")


class Beat(NamedTuple):
    data: int
    count: int
    last: int
    status: int

    def __str__(self):
        data = self.data.to_bytes(4, "little")[: self.count].hex(" ")
        return f"{self.count} bytes [{data}]" + f", last, with status {self.status}" * self.last


class System:
    def __init__(self, dut, source_pace, sink_pace, waits=False):
        self.domain = domain = Domain(dut, registered=("in_ready", "out_valid", "ram_re", "ram_we"))
        self.source = Source(domain, "in_valid", "in_ready", INPUT, source_pace)
        self.sink = Sink(domain, "out_valid", "out_ready", self._beat, sink_pace, waits)
        self.ram = list(struct.unpack("<8192I", random.randbytes(32768)))
        self.open = deque()
        """The streams whose output is not complete."""
        self._given, self._reading, self._answered, self._dictionary = 0, None, False, b""
        domain.drive("ram_rdata", 0)

    async def run(self, streams, cycles=None):
        """With `cycles`, it stops early, and leaves work in flight for the next reset."""
        waiting, source, domain = deque(streams), self.source, self.domain
        progress, start = domain.now, domain.now
        while (waiting or self.open or source.queue or source.offered) and cycles != 0:
            if waiting and not source.queue and not (waiting[0].dictionary and self.open):
                self._send(waiting.popleft())
            await domain.cycle()
            self._step_ram()
            taken, beat = source.step(), self.sink.step()
            if self._dictionary and source.offered and source.offered[4]:
                self._load_dictionary()
            if beat:
                self._check(beat)
            if taken or self.sink.offered:
                progress = domain.now
            elif domain.now - progress > 1000:
                name = self.open[0].name if self.open else "bytes to discard"
                fail(f"no transfer for 1,000 cycles, at output byte {self._given} of: {name}")
            cycles = cycles and cycles - 1
        return domain.now - start - 1

    def _send(self, stream):
        self.open.append(stream)
        for at in range(0, len(stream.data), 4):
            part = stream.data[at : at + 4]
            data = int.from_bytes(part + random.randbytes(4 - len(part)), "little")
            size = random.getrandbits(16) if at else len(stream.dictionary)
            loads = at == 0 and bool(stream.dictionary)
            self.source.queue.append((data, len(part), at + 4 >= len(stream.data), size, loads))
        self._dictionary = self._dictionary or stream.dictionary

    def _load_dictionary(self):
        padded = random.randbytes(-len(self._dictionary) % 4) + self._dictionary
        self.ram[-len(padded) // 4 :] = struct.unpack(f"<{len(padded) // 4}I", padded)
        self._dictionary = b""

    def _step_ram(self):
        domain = self.domain
        answer, self._reading = self._reading, None
        address = domain.read("ram_raddr") if domain.read("ram_re") else None
        if address is not None:
            self._reading = self.ram[address]
        if domain.read("ram_we"):
            written = domain.read("ram_waddr")
            text = domain.bits("ram_wdata")  # lanes that are never used may be X
            self.ram[written] = int(text.replace("X", "0").replace("Z", "0"), 2)
            if written == address:
                self._reading = random.getrandbits(32)
        if answer is not None or self._answered:
            domain.drive("ram_rdata", random.getrandbits(32) if answer is None else answer)
        self._answered = answer is not None

    def _beat(self):
        read = self.domain.read
        count, last = read("out_count"), read("out_last")
        data = read("out_data", (1 << 8 * count) - 1)
        return Beat(data, count, last, read("out_status") if last else 0)

    def _check(self, beat):
        if not self.open:
            fail(f"the output has {beat}, but every stream is already complete")
        stream = self.open[0]
        part = stream.plain[self._given : self._given + 4]
        last = len(part) < 4
        wanted = Beat(int.from_bytes(part, "little"), len(part), last, stream.status * last)
        if beat != wanted:
            fail(
                f"at byte {self._given} the output has {beat}, but must have {wanted}. The stream: "
                f"{stream.name}, with a dictionary of {len(stream.dictionary)} bytes"
            )
        self._given = 0 if last else self._given + 4
        if last:
            self.open.popleft()


async def play(dut, streams, source_pace, sink_pace, waits=False, cycles=None):
    system = System(dut, source_pace, sink_pace, waits)
    await system.domain.reset()
    await system.run(streams, cycles)


async def race(system, stream):
    took = await system.run([stream])
    if took > stream.cost + 40:
        fail(f"{stream.name} took {took} cycles, but the table of costs allows {stream.cost} + 40")
    for _ in range(8):
        await system.domain.cycle()
        if system.domain.read("out_valid"):
            fail("`out_valid` is high, but every stream is already complete")


@cocotb.test()
async def all_block_types(dut):
    streams = [cases.mixed(kinds) for kinds in ("f", "s", "fsf", "sdf", "ffss", "fdsd")]
    await play(dut, streams, steady(0.8), steady(0.7))


@cocotb.test()
async def faults_between_good_streams(dut):
    streams = [*cases.quick_faults(), *(cases.mixed(kinds, 4) for kinds in "ffffss")]
    streams += [cases.cut_short(kinds) for kinds in ["f", "s", "fs", "sf"] * 4]
    random.shuffle(streams)
    await play(dut, streams, always(), bursts(30, 12))


@cocotb.test()
async def abandoned_by_a_reset(dut):
    await play(dut, [cases.mixed("ffd", 60)], always(), steady(0.3), cycles=random.randint(20, 150))


@cocotb.test()
async def speed(dut):
    system = System(dut, always(), always())
    await system.domain.reset()
    for stream in cases.timed():
        with workload(results=len(stream.plain)):
            await race(system, stream)


@cocotb.test()
async def slow_input(dut):
    streams = [cases.mixed("fsf", 12), cases.cut_short("d"), cases.compressed(), cases.mixed("sf")]
    await play(dut, streams, bursts(2, 14), always(), waits=True)


@cocotb.test()
async def unusual_dynamic_headers(dut):
    streams = [*cases.slow_faults(), cases.crossing_run(), cases.single_distance()]
    random.shuffle(streams)
    await play(dut, streams, always(), always())


@cocotb.test()
async def the_window_wraps(dut):
    system = System(dut, always(), always())
    await system.domain.reset()
    await race(system, cases.wrapping())


@cocotb.test()
async def speed_of_each_item(dut):
    system = System(dut, always(), always())
    await system.domain.reset()
    for stream in cases.one_cost_each():
        await race(system, stream)
