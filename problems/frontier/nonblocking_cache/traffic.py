"""Makes sequences of requests."""

import copy
import random

from model import ADD, FLUSH, LOAD, STORE, WORD, Request

ANY_OP = (LOAD, LOAD, STORE, STORE, ADD)


def request(shape, op, line, word=None):
    word = random.randrange(shape.words) if word is None else word
    address = shape.address(line, word) + random.randrange(4)
    data = random.choice((random.getrandbits(32), random.getrandbits(32), WORD))
    return Request(op, line, word, address, data, random.choice((15, random.getrandbits(4))))


def flush(shape):
    return request(shape, FLUSH, random.randrange(shape.tags * shape.sets))


def rivals(shape, sets, spare):
    """In each of some sets, `spare` more lines than fit. Their tags differ in few bits."""
    base, bits = random.randrange(shape.tags), shape.tags.bit_length() - 1
    return [
        (base ^ 1 << bit >> 1) * shape.sets + index
        for index in random.sample(range(shape.sets), sets)
        for bit in random.sample(range(bits + 1), shape.ways + spare)
    ]


def contention(shape, lines, count, flushes=0):
    """Requests that often repeat a recent line or word."""
    requests = []
    for _ in range(count):
        line, word = random.choice(lines), random.choice((0, None))
        if requests and random.random() < 0.35:
            recent = random.choice(requests[-4:])
            line, word = recent.line, random.choice((recent.word, recent.word, None))
        requests.append(request(shape, random.choice(ANY_OP), line, word))
    for _ in range(flushes):
        requests.insert(random.randrange(count), flush(shape))
    return requests


class Plan:
    """Builds a workload from hits and misses. No miss is for a line that the workload evicted."""

    def __init__(self, directory, pattern=random, avoid=()):
        """`pattern` draws the operations, sets and words. No miss is for a line in `avoid`."""
        self.directory, self.shape = copy.deepcopy(directory), directory.shape
        self.requests, self._pattern, self._seen = [], pattern, {*directory.lines(), *avoid}

    def add(self, line, ops=ANY_OP, word=None):
        word = self._pattern.randrange(self.shape.words) if word is None else word
        self.requests.append(made := request(self.shape, self._pattern.choice(ops), line, word))
        self.directory.use(line, made.op)
        self._seen.add(line)
        return made

    def miss(self, sets, ops=ANY_OP, word=None):
        index = self._pattern.choice(sets)
        while (line := random.randrange(self.shape.tags) * self.shape.sets + index) in self._seen:
            pass
        return self.add(line, ops, word)

    def hits(self, count, lines, ops=ANY_OP):
        """To those of `lines` that are still present, and often to the same word twice."""
        lines = [line for line in lines if line in self.directory]
        for n in range(count):
            if n and self._pattern.random() < 0.3:
                self.add(self.requests[-1].line, ops, self.requests[-1].word)
            else:
                self.add(self._pattern.choice(lines), ops)

    def recent_hit(self):
        """To the line of one of the last requests, which may be on its way still."""
        lines = [r.line for r in self.requests[-4:] if r.line in self.directory]
        self.add(self._pattern.choice(lines))
