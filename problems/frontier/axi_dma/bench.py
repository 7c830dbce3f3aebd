"""Plays software and memory, and checks every burst against the golden model."""

import random
from collections import deque

import cocotb
from axi import Beat, Burst, ReadSlave, WriteSlave
from domain import Domain, fail
from jobs import Memory, Places, mixed, plain
from streams import always, bursts, steady

from pytest_hwgen import workload

HANDSHAKES = ("arvalid", "rready", "awvalid", "wvalid", "bready")


class System:
    def __init__(self, dut, order, reading, writing, write_errors=0.15):
        """`reading` and `writing` are the arguments of the slave's two halves."""
        self.domain = domain = Domain(dut, registered=["head", *(f"m_axi_{n}" for n in HANDSHAKES)])
        self.size, self.slots = domain.width("m_axi_wstrb"), 1 << order
        self.reader = ReadSlave(domain, "m_axi_", *reading)
        self.writer = WriteSlave(domain, "m_axi_", *writing)
        self.places, self.memory, self.golden = Places(), Memory(), Memory()
        self.base, self.write_errors = self.places.take(16 * self.slots, 0.7) & ~15, write_errors
        self.jobs, self.head, self.progress = [], 0, 0
        # By ID, the bursts that are still to be offered, with their jobs.
        self.reads, self.writes = (deque(), deque()), (deque(), deque())
        self.read_offer = self.write_offer = None  # the cycle of the last new offer
        self.reading, self.write_offers = None, deque()
        self.finished = []
        """For each descriptor, the cycle in which the response to its status write was taken."""
        domain.drive("ring_base", self.base)
        domain.drive("ring_order", order)
        domain.drive("tail", 0)

    def post(self, job):
        job.number = len(self.jobs)
        self.jobs.append(job)
        job.plan(self.golden, self.size)
        address = self.base + 16 * (job.number % self.slots)
        self.memory.update(enumerate(job.encoded(), address))
        self.reads[1].append((Burst(1, address, 16 // self.size), job, 0))
        first_word = job.source // self.size
        self.reads[0].extend((b, job, b.addr // self.size - first_word) for b in job.reads)
        self.writes[0].extend((burst, job, beats) for burst, beats in job.writes)
        self.writes[1].append((Burst(1, address + 16 - self.size, 1), job, None))
        self.domain.drive("tail", len(self.jobs) % 256)

    async def run(self, jobs, rate=1.0, unfinished=0):
        """Posts the jobs as there is room. It may leave some in flight, for the next reset."""
        waiting = deque(jobs)
        while waiting or self.head < len(self.jobs) - unfinished:
            if waiting and random.random() < rate:
                room = self.slots - len(self.jobs) + self.head
                for _ in range(
                    min(len(waiting), room, room if rate == 1 else random.randint(1, 9))
                ):
                    self.post(waiting.popleft())
            await self.cycle()

    async def cycle(self):
        domain, writer = self.domain, self.writer
        await domain.cycle()
        self._check_head()
        read_beat = self.reader.step(self._read)
        self._note_read_offer()
        inside_burst = bool(writer.beats)
        answered = writer.step(self._write)
        self._note_write_offer()
        if inside_burst and writer.w.offered is None:
            fail("`m_axi_wvalid` is low inside a burst. It must stay high up to the last beat")
        if answered:
            self._complete(*answered)
        if read_beat or answered or writer.w.fresh or self.head == len(self.jobs):
            self.progress = domain.now
        elif domain.now - self.progress >= 300:
            fail(f"no transfer for 300 cycles, while {self.jobs[self.head]} is unfinished")

    def _check_head(self):
        now, seen = self.domain.now, self.domain.read("head")
        if seen != self.head % 256:
            self.head, self.progress = self.head + (seen - self.head) % 256, now
        if self.head > len(self.finished):
            fail(
                f"`head` is {seen}, but only {len(self.finished)} status writes have been answered"
            )
        if self.head < len(self.finished) and now - self.finished[self.head] >= 8:
            fail(f"`head` is still {seen}, 8 cycles after that descriptor's status was answered")

    def _expected(self, kind, burst, queues):
        self.progress = self.domain.now
        if not queues[burst.id]:
            fail(f"a {kind} of {burst} is offered, but no descriptor up to `tail` calls for one")
        wanted, job, detail = queues[burst.id].popleft()
        if burst != wanted:
            fail(f"a {kind} of {burst} is offered, but the next must be {wanted}, for {job}")
        return job, detail

    def _note_read_offer(self):
        if not self.reader.ar.fresh or self.read_offer == self.domain.now:
            return
        burst, self.read_offer = self.reader.ar.offered, self.domain.now
        self.reading = job, _ = self._expected("read", burst, self.reads)
        earlier = self.jobs[self.head : job.number] if job.fence and burst.id == 0 else []
        if open_job := next((other for other in earlier if other.unanswered), None):
            fail(f"{job} has FENCE, but reads before the writes of {open_job} are all answered")

    def _read(self, burst):
        self._note_read_offer()  # it may be taken in its first cycle
        job, first = self.reading
        bad = (job.bad_fetch_beat,) if burst.id else job.bad_read_words
        for n in range(burst.beats):
            if first + n in bad:
                yield random.getrandbits(8 * self.size), random.choice((2, 3))
            else:
                yield self.memory.word(burst.addr + n * self.size, self.size), 0

    def _note_write_offer(self):
        if not self.writer.aw.fresh or self.write_offer == self.domain.now:
            return
        burst, self.write_offer = self.writer.aw.offered, self.domain.now
        job, beats = self._expected("write", burst, self.writes)
        if burst.id:
            if job.unanswered:
                fail(f"the status of {job} is offered before its data writes are all answered")
            spare = self.size - 4
            beats = [Beat(job.status << 8 * spare, 15 << spare, 1)]
        self.write_offers.append((job, beats))

    def _write(self, burst, beats):
        self._note_write_offer()
        job, wanted = self.write_offers.popleft()
        for n, (beat, right) in enumerate(zip(beats, wanted, strict=True)):
            if beat != right:
                fail(
                    f"the {'status' if burst.id else 'data'} write to "
                    f"{burst.addr + n * self.size:#x} has {beat.data:#x} with strobes "
                    f"{beat.strb:b}, but {job} needs {right.data:#x} with {right.strb:b}"
                    + ", since a read failed"
                    * (job.status >> 16 & 1)
                )
        response = random.choice((2, 3)) if random.random() < self.write_errors else 0
        return response, (job, burst, beats, response)

    def _complete(self, job, burst, beats, response):
        """A write takes effect only now, so a read that comes too early gets old data."""
        if burst.id:
            self.finished.append(self.domain.now)
            return
        job.unanswered -= 1
        job.status |= bool(response) << 17
        for n, beat in enumerate(beats):
            self.memory.write(burst.addr + n * self.size, beat, self.size)


async def copy(dut, order, count, reading, writing, rate=1.0, longest=40, unfinished=0):
    system = System(dut, order, reading, writing)
    await system.domain.reset()
    await system.run(mixed(system.places, count, system.size, longest), rate, unfinished)


async def timed(system, name, jobs):
    start = system.domain.now
    await system.run(jobs)
    cost = sum(sum(burst.beats for burst in job.reads) + 16 // system.size + 1 for job in jobs)
    if (took := system.domain.now - start - 1) > cost + 80:
        fail(f"{len(jobs)} {name} took {took} cycles, but the floor allows {cost} + 80")


@cocotb.test()
async def stalls_and_reordering(dut):
    timing = (lambda: steady(0.7), (1, 12), True)
    await copy(dut, 5, 60, timing, timing, rate=0.1, unfinished=4)


@cocotb.test()
async def speed(dut):
    system = System(dut, 7, (always, (8, 8)), (always, (8, 8)), write_errors=0)
    size, domain = system.size, system.domain
    await domain.reset()
    batches = {
        "descriptors of a few bytes": [random.randint(1, size) for _ in range(128)],
        "descriptors of mixed lengths": [
            random.randint(1, random.choice((2, 4, 4, 8, 40)) * size) for _ in range(110)
        ],
        "long descriptors": [random.randint(16 * size, 24 * size) for _ in range(24)] + [1100],
    }
    for name, lengths in batches.items():
        with workload(results=len(lengths)):
            await timed(system, name, plain(system.places, lengths))


@cocotb.test()
async def speed_at_the_lowest_costs(dut):
    system = System(dut, 7, (always, (8, 8)), (always, (8, 8)), write_errors=0)
    size = system.size
    await system.domain.reset()
    await timed(system, "empty descriptors", plain(system.places, [0] * 128))
    jobs = plain(system.places, [2] * 128)
    for job in jobs:
        job.source &= -size
        job.destination |= 4095
    await timed(system, "descriptors that read one word and write two bursts", jobs)
    lengths = [16 * size if n % 8 == 0 else 1 for n in range(128)]
    await timed(system, "descriptors, of which every eighth is long", plain(system.places, lengths))


@cocotb.test()
async def slow_writes_that_take_data_first(dut):
    writing = (lambda: bursts(20, 25), (1, 40), True, "data")
    await copy(dut, 6, 32, (always, (1, 2), True), writing, longest=90, unfinished=2)


@cocotb.test()
async def slow_reads_and_writes_that_take_the_address_first(dut):
    reading = (lambda: bursts(6, 8), (1, 25), True, True)
    await copy(dut, 3, 28, reading, (always, (1, 1), False, "address"), longest=20)


@cocotb.test()
async def late_write_responses(dut):
    await copy(dut, 4, 40, (always, (1, 1)), (always, (50, 90), True), longest=80)


@cocotb.test()
@cocotb.parametrize(order=[0, 1, 2])
async def small_ring(dut, order):
    system = System(dut, order, (always, (1, 1)), (always, (1, 1)))
    await system.domain.reset()
    await system.run(mixed(system.places, 7, system.size, 4))
    for _ in range(20):  # nothing more may happen
        await system.cycle()


@cocotb.test()
async def long_descriptor(dut):
    """It needs every bit of the length and the status, and has no cycle to spare between bursts."""
    system = System(dut, 2, (always, (8, 8)), (always, (8, 8)), write_errors=0)
    await system.domain.reset()
    length = (1 << 15) + random.randrange(64)
    await timed(system, "long descriptor", plain(system.places, [length]))
