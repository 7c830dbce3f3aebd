"""The AXI4-Lite master, and the scoreboard of what each word may hold."""

import random
from collections import defaultdict, deque
from typing import NamedTuple

from domain import byte_mask, fail
from streams import Sink, Source, always
from traffic import Read

OKAY, SLVERR = 0, 2
POISON = "poison"
PATIENCE = 32


class ReadResponse(NamedTuple):
    resp: int
    data: int


def _response(content):
    return ReadResponse(SLVERR, 0) if content == POISON else ReadResponse(OKAY, content)


class History:
    """A word's contents, write by write. A read may see any from `oldest` on."""

    def __init__(self, content=POISON):
        self.contents, self.oldest, self.last_read = [content], 0, 0

    def write(self, write):
        """Returns the response."""
        old, mask = self.contents[-1], byte_mask(write.strobes)
        refused = old == POISON and not write.replaces
        if write.poison or refused:
            self.contents.append(POISON)
        else:
            self.contents.append(write.data if write.replaces else old & ~mask | write.data & mask)
        return SLVERR if refused else OKAY


class Master:
    def __init__(self, domain):
        self.histories = defaultdict(History)
        self.notes = {}
        """For messages: each word's latest fault."""
        self.unchecked = {}
        """Words with a worse fault, and the response to the latest read of each."""
        self._domain = domain
        self.restart()

    def restart(self, waits=False, **paces):
        """Drops all accesses, as a reset does."""
        domain = self._domain
        pace = defaultdict(always, paces)

        def source(channel, *fields):
            names = [f"s_axi_{channel}{field}" for field in ("valid", "ready", *fields)]
            return Source(domain, names[0], names[1], names[2:], pace[channel])

        def sink(channel, payload):
            names = [f"s_axi_{channel}{field}" for field in ("valid", "ready")]
            return Sink(domain, *names, payload, pace[channel], waits)

        self._ar, self._aw = source("ar", "addr"), source("aw", "addr")
        self._w = source("w", "data", "strb", "user")
        self._r = sink(
            "r", lambda: ReadResponse(domain.read("s_axi_rresp"), domain.read("s_axi_rdata"))
        )
        self._b = sink("b", lambda: domain.read("s_axi_bresp"))
        self._reads, self._writes, self._addresses = deque(), deque(), deque()
        self._data_taken, self._waited = 0, {"read": 0, "write": 0}
        self.unfinished = 0

    def add(self, work):
        self.unfinished += len(work)
        for access in work:
            address = 4 * access.word + random.randrange(4)
            if isinstance(access, Read):
                self._ar.queue.append((address,))
            else:
                self._aw.queue.append((address, access))
                self._w.queue.append(access[1:])

    def step(self):
        read, written = self._r.step(), self._b.step()
        if self._r.fresh:
            self._check_read(self._r.offered)
        if self._b.fresh:
            self._check_write(self._b.offered)
        self._check_progress(counted=self._r.offered == read and self._b.offered == written)
        if read is not None:
            self._reads.popleft()
        if written is not None:
            write, _, index = self._writes.popleft()
            self.histories[write.word].oldest = index
        self.unfinished -= (read is not None) + (written is not None)
        self._take_requests()

    def _take_requests(self):
        if taken := self._ar.step():
            word = taken[0] // 4
            self._reads.append((word, self.histories[word].oldest))
        if taken := self._aw.step():
            self._addresses.append(taken[1])
        self._data_taken += bool(self._w.step())
        if self._addresses and self._data_taken:
            self._data_taken -= 1
            write = self._addresses.popleft()
            history = self.histories[write.word]
            resp = history.write(write)
            self._writes.append((write, resp, len(history.contents) - 1))

    def _check_progress(self, counted):
        halves = (self._addresses or self._aw.offered) and (self._data_taken or self._w.offered)
        for name, pending, sink in (
            ("read", self._reads or self._ar.offered, self._r),
            ("write", self._writes or halves, self._b),
        ):
            waits = pending and sink.offered is None
            self._waited[name] = self._waited[name] + counted if waits else 0
            if self._waited[name] > PATIENCE:
                fail(f"the oldest {name} has had no response for over {PATIENCE} counted edges")

    def _check_read(self, got):
        if not self._reads:
            fail("`s_axi_rvalid` is high, but no read is open")
        word, oldest = self._reads[0]
        if word in self.unchecked and (got.resp == OKAY or got == _response(POISON)):
            self.unchecked[word] = got
            return
        history = self.histories[word]
        first = max(oldest, history.last_read)
        allowed = [_response(content) for content in history.contents[first:]]
        if got not in allowed:
            wanted = " or ".join(f"response {r} with {data:#x}" for r, data in allowed)
            fail(
                f"a read of {self._name(word)} gave response {got.resp} with {got.data:#x}, "
                f"but must give {wanted}"
            )
        history.last_read = first + allowed.index(got)

    def _check_write(self, got):
        if not self._writes:
            fail("`s_axi_bvalid` is high, but no write has had both its address and data taken")
        write, resp, _ = self._writes[0]
        if got != resp:
            fail(
                f"a write to {self._name(write.word)} with strobes {write.strobes:04b} and "
                f"`s_axi_wuser` {write.poison} gave response {got}, but must give {resp}"
            )

    def _name(self, word):
        return f"word {word}" + (
            f" (latest fault: {self.notes[word]})" if word in self.notes else ""
        )
