"""The two halves of an AXI4 slave for full-width INCR bursts, which check the protocol."""

import random
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from domain import byte_mask, fail
from streams import Sink, Source

MOST_OPEN = 32


class Burst(NamedTuple):
    id: int
    addr: int
    beats: int

    def __str__(self):
        return f"{self.beats} beats at {self.addr:#x} with ID {self.id}"


class Beat(NamedTuple):
    data: int
    strb: int
    last: int


@dataclass
class _Open:
    id: int
    due: int
    responses: deque


def _burst_reader(domain, channel, data_bytes):
    def read():
        id, addr, length, size, kind = (
            domain.read(channel + field) for field in ("id", "addr", "len", "size", "burst")
        )
        if 1 << size != data_bytes or kind != 1:
            fail(f"`{channel}size` is {size} and `{channel}burst` {kind}: not full-width INCR")
        return Burst(id, addr, length + 1)

    return read


class _Responder:
    """Keeps the order within each ID. With `reorders`, it picks among the IDs for every beat."""

    def __init__(self, domain, source, latency, reorders):
        self._domain, self._source, self._open = domain, source, []
        self._latency, self._reorders = latency, reorders

    @property
    def has_room(self):
        return len(self._open) < MOST_OPEN

    def add(self, id, responses):
        due = self._domain.now + random.randint(*self._latency) - 1
        self._open.append(_Open(id, due, deque(responses)))

    def step(self):
        if self._open and not self._source.queue:
            candidates = self._open[:1]
            if self._reorders:
                candidates = {entry.id: entry for entry in reversed(self._open)}.values()
            if due := [entry for entry in candidates if entry.due <= self._domain.now]:
                entry = random.choice(due)
                self._source.queue.append(entry.responses.popleft())
                self._open = [other for other in self._open if other.responses]
        return self._source.step()


class ReadSlave:
    """`pace()` makes a pace for each channel. `latency` is a range, to a burst's first beat."""

    def __init__(self, domain, prefix, pace, latency, reorders=False, waits=False):
        reader = _burst_reader(domain, f"{prefix}ar", domain.width(f"{prefix}rdata") // 8)
        self.ar = Sink(domain, f"{prefix}arvalid", f"{prefix}arready", reader, pace(), waits)
        fields = [prefix + name for name in ("rid", "rdata", "rresp", "rlast")]
        source = Source(domain, f"{prefix}rvalid", f"{prefix}rready", fields, pace())
        self._responder = _Responder(domain, source, latency, reorders)

    def step(self, read):
        """`read(burst)` gives the (data, resp) of each beat, when the burst is taken.

        Returns the beat that was just taken, if any.
        """
        if burst := self.ar.step(self._responder.has_room):
            beats = enumerate(read(burst), 1)
            self._responder.add(burst.id, [(burst.id, *b, n == burst.beats) for n, b in beats])
        return self._responder.step()


class WriteSlave:
    """`waits_for` "data" takes an address only after its data, and "address" the reverse."""

    def __init__(self, domain, prefix, pace, latency, reorders=False, waits_for=None):
        def beat():
            strb = domain.read(f"{prefix}wstrb")
            data = domain.read(f"{prefix}wdata", byte_mask(strb))
            return Beat(data, strb, domain.read(f"{prefix}wlast"))

        reader = _burst_reader(domain, f"{prefix}aw", domain.width(f"{prefix}wstrb"))
        self.aw = Sink(domain, f"{prefix}awvalid", f"{prefix}awready", reader, pace())
        self.w = Sink(domain, f"{prefix}wvalid", f"{prefix}wready", beat, pace())
        self.beats = []
        """Those taken so far of a burst that is not complete."""
        fields = [f"{prefix}bid", f"{prefix}bresp"]
        source = Source(domain, f"{prefix}bvalid", f"{prefix}bready", fields, pace())
        self._responder = _Responder(domain, source, latency, reorders)
        self._addresses, self._data, self._waits_for = deque(), deque(), waits_for

    def step(self, write):
        """`write(burst, beats)` gives (resp, note). Returns the note of a response just taken."""
        room = self._responder.has_room and (self._waits_for != "data" or bool(self._data))
        if burst := self.aw.step(room):
            self._addresses.append(burst)
        if beat := self.w.step(self._waits_for != "address" or bool(self._addresses)):
            self.beats.append(beat)
            if beat.last:
                self._data.append(self.beats)
                self.beats = []
        if self._addresses:
            burst, count = self._addresses[0], len(self._data[0] if self._data else self.beats)
            if count != burst.beats if self._data else count >= burst.beats:
                fail(f"`wlast` must mark the last beat, and only that, of the write of {burst}")
            if self._data:
                response = write(self._addresses.popleft(), self._data.popleft())
                self._responder.add(burst.id, [(burst.id, *response)])
        taken = self._responder.step()
        return taken and taken[2]
