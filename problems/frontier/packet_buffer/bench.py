"""Plays writer, reader and RAM, and checks each rule of the specification at every edge."""

import contextlib
import math
import random
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cocotb
from cocotb.triggers import Timer, gather
from domain import Domain, fail
from streams import Sink, Source, always, bursts, steady

from pytest_hwgen import workload

INPUT = ("s_data", "s_count", "s_last", "s_urgent", "s_bad")
STORED, BAD, TOO_LONG, NO_ROOM = range(4)


class Beat(NamedTuple):
    data: int
    count: int
    last: int
    urgent: int
    length: int
    error: int

    def __str__(self):
        fields = ", ".join(f"{name} {value}" for name, value in self._asdict().items())
        return fields.replace(f"data {self.data}", f"data {self.data:#x}")


@dataclass
class Packet:
    number: int
    data: bytes
    urgent: bool
    bad: bool
    words: int = 0
    """Those that it has begun."""
    always_sure_of_room: bool = True
    taken_at: int = 0
    stored_at: int = 0
    """Each is the number of edges of `rclk` before that moment."""

    def __str__(self):
        return f"packet {self.number} ({len(self.data)} bytes{', urgent' * self.urgent})"


def reset_lengths(periods_ps, skew_ps, slow_cycles):
    """Each reset's own cycles, if it is to last `slow_cycles` from when both have begun."""
    starts = 0, skew_ps
    return [
        math.ceil((max(starts) + cycles * max(periods_ps) - start) / period)
        for start, period, cycles in zip(starts, periods_ps, slow_cycles, strict=True)
    ]


