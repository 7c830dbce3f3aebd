"""The AXI4 slave behind the cache."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from axi import WriteSlave
from model import violation
from streams import Sink, Source, always

INCR, WRAP = 1, 2


@dataclass(frozen=True)
class Behaviour:
    """The defaults are the memory for which the floors are stated. Latencies are ranges."""

    read_pace: Callable = always
    write_pace: Callable = always
    read_latency: tuple = (8, 8)
    write_latency: tuple = (4, 4)
    reorders: bool = False
    write_waits_for: str | None = None
    waits_for_arvalid: bool = False
    read_errors: float = 0.0
    write_errors: float = 0.0


class ReadAddress(NamedTuple):
    id: int
    addr: int
    len: int
    size: int
    burst: int


@dataclass(eq=False)
class Read:
    id: int
    line: int
    due: int
    withheld: bool
    beats: deque
    has_failed: bool = False


class Memory:
    """A read gets the data of the moment of its address, and a write lands with its response."""

    def __init__(self, domain, scoreboard, behaviour):
        self._domain, self._scoreboard, self._behaviour = domain, scoreboard, behaviour
        self._shape = scoreboard.shape
        self._ar = Sink(
            domain,
            "m_axi_arvalid",
            "m_axi_arready",
            lambda: ReadAddress(*(domain.read(f"m_axi_ar{name}") for name in ReadAddress._fields)),
            behaviour.read_pace(),
            behaviour.waits_for_arvalid,
        )
        fields = [f"m_axi_r{name}" for name in ("id", "data", "resp", "last")]
        self._r = Source(domain, "m_axi_rvalid", "m_axi_rready", fields, behaviour.read_pace())
        self._writer = WriteSlave(
            domain,
            "m_axi_",
            behaviour.write_pace,
            behaviour.write_latency,
            behaviour.reorders,
            behaviour.write_waits_for,
        )
        self.open_writes = set()
        """The lines whose write has been offered, and has not had its response."""
        self.reads = []
        """Those with beats still to send."""
        self.withholds = False
        """Whether the reads that are taken now wait for `release()`."""
        self.broken_lines = set()

    def release(self):
        for read in self.reads:
            read.withheld = False

    @property
    def busy(self):
        offers = self._ar.offered or self._r.offered or self._r.queue or self._writer.w.offered
        return offers or self.open_writes or any(not read.withheld for read in self.reads)

    def step(self):
        """Returns whether a write response was taken in the last cycle."""
        written = self._writer.step(self._write)
        if self._writer.aw.fresh:
            self._check_write(self._writer.aw.offered)
        address = self._ar.step()
        if self._ar.fresh:
            self._check_read(self._ar.offered)
        if address:
            self._start_read(address)
        if self.reads and not self._r.queue:
            self._pick_beat()
        if beat := self._r.step():
            self._note_beat(*beat[2:])
        if written:
            self._land(*written)
        return bool(written)

    def _check_read(self, address):
        line, offset = divmod(address.addr, 4 * self._shape.words)
        starts_well = (
            offset % 4 == 0 if address.burst == WRAP else address.burst == INCR and not offset
        )
        if not starts_well or address.size != 2 or address.len != self._shape.words - 1:
            violation(
                "The AXI4 port",
                f"a read at {address.addr:#x} has `arlen` {address.len}, `arsize` {address.size} "
                f"and `arburst` {address.burst}. It must be one line: INCR from its first word, "
                "or WRAP from any word",
            )
        self._check_no_open_write("read", line)
        self._scoreboard.read_offered(line)

    def _check_write(self, burst):
        line, offset = divmod(burst.addr, 4 * self._shape.words)
        if offset or burst.beats != self._shape.words:
            violation(
                "The AXI4 port",
                f"a write of {burst} is offered. It must be one line, from its first word",
            )
        self._check_no_open_write("write", line)
        self._scoreboard.write_offered(line)
        self.open_writes.add(line)

    def _check_no_open_write(self, kind, line):
        if line in self.open_writes:
            violation(
                "The AXI4 port",
                f"a {kind} of {self._shape.name(line)} is offered, while a write of that line "
                "has not had its response",
            )

    def _start_read(self, address):
        count, behaviour = self._shape.words, self._behaviour
        line, first = divmod(address.addr // 4, count)
        words = self._scoreboard.memory.get(line) or [0] * count
        bad = ()
        if line in self.broken_lines or random.random() < behaviour.read_errors:
            bad = random.choices((0, count - 1, random.randrange(count)), k=random.randint(1, 2))
        beats = deque(
            (random.getrandbits(32), random.choice((2, 3)))
            if n in bad
            else (words[(first + n) % count], 0)
            for n in range(count)
        )
        due = self._domain.now + random.randint(*behaviour.read_latency) - 1
        self.reads.append(Read(address.id, line, due, self.withholds, beats))

    def _pick_beat(self):
        oldest = {}
        for read in self.reads:
            oldest.setdefault(read.id, read)
        if due := [r for r in oldest.values() if r.due <= self._domain.now and not r.withheld]:
            read = random.choice(due) if self._behaviour.reorders else due[0]
            self._r.queue.append((read.id, *read.beats.popleft(), not read.beats, read))
            if not read.beats:
                self.reads.remove(read)

    def _note_beat(self, response, last, read):
        if response and not read.has_failed:
            read.has_failed = True
            self._scoreboard.read_fails(read.line)
        if last and read.has_failed:
            self._scoreboard.failed_read_ends(read.line)

    def _write(self, burst, beats):
        if any(beat.strb != 15 for beat in beats):
            violation("The AXI4 port", f"the write of {burst} has a beat without all four strobes")
        failed = random.random() < self._behaviour.write_errors
        words = [random.getrandbits(32) if failed else beat.data for beat in beats]
        line = burst.addr // (4 * self._shape.words)
        return failed * random.choice((2, 3)), (line, words, failed)

    def _land(self, line, words, failed):
        self.open_writes.remove(line)
        if line in self._scoreboard.memory:
            self._scoreboard.memory[line] = words
        if failed:
            self._scoreboard.write_fails(line)
