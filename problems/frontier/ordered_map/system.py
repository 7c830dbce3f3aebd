"""The design's surroundings: the two streams, the RAM and the power controller."""

import random
from collections import deque
from typing import NamedTuple

from cocotb.clock import Clock
from domain import fail, number
from limits import FLUSH_EDGES, LIMITS, Stopwatch
from model import Model, Status
from streams import always

INPUTS = "rst s_axis_tvalid s_axis_tdata s_axis_tuser m_axis_tready flush_req ram_rdata"
OUTPUTS = (
    "s_axis_tready m_axis_tvalid m_axis_tdata m_axis_tuser flush_ack "
    "ram_en ram_we ram_addr ram_wdata"
)


class Image(NamedTuple):
    """The RAM after a flush, and the map that it stands for."""

    words: tuple
    values: dict


class Job(NamedTuple):
    command: tuple
    expected: tuple
    at_an_end: bool
    offered: int


class System:
    """Reads outputs at each rising edge, and changes inputs just after it."""

    def __init__(self, dut):
        self.capacity, self._latency = int(dut.CAPACITY.value), int(dut.LATENCY.value)
        self.limits, self.model = LIMITS[self.capacity], Model(self.capacity)
        self._pins = {name: dut[name] for name in f"{INPUTS} {OUTPUTS}".split()}
        self._edge, self._driven, self._now = dut.clk.rising_edge, {}, 0
        self._last_word = None
        for name in INPUTS.split():
            self._drive(name, int(name == "rst"))
        Clock(dut.clk, 10, "ns", impl="gpi").start(start_high=False)

    async def start(self, image=None):
        """Resets the design, and gives it `image` or a blank RAM."""
        words, values = image or ([0] * self.capacity, {})
        self._words = list(words)
        self.model.load(values)
        self._reads = deque([None] * (self._latency - 1))
        self.stopwatch = Stopwatch(self.limits)
        self._drive("rst", 1)
        self._drive("flush_req", 0)
        self._offer(None)
        for _ in range(2):
            await self._edge
        self._drive("rst", 0)

    async def flush(self):
        self._drive("flush_req", 1)
        for _ in range(FLUSH_EDGES):
            await self._quiet_cycle()
            if self._read("flush_ack"):
                break
        else:
            fail(f"`flush_ack` did not come within {FLUSH_EDGES} edges of `flush_req`")
        return Image(tuple(self._words), dict(self.model.values))

    async def power_cycle(self):
        await self.start(await self.flush())

    async def idle(self, cycles):
        for _ in range(cycles):
            await self._quiet_cycle()
            self._forbid_ack()

    async def run(self, commands, offers=None, takes=None, stop_after=None):
        """Plays `commands`, a generator that may look at the model as the last command left it.

        `offers` and `takes` are the paces of the streams. `stop_after` cycles, it gives up in
        mid-work, and a reset must follow.
        """
        offers, takes = offers or always(), takes or always()
        jobs, offering, shown = deque(), False, False
        begun, command = self._now, next(commands, None)
        last_taken = begun
        while (command or jobs) and self._now - begun != stop_after:
            if not offering:
                offering = bool(command) and next(offers)
                self._offer(command if offering else None)
                if offering:
                    at_an_end = self.model.is_at_an_end(command)
                    jobs.append(Job(command, self.model.apply(command), at_an_end, self._now))
                    command = next(commands, None)
            ready = next(takes)
            self._drive("m_axis_tready", int(ready))
            await self._edge
            self._serve_ram()
            self._forbid_ack()
            if offering and self._read("s_axis_tready"):
                offering = False
            valid = self._read("m_axis_tvalid")
            if valid and len(jobs) <= offering:
                fail("a result is offered, but no command that was taken is waiting for one")
            if shown and not valid:
                fail("`m_axis_tvalid` fell before the result was taken")
            if jobs and not shown:
                self._check_time(jobs[0], self._now - max(jobs[0].offered, last_taken), valid)
            if valid:
                self._check_result(jobs[0])
                shown = not ready
                if ready:
                    jobs.popleft()
                    last_taken = self._now
        self._offer(None)

    def _check_time(self, job, time, done):
        limit = self.stopwatch.limit(job.command, job.at_an_end) + self.stopwatch.allowance
        if done:
            self.stopwatch.add(time, job.at_an_end)
        elif time >= limit:
            fail(f"{job.command} has no result within its limit of {limit} cycles")

    def _check_result(self, job):
        status, entry = job.expected
        if (got := self._read("m_axis_tuser")) != status:
            fail(f"{job.command} gave the status {got}, but must give {status:d} ({status.name})")
        if status == Status.HIT and (got := self._read("m_axis_tdata")) != entry:
            fail(f"{job.command} gave the entry {got:#010x}, but must give {entry:#010x}")

    async def _quiet_cycle(self):
        await self._edge
        self._serve_ram()
        if self._read("m_axis_tvalid"):
            fail("a result is offered, but every command has had its result")

    def _forbid_ack(self):
        if self._read("flush_ack"):
            fail("`flush_ack` is high while `flush_req` is low")

    def _serve_ram(self):
        self._now += 1
        word = None
        if self._read("ram_en"):
            address = self._read("ram_addr")
            if address >= self.capacity:
                fail(f"`ram_addr` is {address}, but the RAM's last word is {self.capacity - 1}")
            if self._read("ram_we"):
                self._words[address] = self._read("ram_wdata")
            else:
                word = self._words[address]
        self._reads.append(word)
        word = self._reads.popleft()
        # New noise follows each word, which shows a late sample and costs little to simulate.
        if word is not None:
            self._drive("ram_rdata", word)
        elif self._last_word is not None:
            self._drive("ram_rdata", self._last_word * 0x9E3779B1 + 0x7F4A7C15 & 0xFFFFFFFF)
        self._last_word = word

    def _offer(self, command):
        if command is None and self._driven["s_axis_tvalid"] == 0:
            return
        op, key, value = command or (random.getrandbits(bits) for bits in (3, 16, 16))
        self._drive("s_axis_tvalid", int(command is not None))
        self._drive("s_axis_tuser", int(op))
        self._drive("s_axis_tdata", key << 16 | value)

    def _drive(self, name, value):
        if self._driven.get(name) != value:
            self._driven[name] = value
            self._pins[name].set(value)

    def _read(self, name):
        return number(name, self._pins[name].get())
