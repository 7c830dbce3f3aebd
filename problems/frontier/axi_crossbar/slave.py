"""A slave, which checks what it is sent, and may use its freedom to close cyclic waits."""

import random
from collections import deque
from dataclasses import dataclass, field

from burst import ATOMIC
from domain import fail
from lanes import Lane
from streams import always


@dataclass(frozen=True)
class Habits:
    latency: tuple = (4, 4)
    setup: int = 0
    """Edges from a write's address to its first beat. With 0, the data may come first."""
    hostile: bool = False
    """Prefers whatever the crossbar cannot complete yet. Otherwise the first that is due."""
    interleaves: bool = False
    serial: bool = False
    """Does one thing at a time: a read's beats, a write's beats, or a write response."""
    needs_both: bool = False
    """Takes a write's address only once its data has been offered."""
    waits: bool = False
    capacity: int = 64
    paces: dict = field(default_factory=dict)


class Slave:
    def __init__(self, system, index, habits):
        self._system, self._index, self.habits = system, index, habits
        lane, paces = Lane(system.domain, "m", index), habits.paces
        self.ar, self.aw, self.w = (
            lane.sink(name, paces.get(name, always)(), habits.waits) for name in ("ar", "aw", "w")
        )
        self.r, self.b = (lane.source(name, paces.get(name, always)()) for name in "rb")
        self.held = 0
        """Read beats in the crossbar."""
        self._reads, self._writes = [], []
        """Bursts that are still owed read beats, and a write response."""
        self._lacking, self._early = deque(), deque()
        """Writes that lack data, and beats that lack an address."""
        self._reading = self._writing = None
        self._sending_r = self._sending_b = False
        self._rests_until = 0

    def rest(self, edges):
        """Takes addresses, but starts on nothing for a while."""
        self._rests_until = self._system.domain.now + edges

    def step(self):
        """Returns whether anything was taken."""
        habits, now = self.habits, self._system.domain.now
        room = len(self._reads) + len(self._writes) < habits.capacity
        has_data = self.w.offered or (self._early and not self._lacking)
        ar = self.ar.step(room)
        aw = self.aw.step(room and bool(has_data or not habits.needs_both))
        w = self.w.step(self._wants_data(now))
        if self.ar.fresh:
            self._ar_burst = self._identify(self.ar.offered, writes=False)
        if self.aw.fresh:
            self._aw_burst = self._identify(self.aw.offered, writes=True)
        if ar:
            self._accept(self._ar_burst, ar.id, now)
        if aw:
            self._accept(self._aw_burst, aw.id, now)
        if w:
            self._early.append(w)
        while self._early and self._lacking:
            self._store(self._early.popleft(), now)
        if self._sending_r and self.r.offered and self.r.ready_was_high():
            self._sent_beat(self.r.offered[-1])
        if self._sending_b and self.b.offered and self.b.ready_was_high():
            self.b.offered[-1].b_from_slave, self._sending_b = True, False
            self.b.offered[-1].b_left_slave = now
            self._writes.remove(self.b.offered[-1])
        if (self._reads or self._writes) and now >= self._rests_until:
            self._choose(now)
        r, b = self.r.step(), self.b.step()
        return ar or aw or w or r or b

    @property
    def early_beats(self):
        return len(self._early)

    def _wants_data(self, now):
        if self.habits.serial:
            return bool(self._writing) and not self.w.is_taking_last()
        if not self.habits.setup:
            return True
        index = int(self.w.is_taking_last())
        lacking = self._lacking
        return len(lacking) > index and lacking[index].at_slave + self.habits.setup <= now + 1

    def _identify(self, address, writes):
        burst = self._system.in_flight.get(address.addr)
        if (
            burst is None
            or (burst.region, burst.writes, burst.beats) != (self._index, writes, address.len + 1)
            or (writes and address.atop != (burst.kind == ATOMIC))
            or burst.at_slave
        ):
            fail(
                f"slave {self._index} is offered {address}, which no master has waiting for it. "
                "Each burst goes once, unchanged, to the slave that its address selects"
            )
        return burst

    def _accept(self, burst, tag, now):
        master = self._system.masters[burst.master]
        for other in master.writes if burst.writes else master.reads:
            if other is burst:
                break
            same = (other.id, other.region) == (burst.id, burst.region)
            if same and not other.answered and other.tag != tag:
                fail(
                    f"{burst} reaches the slave with ID {tag}, but the earlier {other} "
                    f"{'is not there yet' if other.tag is None else f'is there with {other.tag}'}. "
                    "The slave must keep them in order"
                )
        for other in self._reads + self._writes:
            if other.tag == tag and ATOMIC in (burst.kind, other.kind):
                fail(f"{burst} and {other} share the slave's ID {tag}. An atomic's ID is its own")
        burst.tag, burst.at_slave = tag, now
        if burst.reads:
            self._reads.append(burst)
        if burst.writes:
            self._writes.append(burst)
            self._lacking.append(burst)
        else:
            self._schedule(burst, now)

    def _schedule(self, burst, now):
        burst.due = now + (burst.latency or random.randint(*self.habits.latency))

    def _store(self, beat, now):
        burst = self._lacking[0]
        n = burst.w_to_slave
        expected = burst.wdata[n], int(n + 1 == burst.beats)
        if beat != expected:
            fail(
                f"beat {n} of {burst} reaches the slave as (data, last) {tuple(beat)}, and not "
                f"{expected}. Write data comes unchanged, in the order of the slave's addresses"
            )
        burst.w_to_slave += 1
        self._system.masters[burst.master].held -= 1
        if beat.last:
            self._schedule(self._lacking.popleft(), now)
            self._writing = None

    def _sent_beat(self, burst):
        burst.r_from_slave += 1
        burst.r_left_slave = self._system.domain.now
        self.held += 1
        self._sending_r = False
        if burst.r_from_slave == burst.beats:
            self._reads.remove(burst)
            self._reading = None
        elif self.habits.interleaves:
            self._reading = None

    def _choose(self, now):
        reads = [] if self._reading else self._due(self._reads, now)
        responses = [] if self._sending_b else self._due(self._writes, now)
        if self.habits.serial:
            jobs = [("r", burst) for burst in reads] + [("b", burst) for burst in responses]
            if self._lacking:
                jobs.append(("w", self._lacking[0]))
            if jobs and not (self._reading or self._writing or self._sending_b):
                self._begin(jobs)
        else:
            for channel, bursts in (("r", reads), ("b", responses)):
                if bursts:
                    self._begin([(channel, burst) for burst in bursts])
        if (burst := self._reading) and not self._sending_r:
            n, self._sending_r = burst.r_from_slave, True
            self.r.queue.append((burst.tag, *burst.rdata[n], n + 1 == burst.beats, burst))

    @staticmethod
    def _due(bursts, now):
        heads = {burst.tag: burst for burst in reversed(bursts)}.values()
        return [burst for burst in heads if burst.due and burst.due <= now + 1]

    def _begin(self, jobs):
        if self.habits.hostile:
            channel, burst = random.choice([job for job in jobs if self._is_stuck(*job)] or jobs)
        else:
            channel, burst = min(jobs, key=lambda job: job[1].due or 0)
        if channel == "r":
            self._reading = burst
        elif channel == "w":
            self._writing = burst
        else:
            self._sending_b = True
            self.b.queue.append((burst.tag, burst.bresp, burst))

    def _is_stuck(self, channel, burst):
        master = self._system.masters[burst.master]
        if channel == "w":
            earlier = master.writes[: master.writes.index(burst)]
            return any(other.w_from_master < other.beats for other in earlier)
        return not master.is_in_turn(burst)
