"""Plays the core, and checks each answer for its order, its permission and its value."""

import random
from collections import deque
from dataclasses import dataclass

from domain import byte_mask, fail
from lines import B, Line, N, T
from streams import Source, always

LOAD, STORE, LR, SC, SWAP, ADD, AND, MAXU = range(8)
NAMES = ("LOAD", "STORE", "LR", "SC", "SWAP", "ADD", "AND", "MAXU")
ATOMICS = {
    SWAP: lambda _, data: data,
    ADD: lambda old, data: (old + data) % 2**32,
    AND: int.__and__,
    MAXU: max,
}
MASKS = [byte_mask(mask) for mask in range(16)]
IDS = 8
SC_WINDOW = 14


@dataclass(eq=False)
class Request:
    op: int
    line: Line
    word: int
    mask: int = 15
    follows: tuple | None = None
    """(request, edges): it is not taken sooner than that many edges after the other's answer."""
    id: int = 0
    taken: int | None = None
    answered: int | None = None
    guaranteed: bool = False

    def __post_init__(self):
        self.data = random.getrandbits(32)

    def __str__(self):
        return (
            f"the {NAMES[self.op]} of word {self.word} of {self.line} "
            f"(ID {self.id}, mask {self.mask:04b})"
        )

    @property
    def needs(self):
        return {LOAD: B, SC: N}.get(self.op, T)

    def shares_word(self, other):
        return self.line is other.line and self.word == other.word


class Core:
    def __init__(self, domain):
        fields = [f"req_{name}" for name in ("id", "op", "line", "word", "mask", "data")]
        self._domain, self._port = domain, Source(domain, "req_valid", None, fields, always())
        self.program, self.waiting, self.pace = deque(), [], always()
        self.oldest_since = self.active_at = 0
        self._free, self._last_write, self._reserved = list(range(IDS)), None, None

    @property
    def busy(self):
        return bool(self.program or self.waiting or self._port.offered)

    def step(self):
        domain = self._domain
        if domain.read("rsp_valid"):
            self._answer(domain.read("rsp_id"))
        if self.program and self._free and next(self.pace) and self._is_due(self.program[0]):
            request = self.program.popleft()
            request.id = self._free.pop(random.randrange(len(self._free)))
            fields = (request.op, request.line.number, request.word, request.mask, request.data)
            self._port.queue.append((request.id, *fields, request))
        if taken := self._port.step():
            self._take(taken[-1])

    def obstacle(self, request):
        """Why the rules do not let the request be answered now, if they don't."""
        forwarded = 0
        for other in self.waiting[: self.waiting.index(request)]:
            if request.shares_word(other):
                if (request.op, other.op) != (LOAD, STORE):
                    return (
                        f"before {other}, which is earlier. Only a LOAD may pass, and only STOREs"
                    )
                forwarded |= other.mask
            elif LOAD not in (request.op, other.op):
                return f"before {other}, which is earlier. All but LOADs are answered in order"
        if request.line.permission < request.needs and request.mask & ~forwarded:
            return f"while the permission is {request.line.held}. It needs {'NBT'[request.needs]}"
        return None

    def _is_due(self, request):
        if not request.follows:
            return True
        other, edges = request.follows
        return other.answered is not None and self._domain.now + 1 >= other.answered + edges

    def _take(self, request):
        request.taken = self.active_at = now = self._domain.now
        if not self.waiting:
            self.oldest_since = now
        self.waiting.append(request)
        request.line.may_ask = max(request.line.may_ask, B if request.op == LOAD else T)
        if request.op != LOAD:
            last, self._last_write = self._last_write, request
            if request.op == SC and last and last.op == LR and last.line is request.line:
                request.guaranteed = last.answered is None or now - last.answered <= SC_WINDOW

    def _answer(self, id):
        request = next((other for other in self.waiting if other.id == id), None)
        if request is None:
            fail(f"`rsp_id` is {id}, but no request with that ID is waiting")
        if obstacle := self.obstacle(request):
            fail(f"{request} is answered {obstacle}")
        expected = self._perform(request)
        if expected is not None:
            mask = MASKS[request.mask]
            if (seen := self._domain.read("rsp_data", mask)) != expected & mask:
                reason = "by the word's value and the earlier STOREs to it"
                if request.op == SC:
                    reason = f"since the line is {'not ' * expected}reserved"
                fail(f"{request} returns {seen:#x}. It must return {expected & mask:#x}, {reason}")
        request.answered = self.active_at = self._domain.now
        if request is self.waiting[0]:
            self.oldest_since = self._domain.now
        self.waiting.remove(request)
        self._free.append(id)

    def _perform(self, request):
        """Returns what `rsp_data` must be."""
        line, op = request.line, request.op
        value = line.words[request.word]
        if op == LOAD:
            for other in self.waiting[: self.waiting.index(request)]:
                if request.shares_word(other):
                    value = _overlaid(value, other)
            return value
        if op == STORE:
            _write(request, _overlaid(value, request))
            return None
        if op in ATOMICS:
            _write(request, ATOMICS[op](value, request.data))
            return value
        was_reserved = line.reserved
        if self._reserved:
            self._reserved.reserved = False
        if op == LR:
            self._reserved, line.reserved = line, True
            return value
        if was_reserved:
            _write(request, request.data)
        elif request.guaranteed:
            fail(
                f"{request} came within {SC_WINDOW} edges of its LR's answer, so it must succeed. "
                "But the cache gave up T on the line between the two"
            )
        return int(not was_reserved)


def _overlaid(value, store):
    return value & ~MASKS[store.mask] | store.data & MASKS[store.mask]


def _write(request, value):
    request.line.words[request.word], request.line.dirty = value, True
