"""A master, which checks every response that it is given."""

from collections import deque

from burst import ATOMIC, READ
from domain import fail
from lanes import DECERR, Lane
from streams import always

MOST_OPEN = 12
MOST_HELD = 6


class Master:
    """`paces` has a function for each channel that pauses, which makes its pace."""

    def __init__(self, system, index, paces=None, waits=False):
        self._system, self._index, self.most_open = system, index, MOST_OPEN
        lane, paces = Lane(system.domain, "s", index), paces or {}
        self.ar, self.aw, self.w = (
            lane.source(name, paces.get(name, always)()) for name in ("ar", "aw", "w")
        )
        self.r, self.b = (lane.sink(name, paces.get(name, always)(), waits) for name in "rb")
        self.to_read, self.to_write = deque(), deque()
        self.reads, self.writes = [], []
        """The bursts that have been started and have not finished, oldest first."""
        self.held = 0
        """Write beats in the crossbar."""

    def add(self, burst):
        (self.to_write if burst.writes else self.to_read).append(burst)

    def is_in_turn(self, burst):
        """Whether no earlier burst of its direction and ID is still open."""
        among = self.writes if burst.writes else self.reads
        return next(other for other in among if other.id == burst.id) is burst

    def step(self):
        """Returns whether anything was taken."""
        r, b = self.r.step(), self.b.step()
        if self.r.fresh:
            self._r_burst = self._check_beat(self.r.offered)
        if self.b.fresh:
            self._b_burst = self._check_response(self.b.offered)
        if r:
            self._r_burst.r_to_master += 1
            if self._r_burst.region < len(self._system.slaves):
                self._system.slaves[self._r_burst.region].held -= 1
            self._retire(self._r_burst)
        if b:
            self._b_burst.b_to_master = True
            self._retire(self._b_burst)
        if self.to_write and not self.aw.queue:
            self._start(self.to_write, self.writes)
        if self.to_read and not self.ar.queue:
            self._start(self.to_read, self.reads)
        ar, aw, w = self.ar.step(), self.aw.step(), self.w.step()
        for address in (ar, aw):
            if address:
                address[-1].taken = self._system.domain.now
        if w:
            w[-1].w_from_master += 1
            self.held += w[-1].region < len(self._system.slaves)
        return r or b or ar or aw or w

    def _start(self, waiting, started):
        burst = waiting[0]
        if len(started) >= self.most_open:
            return
        for other in self.reads + self.writes:
            if other.id == burst.id and ATOMIC in (burst.kind, other.kind):
                return
        started.append(waiting.popleft())
        self._system.place(burst)
        address = burst.id, burst.addr, burst.beats - 1
        if burst.kind == READ:
            self.ar.queue.append((*address, burst))
        else:
            self.aw.queue.append((*address, burst.kind == ATOMIC, burst))
            beats = enumerate(burst.wdata, 1)
            self.w.queue.extend((data, n == burst.beats, burst) for n, data in beats)

    def _retire(self, burst):
        if burst.finished:
            (self.writes if burst.writes else self.reads).remove(burst)
            del self._system.in_flight[burst.addr]

    def _check_beat(self, beat):
        for burst in self.reads + self.writes:
            if burst.id == beat.id and burst.reads and burst.r_to_master < burst.beats:
                break
        else:
            fail(f"master {self._index} is offered a read beat with ID {beat.id}, but awaits none")
        n, mapped = burst.r_to_master, burst.region < len(self._system.slaves)
        if not burst.taken or (mapped and burst.r_from_slave <= n):
            fail(
                f"a read beat is offered, but the next of its ID is beat {n} of {burst}, which "
                "has not been answered. Responses with one ID come in the order of their addresses"
            )
        if burst.r_from_slave == n + 1 and burst.r_left_slave == self._system.domain.now:
            fail(f"beat {n} of {burst} is offered before the edge that takes it from the slave")
        expected = (*(burst.rdata[n] if mapped else (0, DECERR)), int(n + 1 == burst.beats))
        if beat[1:] != expected:
            fail(f"beat {n} of {burst} has (data, resp, last) {beat[1:]}, and not {expected}")
        return burst

    def _check_response(self, response):
        for burst in self.writes:
            if burst.id == response.id and not burst.b_to_master:
                break
        else:
            fail(f"master {self._index} is offered `bid` {response.id}, but awaits no such write")
        mapped = burst.region < len(self._system.slaves)
        if not (
            burst.b_from_slave if mapped else burst.taken and burst.w_from_master == burst.beats
        ):
            fail(
                f"a write response is offered, but the next of its ID is that of {burst}, which "
                "is not complete. Responses with one ID come in the order of their addresses"
            )
        if burst.b_left_slave == self._system.domain.now:
            fail(f"the response to {burst} is offered before the edge that takes it from the slave")
        expected = burst.bresp if mapped else DECERR
        if response.resp != expected:
            fail(f"{burst} has `bresp` {response.resp}, and not {expected}")
        return burst
