"""Feeds samples to the receiver, and holds its packets to the specification."""

import random
from typing import NamedTuple

from domain import Domain, fail
from streams import Sink, Source, always

LATENCY = 32
PATIENCE = 64


class Beat(NamedTuple):
    data: int
    last: int
    user: int


class Station:
    def __init__(self, dut):
        self.domain = Domain(dut, registered=["m_axis_tvalid"])

    async def reset(self, samples=None, takes=None, waits=False):
        """`samples` and `takes` are the paces of the two streams. Without them, nothing stalls."""
        domain, self._full_speed = self.domain, samples is None and takes is None
        ports = "s_axis_tvalid", "s_axis_tready", ["s_axis_tdata"]
        self._source = Source(domain, *ports, samples or always())
        ports = "m_axis_tvalid", "m_axis_tready", self._beat
        self._sink = Sink(domain, *ports, takes or always(), waits)
        domain.drive("s_axis_tvalid", random.getrandbits(1))
        await domain.reset()
        domain.drive("s_axis_tvalid", 0)
        self._taken = self._quiet = 0
        if await self._cycle():
            fail("a byte is offered straight after a reset")

    def _beat(self):
        return Beat(*(self.domain.read(f"m_axis_t{name}") for name in Beat._fields))

    async def _cycle(self, owed=False):
        await self.domain.cycle()
        offered, taken = self._source.offered, self._source.step()
        refused = offered and not taken
        if refused and self._full_speed:
            fail("`s_axis_tready` is low, but without stalls a sample must be taken at every edge")
        self._taken += bool(taken)
        beat = self._sink.step()
        self._quiet = self._quiet + 1 if (refused or owed) and not self._sink.offered else 0
        if self._quiet >= PATIENCE:
            cause = "a byte is owed" if owed else "a sample is refused"
            fail(f"no progress: `m_axis_tvalid` was low for {PATIENCE} edges while {cause}")
        return beat

    async def exact(self, air, stop=None):
        """Every byte must be right. It returns early once `stop` samples are taken."""
        due = [
            (Beat(byte, n == len(burst.payload) - 1, burst.user), centre, f"byte {n} of burst {k}")
            for k, burst in enumerate(air.bursts)
            for n, (byte, centre) in enumerate(zip(burst.payload, burst.centres, strict=True))
        ][::-1]
        self._source.queue.extend(zip(air.words))
        while self._taken < (stop or len(air.words)) or (due and not stop):
            owed = bool(due) and self._taken > due[-1][1] + LATENCY
            if owed and self._full_speed:
                fail(f"{due[-1][2]} did not come within {LATENCY} edges, on a clean link")
            if beat := await self._cycle(owed):
                if not due:
                    fail(f"{beat} belongs to no burst, but a clean link allows no false packet")
                expected, _, name = due.pop()
                if beat != expected:
                    fail(f"{name} is {beat}, but on a clean link it must be {expected}")

    async def errors(self, air):
        """Returns each burst's wrong bits (None if it is missed), and the false packets' count."""
        packets = [[]]
        self._source.queue.extend(zip(air.words))
        while self._taken < len(air.words):
            if beat := await self._cycle():
                packets[-1].append((self._taken - 1, beat))
                if beat.last:
                    packets.append([])
        errors = []
        for burst in air.bursts:
            packet = next((packet for packet in packets if _delivers(packet, burst)), None)
            errors.append(packet and _wrong_bits(packet, burst))
        return errors, sum(map(bool, packets)) - sum(count is not None for count in errors)


def _delivers(packet, burst):
    return (
        len(packet) == len(burst.payload)
        and packet[-1][1].last
        and all(
            beat.user == burst.user and abs(edge - centre) <= LATENCY
            for (edge, beat), centre in zip(packet, burst.centres, strict=True)
        )
    )


def _wrong_bits(packet, burst):
    pairs = zip(packet, burst.payload, strict=True)
    return sum((beat.data ^ byte).bit_count() for (_, beat), byte in pairs)
