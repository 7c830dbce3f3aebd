"""The core, the cache and the memory of the specification. Nothing here touches a signal."""

from collections import Counter, deque
from typing import NamedTuple

from programs import PAGE_LINES

CACHE_LINES = 16
SAME_PAGE, OTHER_PAGE, LATENCY = 2, 12, 6


class Read(NamedTuple):
    due: int
    line: int
    prefetch: bool


class Hierarchy:
    def __init__(self):
        self.cache = {}
        """Its keys are the lines, the least recently used first."""
        self.pending, self.reads, self.open_prefetches = deque(), 0, 0
        self.latency = LATENCY
        self.accesses, self.completed_at = deque(), 0
        self._coming, self._free_at, self._page = Counter(), 0, None
        self._gap, self._access_at, self._awaited = None, None, None

    def start(self, program, edge):
        self.accesses, self._gap, self._access_at = deque(program.accesses), program.gap, edge

    @property
    def running(self):
        return bool(self.accesses) or self._awaited is not None

    def knows(self, line):
        return line in self.cache or self._coming[line] > 0

    def access_at(self, edge):
        return self.accesses[0] if self.accesses and edge == self._access_at else None

    def fill_at(self, edge):
        return self.pending[0] if self.pending and self.pending[0].due <= edge else None

    def step(self, edge, prefetched):
        """Plays one edge. `prefetched` is the line whose read is taken at it, if any."""
        if self.access_at(edge):
            _, line = self.accesses.popleft()
            self._awaited = line
            if line in self.cache:
                self._use(line, edge)
            elif not self._coming[line]:
                self._read(line, edge, prefetch=False)
        if prefetched is not None:
            self._read(prefetched, edge, prefetch=True)
        if fill := self.fill_at(edge):
            self.pending.popleft()
            self._coming[fill.line] -= 1
            self.open_prefetches -= fill.prefetch
            self._use(fill.line, edge)

    def _read(self, line, edge, prefetch):
        page = line // PAGE_LINES
        self._free_at = max(self._free_at, edge) + (SAME_PAGE if page == self._page else OTHER_PAGE)
        self._page = page
        self.pending.append(Read(self._free_at + self.latency, line, prefetch))
        self._coming[line] += 1
        self.reads += 1
        self.open_prefetches += prefetch

    def _use(self, line, edge):
        self.cache.pop(line, None)
        self.cache[line] = None
        if len(self.cache) > CACHE_LINES:
            del self.cache[next(iter(self.cache))]
        if line == self._awaited:
            self._awaited, self.completed_at, self._access_at = None, edge, edge + self._gap