class System:
    """Each side is a coroutine. Their edges never coincide, so the order of events is clear."""

    def __init__(self, dut):
        self.dut, self.drops = dut, int(dut.DROP_WHEN_FULL.value)
        self.in_bytes, self.out_bytes = len(dut.s_data) // 8, len(dut.m_data) // 8
        self.word_bytes, self.words = len(dut.ram_rdata) // 8, 1 << len(dut.ram_raddr)
        self.capacity = self.words * self.word_bytes
        self.ram = [random.getrandbits(8 * self.word_bytes) for _ in range(self.words)]
        self.faulty = set(random.sample(range(256), 24))  # the first bytes of faulty words
        self.unfinished = deque(), deque()
        self.held, self.finished, self.crossing = 0, deque(), deque()
        self.arriving = self.current = None
        self.sent, self.excused_until, self.gap, self.writing = 0, 0, 0, True

    def packets(self, count, sizes, urgent=0.35, bad=0.1):
        """Each of `sizes` is the top of a range, in words, or "full" or "over"."""

        def size():
            kind = random.choice(sizes)
            if kind == "full":
                return self.capacity - random.choice((0, 0, 1, self.word_bytes))
            if kind == "over":
                return self.capacity + random.choice((1, 1, self.word_bytes, self.capacity + 3))
            return random.randint(1, kind * self.word_bytes)

        return [
            Packet(n, random.randbytes(size()), random.random() < urgent, random.random() < bad)
            for n in range(count)
        ]

    async def run(self, packets, periods_ps, writer, reader, retries=0.0, **options):
        """`abandon` ends with packets in flight. `measured` makes it the workload.

        `resets` gives how long `wrst` and `rrst` last, in cycles of the slower clock.
        """
        write_ps, read_ps = periods_ps
        self.w = Domain(self.dut, "wclk", write_ps, ("s_ready", "fate_valid", "ram_we"))
        self.source = Source(self.w, "s_valid", "s_ready", INPUT, writer)
        skew_ps = 2 * random.randrange(500) + 1
        await Timer(skew_ps, "ps")
        self.r = Domain(self.dut, "rclk", read_ps, ("m_valid", "ram_re"))
        self.sink = Sink(self.r, "m_valid", "m_ready", self._beat, reader, options.get("waits"))
        for name in ("m_retry", "ram_rdata", "ram_rerror"):
            self.r.drive(name, 0)
        for packet in packets:
            self._send(packet)
        w_reset, r_reset = reset_lengths(periods_ps, skew_ps, options.get("resets", (3, 3)))
        with workload(len(packets)) if options.get("measured") else contextlib.nullcontext():
            await gather(self._write(w_reset, options.get("abandon")), self._read(r_reset, retries))

    def _send(self, packet):
        for at in range(0, len(packet.data), self.in_bytes):
            part = packet.data[at : at + self.in_bytes]
            data = int.from_bytes(part + random.randbytes(self.in_bytes - len(part)), "little")
            last = at + self.in_bytes >= len(packet.data)
            urgent = random.getrandbits(1) if at else packet.urgent
            bad = packet.bad if last else random.getrandbits(1)
            self.source.queue.append((data, len(part), last, urgent, bad, packet, at))

    async def _write(self, reset_cycles, abandon):
        w, source = self.w, self.source
        await w.reset("wrst", reset_cycles)
        while len(source.queue) > 2 if abandon else self._has_work():
            await w.cycle()
            if w.read("ram_we"):
                text = w.bits("ram_wdata")  # lanes beyond the packet's end may be X
                self.ram[w.read("ram_waddr")] = int(text.replace("X", "0").replace("Z", "0"), 2)
            self._check_fate()
            while self.crossing and w.now - self.crossing[0][0] > 6:
                self.held -= self.crossing.popleft()[1]
            upcoming = source.offered or (source.queue[0] if source.queue else None)
            packet, at = upcoming[5:] if upcoming else (None, 0)
            opens = at % self.word_bytes == 0
            sure = not opens or self.held < self.words
            must = w.now > 2 and (self.drops or sure or at >= self.capacity)
            if not w.read("s_ready") and must:
                fail(
                    f"`s_ready` is low before byte {at} of a packet, with {self.held} of "
                    f"{self.words} words held. The rules on room say that it must be high"
                )
            if taken := source.step():
                packet.always_sure_of_room &= sure
                packet.words += opens
                self.held += opens
                if taken[2]:
                    self.arriving, packet.taken_at = packet, self.r.now
        self.writing = False

    def _has_work(self):
        return self.source.queue or self.source.offered or self.arriving or any(self.unfinished)

    def _check_fate(self):
        packet, self.arriving = self.arriving, None
        if self.w.read("fate_valid") != bool(packet):
            fail("`fate_valid` must be high at exactly the next edge after a last beat is taken")
        if not packet:
            return
        allowed = [STORED] + [NO_ROOM] * (self.drops and not packet.always_sure_of_room)
        if packet.bad or len(packet.data) > self.capacity:
            allowed = [BAD if packet.bad else TOO_LONG]
        if (fate := self.w.read("fate")) not in allowed:
            fail(f"`fate` is {fate} for {packet}, but the rules allow only {allowed}")
        if fate != STORED:
            self.held -= packet.words
            return
        packet.stored_at = self.r.now
        self.unfinished[packet.urgent].append(packet)
        if self.unfinished[not packet.urgent]:
            self.excused_until = self.r.now + 12

    async def _read(self, reset_cycles, retries):
        r, sink = self.r, self.sink
        await r.reset("rrst", reset_cycles)
        reading, answered, retry = None, False, False
        while self.writing:
            await r.cycle()
            answer = reading
            reading = self.ram[r.read("ram_raddr")] if r.read("ram_re") else None
            if answer is not None or answered:
                word = random.getrandbits(8 * self.word_bytes) if answer is None else answer
                r.drive("ram_rdata", word)
                r.drive("ram_rerror", word & 0xFF in self.faulty)
            answered = answer is not None
            while self.finished and r.now - self.finished[0][0] >= 4:
                self.crossing.append((self.w.now, self.finished.popleft()[1]))
            taken = sink.step()
            self._check_speed()
            if sink.fresh:
                self._check_offer(sink.offered)
            if taken:
                self._advance(taken, retry)
            if retries:  # likelier on a short packet, and often where it must not count
                length = len(self.current.data) if self.current else 1
                beats = 1 + length // self.out_bytes
                retry = random.random() < retries / beats
                r.drive("m_retry", retry)

    def _beat(self):
        read = self.r.read
        count = read("m_count")
        others = (read(name) for name in ("m_last", "m_urgent", "m_length", "m_error"))
        return Beat(read("m_data", (1 << 8 * count) - 1), count, *others)

    def _age(self, urgent):
        queue = self.unfinished[urgent]
        return self.r.now - queue[0].stored_at if queue else 0

    def _check_speed(self):
        age = max(self._age(False), self._age(True))
        self.gap = self.gap + 1 if self.sink.offered is None and age >= 8 else 0
        if self.gap > 12:
            fail("`m_valid` is low at 13 edges in a row, while a packet of age 8 or more waits")
        if self.gap and self.r.now > self.excused_until:
            fail(
                f"`m_valid` is low, though an unfinished packet has the age {age}, and the last 12 "
                "edges had no retry and no arrival beside the other class"
            )

    def _check_offer(self, beat):
        if not self.current:
            queue = self.unfinished[beat.urgent]
            if not queue:
                fail(f"a beat is offered ({beat}), but no packet of that class is stored")
            self.current = queue[0]
            if self.r.now - self.current.taken_at < 3:
                fail(f"{self.current} is offered sooner than a synchroniser would allow")
            if not beat.urgent and self._age(True) >= 6:
                fail(f"{self.current} is offered before an urgent one of the age {self._age(True)}")
        packet, at = self.current, self.sent
        part = packet.data[at : at + self.out_bytes]
        error = packet.data[at - at % self.word_bytes] in self.faulty
        flags = map(int, (at + len(part) == len(packet.data), packet.urgent))
        wanted = Beat(int.from_bytes(part, "little"), len(part), *flags, len(packet.data), +error)
        if beat != wanted:
            fail(f"the output has {beat}, but byte {at} of {packet} is due: {wanted}")

    def _advance(self, beat, retry):
        self.sent = 0 if retry or beat.last else self.sent + beat.count
        if retry:
            self.excused_until = self.r.now + 12
        elif beat.last:
            self.finished.append((self.r.now, self.unfinished[beat.urgent].popleft().words))
            self.current = None


