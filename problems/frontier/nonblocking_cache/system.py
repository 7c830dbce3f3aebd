"""Plays the CPU, and runs it with the RAMs and the memory, cycle by cycle."""

import random
from collections import deque
from typing import NamedTuple

from domain import Domain
from memory import Behaviour, Memory
from model import ADD, FLUSH, LOAD, Scoreboard, Shape, violation
from rams import Ram
from streams import Sink, Source, always

HANDSHAKES = ("arvalid", "rready", "awvalid", "wvalid", "bready")
REGISTERED = ("req_ready", "resp_valid", *(f"m_axi_{name}" for name in HANDSHAKES))
REQUEST = ("req_id", "req_op", "req_addr", "req_data", "req_strb")
REST_CYCLES, PATIENCE_CYCLES = 16, 1000


class Response(NamedTuple):
    id: int
    error: int
    data: int


class System:
    """The design's surroundings. Only the RAMs keep their content through `reset()`."""

    def __init__(self, dut):
        self.domain = Domain(dut, registered=REGISTERED)
        names = ("ADDR_BITS", "SETS", "WAYS", "LINE_WORDS")
        self.shape = Shape(*(int(dut[name].value) for name in names))
        self._tags, self._data = Ram(self.domain, "tag"), Ram(self.domain, "data")

    async def reset(self, behaviour=None, asking=always, taking=always, waits=False):
        """`asking` and `taking` make the CPU's paces. With `waits`, it waits for `resp_valid`."""
        domain = self.domain
        self.scoreboard = Scoreboard(self.shape)
        self.memory = Memory(domain, self.scoreboard, behaviour or Behaviour())
        self._source = Source(domain, "req_valid", "req_ready", REQUEST, asking())
        self._sink = Sink(domain, "resp_valid", "resp_ready", self._response, taking(), waits)
        self.waiting = deque()
        """Requests that have no ID yet."""
        self._free_ids, self._flushing = random.sample(range(8), 8), False
        self._last_progress = self._last_activity = domain.now
        await domain.reset()

    @property
    def all_accepted(self):
        return not (self.waiting or self._source.queue or self._source.offered)

    async def run(self, requests):
        """Returns once they are all answered."""
        self.waiting.extend(requests)
        for request in requests:
            while not request.answered:
                await self.cycle()

    async def offer(self, requests):
        """Returns once they are all accepted."""
        self.waiting.extend(requests)
        while not self.all_accepted:
            await self.cycle()

    async def rest(self):
        """Requests that wait for withheld reads may remain."""
        start = self.domain.now
        while self.domain.now - self._last_activity < REST_CYCLES:
            await self.cycle()
            if self.domain.now - start > PATIENCE_CYCLES:
                violation(
                    "Progress", f"the cache does not come to rest in {PATIENCE_CYCLES} cycles"
                )

    def scramble(self):
        tag_key, data_key = random.randrange(1, self.shape.tags), random.getrandbits(32)
        self._tags.scramble(tag_key)
        self._data.scramble(data_key)
        self.scoreboard.scramble(tag_key, data_key)

    async def cycle(self):
        domain, scoreboard = self.domain, self.scoreboard
        await domain.cycle()
        ram_written = self._tags.step() | self._data.step()
        if response := self._sink.step():
            answered = scoreboard.unanswered[response.id]
            self._free_ids.append(response.id)
            self._flushing &= answered.op != FLUSH
        self._queue_request()
        if accepted := self._source.step():
            accepted[-1].accepted = domain.now
            scoreboard.accept(accepted[-1])
        if (offer := self._source.offered) and not offer[-1].offered:
            offer[-1].offered = domain.now + 1
        write_answered = self.memory.step()
        if response:
            answered.answered, answered.failed = domain.now, bool(response.error)
            answered.result = response.data
            if answered.op == FLUSH and self.memory.open_writes:
                violation("Flush", f"{answered} is answered before every write has its response")
            scoreboard.answer(answered)
        if response or accepted or ram_written or write_answered or self.memory.busy:
            self._last_activity = domain.now
        self._check_progress(response or write_answered)

    def _queue_request(self):
        if self.waiting and self._free_ids and not self._source.queue and not self._flushing:
            request = self.waiting.popleft()
            request.id = self._free_ids.pop(random.choice((0, -1)))
            self._flushing = request.op == FLUSH
            fields = (request.id, request.op, request.addr, request.data, request.strb)
            self._source.queue.append((*fields, request))

    def _response(self):
        id, error = self.domain.read("resp_id"), self.domain.read("resp_error")
        if not (request := self.scoreboard.unanswered.get(id)):
            violation(
                "Requests and responses",
                f"a response with ID {id} is offered, but no request with that ID is unanswered",
            )
        has_data = request.op in (LOAD, ADD) and not error
        return Response(id, error, self.domain.read("resp_data") if has_data else 0)

    def _check_progress(self, progressed):
        unanswered = self.scoreboard.unanswered
        if progressed or not (unanswered or self._source.offered):
            self._last_progress = self.domain.now
        elif self.domain.now - self._last_progress >= PATIENCE_CYCLES:
            oldest = next(iter(unanswered.values()), None) or self._source.offered[-1]
            violation(
                "Progress",
                f"{oldest} waits, and no request or write has had a response "
                f"in {PATIENCE_CYCLES} cycles",
            )
