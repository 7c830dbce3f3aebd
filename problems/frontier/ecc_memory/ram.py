"""The RAM: one write port, and one read port with a latency of two edges."""

import random

from faults import BITS, WORDS


class Ram:
    def __init__(self, domain):
        self.words = [random.getrandbits(BITS) for _ in range(WORDS)]
        self.reads = self.writes = 0
        self._domain, self._fetched, self._showing = domain, None, False
        domain.drive("ram_rdata", 0)

    def step(self):
        domain, shown = self._domain, self._fetched
        if shown is not None or self._showing:
            domain.drive("ram_rdata", random.getrandbits(BITS) if shown is None else shown)
        self._fetched, self._showing, read = None, shown is not None, None
        if domain.read("ram_re"):
            read = domain.read("ram_raddr")
            self._fetched = self.words[read]
            self.reads += 1
        if domain.read("ram_we"):
            written = domain.read("ram_waddr")
            self.words[written] = domain.read("ram_wdata")
            self.writes += 1
            if written == read:
                self._fetched = random.getrandbits(BITS)
