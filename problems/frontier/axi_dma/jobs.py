"""Descriptors, and the golden model: the bursts that each must cause."""

import random
from dataclasses import dataclass, field

from axi import Beat, Burst


class Memory(dict):
    """Bytes by address. One that was never written has a value that follows from its address."""

    def __missing__(self, address):
        return address * 0x9E3779B1 >> 13 & 0xFF

    def word(self, address, size):
        return int.from_bytes(bytes(self[address + n] for n in range(size)), "little")

    def write(self, address, beat, size):
        for lane in range(size):
            if beat.strb >> lane & 1:
                self[address + lane] = beat.data >> 8 * lane & 0xFF


@dataclass
class Job:
    source: int
    destination: int
    length: int
    fence: bool = False
    fill: bool = False
    bad_fetch_beat: int | None = None
    bad_read_words: tuple = ()
    """Counted from the source's first word."""

    number: int = 0
    reads: list = field(default_factory=list)
    writes: list = field(default_factory=list)
    """Each is a burst and its beats."""
    unanswered: int = 0
    status: int = 1 << 31

    def __str__(self):
        what = "fill" if self.fill else f"from {self.source:#x}"
        return f"descriptor {self.number} ({self.length} bytes, {what} to {self.destination:#x})"

    def encoded(self):
        control = self.length | self.fence << 16 | self.fill << 17 | random.getrandbits(46) << 18
        return (self.source | self.destination << 32 | control << 64).to_bytes(16, "little")

    def plan(self, memory, size):
        """Does the job on the golden memory."""
        length = self.length if self.bad_fetch_beat is None else 0
        self.status |= (self.bad_fetch_beat is not None) << 18
        data = [self.source & 0xFF] * length
        if not self.fill:
            self.reads = list(bursts(self.source, length, size))
            words = sum(burst.beats for burst in self.reads)
            if bad := [word for word in self.bad_read_words if word < words]:
                self.status |= 1 << 16
                data = data[: max(0, min(bad) * size - self.source % size)]
            data = [memory[self.source + n] for n in range(len(data))]
        self.status |= len(data)
        written = dict(enumerate(data, self.destination))
        memory.update(written)
        for burst in bursts(self.destination, length, size):
            beats = []
            for n in range(burst.beats):
                base = burst.addr + n * size
                lanes = [lane for lane in range(size) if base + lane in written]
                word = sum(written[base + lane] << 8 * lane for lane in lanes)
                beats.append(Beat(word, sum(1 << lane for lane in lanes), n == burst.beats - 1))
            self.writes.append((burst, beats))
        self.unanswered = len(self.writes)


def bursts(start, length, size):
    address = start - start % size
    while length and address < start + length:
        beats = min(16, (4096 - address % 4096) // size, -(-(start + length - address) // size))
        yield Burst(0, address, beats)
        address += beats * size


class Places:
    """Hands out ranges that overlap nothing, many of them across a multiple of 4,096."""

    def __init__(self):
        self._taken = {0}  # a range may start below its region

    def take(self, length, carries=0.1):
        """With the chance `carries`, it tries for a range that carries into a high address bit."""
        if random.random() < carries:
            region = (random.getrandbits(14) | 1) << min(random.randrange(16), 13) & 0x3FFF
            if self._taken.isdisjoint((region - 1, region)):
                self._taken.update((region - 1, region))
                return (region << 18) - random.randint(0, length)
        while (region := random.getrandbits(14)) in self._taken:
            pass
        self._taken.add(region)
        page = region << 18 | random.randint(1, 40) << 12
        return page - random.choice((random.randint(0, length + 8), random.getrandbits(12)))


def plain(places, lengths):
    return [Job(places.take(length), places.take(length), length) for length in lengths]


def mixed(places, count, size, longest=40):
    """`longest` is in words."""
    jobs = []
    for _ in range(count):
        most = random.choice((0, 3, size, 2 * size, 3 * size, 6 * size, 18 * size, longest * size))
        [job] = plain(places, [random.randint(most // 3, most)])
        job.fill, job.fence = random.random() < 0.12, random.random() < 0.05
        if jobs and random.random() < 0.15:  # reads what was just written
            job.source = random.choice(jobs[-3:]).destination + random.randrange(size)
            job.fence = True
        if random.random() < 0.08:
            job.bad_fetch_beat = random.randrange(16 // size)
        if random.random() < 0.25:
            last = (job.source % size + job.length - 1) // size
            spots = (0, max(last, 0), random.randint(0, max(last, 0)))
            job.bad_read_words = tuple(random.sample(spots, random.choice((1, 1, 2))))
        jobs.append(job)
    return jobs