ANY_SIZE = (1, 1, 1, 2, 2, 3, 3, 5, 5, 7, "full", "over")


@cocotb.test()
async def everything_at_once(dut):
    system = System(dut)
    packets = system.packets(50, ANY_SIZE)
    await system.run(packets, (10_000, 7_300), steady(0.8), bursts(40, 15), 0.3, abandon=True)


@cocotb.test()
async def a_slow_reader_fills_the_ram_with_short_packets(dut):
    system = System(dut)
    packets = system.packets(130, (1, 1, 1, 2), urgent=random.choice((0.1, 0.3)))
    await system.run(packets, (10_000, 11_700), always(), bursts(70, 60), 0.05, resets=(3, 12))


@cocotb.test()
@cocotb.parametrize(urgent=[0, 1])
async def one_class_at_full_speed(dut, urgent):
    system = System(dut)
    packets = system.packets(60, (1, 1, 1, 4), urgent, bad=0)
    await system.run(packets, (10_000, 10_300), always(), always(), measured=True)


@cocotb.test()
async def fast_reader(dut):
    system = System(dut)
    await system.run(system.packets(20, (1, 1, 2)), (29_000, 5_100), always(), always(), 0.3)


@cocotb.test()
async def fast_writer(dut):
    system = System(dut)
    packets = system.packets(16, (1, 2, 3, 4, "full"), urgent=0.5)
    writer = steady(0.15) if system.drops else always()
    await system.run(packets, (5_100, 29_000), writer, always(), 0.1, abandon=True)


@cocotb.test()
async def batches_behind_a_stalled_reader(dut):
    system = System(dut)
    packets = system.packets(70, (1, 1, 2, 6), urgent=0.5)
    await system.run(packets, (13_000, 9_100), bursts(14, 40), bursts(25, 30), resets=(12, 3))


@cocotb.test()
async def a_reader_that_waits_for_valid(dut):
    system = System(dut)
    packets = system.packets(12, (1, 2, "full", "over"), bad=0.25)
    await system.run(packets, (10_000, 6_100), always(), always(), 0.2, waits=True)
