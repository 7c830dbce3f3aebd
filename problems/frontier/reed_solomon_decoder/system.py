"""The decoder's surroundings from one reset to the next: streams, RAMs and scoreboard."""

import random
from collections import deque
from functools import cache
from typing import NamedTuple

from channel import Channel
from domain import Domain, fail
from galois import Field
from model import AMBIGUOUS, UNCORRECTABLE, decode
from streams import Sink, Source, always

PATIENCE = 300
LATENCY_SLACK = 8

field_of = cache(Field)


class Beat(NamedTuple):
    tdata: int
    tlast: int
    tuser: int


class Ram:
    def __init__(self, domain, prefix):
        self._domain, self._prefix, self._words = domain, prefix, {}
        self._width = domain.width(f"{prefix}rdata")
        domain.drive(f"{prefix}rdata", random.getrandbits(self._width))

    def step(self):
        domain, prefix = self._domain, self._prefix
        if domain.read(f"{prefix}re"):
            address = domain.read(f"{prefix}raddr")
            if address not in self._words:
                self._words[address] = random.getrandbits(self._width)
            domain.drive(f"{prefix}rdata", self._words[address])
        if domain.read(f"{prefix}we"):
            text = domain.bits(f"{prefix}wdata")
            if text.strip("01"):
                text = "".join(bit if bit in "01" else random.choice("01") for bit in text)
            self._words[domain.read(f"{prefix}waddr")] = int(text, 2)


class System:
    def __init__(self, dut):
        self.field, self.most_checks = field_of(int(dut.POLY.value)), int(dut.R.value)
        self.longest = self.field.size + 1
        self.channel = Channel(self.field)
        self.domain = Domain(dut, registered=["s_axis_tready", "m_axis_tvalid"])

    async def reset(self, source=None, sink=None, waits=False, timed=False):
        """`source` and `sink` are paces. `timed` checks the rules on line rate and latency."""
        domain, fields = self.domain, [f"s_axis_{name}" for name in Beat._fields]
        self.source = Source(domain, "s_axis_tvalid", "s_axis_tready", fields, source or always())
        self.sink = Sink(
            domain, "m_axis_tvalid", "m_axis_tready", self._read_beat, sink or always(), waits
        )
        self._rams = [Ram(domain, f"ram{n}_") for n in range(3)]
        self._timed, self._expected, self._deadlines = timed, deque(), deque()
        self._lengths, self._next_deadline = deque(), 0
        self._blocks_inside = self._idle = 0
        await domain.reset()

    def add(self, blocks):
        for block in blocks:
            words, verdict = decode(self.field, block)
            self._lengths.append(block.length)
            for i in range(block.length):
                last = int(i == block.length - 1)
                user = (random.getrandbits(4) if i else block.checks) << 2
                user |= (i in block.erased[0]) | (i in block.erased[1]) << 1
                self.source.queue.append(Beat(self._data(block.words, i), last, user))
                self._expected.append((Beat(self._data(words, i), last, verdict), i, block))

    async def drain(self):
        while self._expected:
            await self.cycle()

    async def wait(self, cycles):
        for _ in range(cycles):
            await self.cycle()

    async def cycle(self):
        await self.domain.cycle()
        for ram in self._rams:
            ram.step()
        offered, taken = self.source.offered, self.source.step()
        if self._timed and offered and not taken:
            fail("`s_axis_tready` is low while a beat is offered, against the rule on line rate")
        if taken and taken.tlast:
            self._block_arrived()
        left = self.sink.step()
        if left:
            self._check(left)
        elif self._timed and self._deadlines and self._deadlines[0] <= self.domain.now:
            _, i, block = self._expected[0]
            fail(f"beat {i} has not left by its deadline, against the rule on latency: {block}")
        if taken or left:
            self._idle = 0
        elif (offered or self._blocks_inside) and not self.sink.offered:
            self._idle += 1
            if self._idle > PATIENCE:
                fail(f"no beat has moved for {PATIENCE} edges, but the decoder must make progress")

    def _data(self, words, i):
        return words[0][i] | words[1][i] << self.field.bits

    def _read_beat(self):
        if not self._blocks_inside:
            fail("`m_axis_tvalid` is high, but no whole block is inside to have a result")
        return Beat(*(self.domain.read(f"m_axis_{name}") for name in Beat._fields))

    def _block_arrived(self):
        length = self._lengths.popleft()
        own = self.domain.now + length + 2 * self.most_checks + LATENCY_SLACK
        deadline = max(own, self._next_deadline)
        self._next_deadline = deadline + length
        self._deadlines.extend(range(deadline, self._next_deadline))
        self._blocks_inside += 1

    def _check(self, beat):
        expected, i, block = self._expected.popleft()
        self._deadlines.popleft()
        self._blocks_inside -= expected.tlast
        if beat != expected:
            rule = {
                UNCORRECTABLE: "no pair is within the radius",
                AMBIGUOUS: "two or more pairs are within the radius",
            }.get(expected.tuser, "exactly one pair is within the radius")
            fail(f"beat {i} left as {beat}, not {expected}: {rule}. The block has {block}")
