"""The AXI4 master, and the scoreboard for order, data and starvation."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from datapath import Value
from domain import fail
from streams import Sink, Source, always

MOST_OPEN = 16
PATIENCE = 256


@dataclass(eq=False)
class Burst:
    writes: bool
    id: int
    word: int
    beats: int = 4
    after_taken: "Burst | None" = None
    after_finished: "Burst | None" = None
    """Its address is not offered until these are so."""

    number: int | None = None
    """Its place in the order in which addresses were taken."""
    finished: bool = False
    beats_taken: int = 0
    expected: deque = field(default_factory=deque)
    """For a read, the values that are still to come."""
    unwritten: dict = field(default_factory=dict)
    """For a write, the words that the DRAM has yet to take, each with its previous writer."""

    def __str__(self):
        number = "" if self.number is None else f" {self.number}"
        kind = "write" if self.writes else "read"
        return f"{kind}{number} (ID {self.id}, {self.beats} beats at {4 * self.word:#x})"

    @property
    def words(self):
        return range(self.word, self.word + self.beats)

    @property
    def may_start(self):
        if self.after_taken and self.after_taken.number is None:
            return False
        return not self.after_finished or self.after_finished.finished


class ReadBeat(NamedTuple):
    id: int
    last: int


class Response(NamedTuple):
    id: int


class Direction:
    """The reads or the writes: their address channel, and the bursts that are open."""

    def __init__(self, domain, channel, pace):
        prefix = f"s_axi_{channel}"
        self.ready, fields = f"{prefix}ready", [prefix + name for name in ("id", "addr", "len")]
        self.source = Source(domain, f"{prefix}valid", self.ready, fields, pace)
        self.waiting, self.by_id = deque(), [deque() for _ in range(4)]
        self.open = self.ignored_for = 0


class Master:
    def __init__(self, domain, datapath, data="with address", waits=False, **paces):
        """`paces` are by channel. Write `data` starts "with address", "early" or "after reads"."""

        def pace(channel):
            return paces.get(channel) or always()

        def read_beat():
            return ReadBeat(domain.read("s_axi_rid"), domain.read("s_axi_rlast"))

        def response():
            return Response(domain.read("s_axi_bid"))

        self._domain, self._datapath, self._data = domain, datapath, data
        self.reads, self.writes = (Direction(domain, name, pace(name)) for name in ("ar", "aw"))
        self.w = Source(domain, "s_axi_wvalid", "s_axi_wready", ["s_axi_wlast"], pace("w"))
        self.r = Sink(domain, "s_axi_rvalid", "s_axi_rready", read_beat, pace("r"), waits)
        self.b = Sink(domain, "s_axi_bvalid", "s_axi_bready", response, pace("b"), waits)
        self._open, self._withheld, self._writers = [], deque(), {}
        self._taken = self._oldest_for = 0
        self.unfinished = 0

    def add(self, bursts):
        for burst in bursts:
            self.unfinished += 1
            (self.writes if burst.writes else self.reads).waiting.append(burst)
            if burst.writes:
                self._withheld.append(burst)

    def step(self):
        """Returns the write beat that this edge takes, if any."""
        beat, response = self.r.step(), self.b.step()
        self._check_starvation(self.r.offered != beat or self.b.offered != response)
        if self.r.offered:
            self._check_read(self.r.offered, beat)
        if self.b.offered:
            self._check_response(self.b.offered, response)
        for direction in (self.writes, self.reads):
            offer = direction.source.offered
            if offer and self._domain.read(direction.ready):
                self._take(direction, offer[3])
        for direction in (self.writes, self.reads):
            self._offer(direction)
        self._release_data()
        if taken := self.w.step():
            taken[1].writer.beats_taken += 1
        return taken and taken[1]

    def _take(self, direction, burst):
        burst.number, self._taken = self._taken, self._taken + 1
        self._open.append(burst)
        direction.by_id[burst.id].append(burst)
        direction.ignored_for = 0
        for word in burst.words:
            if burst.writes:
                burst.unwritten[word], self._writers[word] = self._writers.get(word), burst
            else:
                burst.expected.append(Value(word, self._writers.get(word)))

    def _offer(self, direction):
        source, waiting = direction.source, direction.waiting
        busy = source.queue or (source.offered and source.offered[3].number is None)
        if waiting and not busy and direction.open < MOST_OPEN and waiting[0].may_start:
            burst = waiting.popleft()
            direction.open += 1
            source.queue.append((burst.id, 4 * burst.word, burst.beats - 1, burst))
        source.step()

    def _release_data(self):
        if not self._withheld:
            return
        burst, waiting = self._withheld[0], self.writes.waiting
        if self._data == "after reads":
            if burst.number is None:
                return
            if any(not other.writes and other.number < burst.number for other in self._open):
                return
        elif waiting and burst is waiting[0]:
            if self._data != "early" or not burst.may_start:
                return
        elif self._data == "early" and len(waiting) > 1 and burst is waiting[1]:
            return
        self._withheld.popleft()
        self.w.queue.extend((word == burst.words[-1], Value(word, burst)) for word in burst.words)

    def _check_read(self, offer, taken):
        if not self.reads.by_id[offer.id]:
            fail(f"a read beat with ID {offer.id} is offered, but no such read is open")
        burst = self.reads.by_id[offer.id][0]
        wanted, found = burst.expected[0], self._datapath.rdata
        if found != wanted:
            hazard = isinstance(found, Value) and found.word == wanted.word
            fail(
                f"`rdata` is {found}, but the next beat of {burst} is {wanted}"
                + ". Bursts take effect in the order in which their addresses are taken" * hazard
            )
        if offer.last != (len(burst.expected) == 1):
            fail(f"`s_axi_rlast` is {offer.last} with {len(burst.expected)} beats left of {burst}")
        if taken:
            burst.expected.popleft()
            if offer.last:
                self._finish(self.reads, burst)

    def _check_response(self, offer, taken):
        if not self.writes.by_id[offer.id]:
            fail(f"a write response with ID {offer.id} is offered, but no such write is open")
        burst = self.writes.by_id[offer.id][0]
        if burst.unwritten:
            fail(f"the response to {burst} is offered before the DRAM has taken all its beats")
        if taken:
            self._finish(self.writes, burst)

    def _finish(self, direction, burst):
        if burst is self._open[0]:
            self._oldest_for = 0
        burst.finished = True
        self._open.remove(burst)
        direction.by_id[burst.id].popleft()
        direction.open -= 1
        self.unfinished -= 1

    def _check_starvation(self, stalled):
        oldest = self._open[0] if self._open else None
        lacks_data = oldest and oldest.writes and oldest.beats_taken < oldest.beats
        if stalled or (lacks_data and not self.w.offered):
            return
        self._oldest_for += bool(oldest)
        if self._oldest_for > PATIENCE:
            fail(f"{oldest} starves: it is the oldest open burst for over {PATIENCE} counted edges")
        for direction in (self.reads, self.writes):
            if direction.source.offered and not any(direction.by_id):
                direction.ignored_for += 1
                if direction.ignored_for > PATIENCE:
                    fail(
                        f"{direction.source.offered[3]} starves: its address is not taken in "
                        f"{PATIENCE} counted edges, with no burst of its direction open"
                    )
