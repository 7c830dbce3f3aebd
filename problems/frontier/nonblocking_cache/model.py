"""Requests, and the golden model: a blocking cache that takes them one at a time."""

import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from domain import byte_mask, fail

LOAD, STORE, ADD, FLUSH = range(4)
WORD = 0xFFFFFFFF


def violation(section, message):
    """Ends the test, and names the section of the specification that has the rule."""
    fail(f'{message}. See "{section}"')


@dataclass(frozen=True)
class Shape:
    """A line is known by its number: its address over its size."""

    addr_bits: int
    sets: int
    ways: int
    words: int

    @property
    def tags(self):
        return (1 << self.addr_bits) // (4 * self.words * self.sets)

    def address(self, line, word=0):
        return 4 * (line * self.words + word)

    def name(self, line):
        return f"the line at {self.address(line):#x}"


@dataclass(eq=False)
class Request:
    op: int
    line: int
    word: int
    addr: int
    data: int
    strb: int

    id: int = 0
    offered: int = 0
    accepted: int = 0
    answered: int = 0
    cost: int = 0
    may_fail: bool = False
    failed: bool = False
    result: int = 0

    def __str__(self):
        what = ("load from", "store to", "add to", "flush")[self.op]
        where = "" if self.op == FLUSH else f" {self.addr & ~3:#x}"
        when = f"accepted in cycle {self.accepted}" if self.accepted else "not accepted"
        return f"the {what}{where} (ID {self.id}, {when})"


class Directory:
    """The reference cache of the specification."""

    def __init__(self, shape):
        self.shape = shape
        self.sets = [{} for _ in range(shape.sets)]
        """For each set, whether each of its lines is dirty, the least recently used first."""

    def __contains__(self, line):
        return line in self.sets[line % self.shape.sets]

    def lines(self):
        return [line for lines in self.sets for line in lines]

    def dirty_lines(self):
        return [line for lines in self.sets for line, dirty in lines.items() if dirty]

    def use(self, line, op):
        """Returns whether that is a miss, the line that it evicts, and whether that was dirty."""
        lines = self.sets[line % self.shape.sets]
        miss, victim = line not in lines, None
        if miss and len(lines) == self.shape.ways:
            victim = next(iter(lines))
        lines[line] = lines.pop(line, False) or op != LOAD
        return miss, victim, lines.pop(victim, False)


class Scoreboard:
    """Checks the values that requests return, and which bursts they justify."""

    def __init__(self, shape):
        self.shape, self.directory = shape, Directory(shape)
        self.memory, self._golden = {}, {}
        """The words of each line that has been requested since the last flush."""
        self.unanswered = {}
        self._unchecked = defaultdict(deque)  # by word, in the order of acceptance
        self._reads_left, self._writes_left, self._failing = Counter(), Counter(), Counter()
        self._values = random.Random(random.getrandbits(32))

    def accept(self, request):
        self.unanswered[request.id] = request
        line, words = request.line, self.shape.words
        if request.op == FLUSH:
            self._writes_left.update(self.directory.dirty_lines())
            self.directory = Directory(self.shape)
            return
        if line not in self.memory:
            self.memory[line] = [self._values.getrandbits(32) for _ in range(words)]
            self._golden[line] = list(self.memory[line])
        miss, victim, dirty = self.directory.use(line, request.op)
        self._reads_left[line] += miss
        if dirty:
            self._writes_left[victim] += 1
        request.cost = {LOAD: int(not miss), STORE: 1, ADD: 2}[request.op] + words * (miss + dirty)
        request.may_fail = self._failing[line] > 0
        self._unchecked[line, request.word].append(request)

    def answer(self, request):
        del self.unanswered[request.id]
        if request.failed and not request.may_fail:
            violation(
                "Errors",
                f"{request} has `resp_error`, but no read of its line has failed whose last beat "
                "was taken in or after the cycle that accepted it",
            )
        if request.op == FLUSH:
            self._check_flush(request)
            return
        # A value is known only once it is known which of the earlier stores failed.
        waiting = self._unchecked[request.line, request.word]
        while waiting and waiting[0].answered:
            if not (oldest := waiting.popleft()).failed:
                self._perform(oldest)

    def _perform(self, request):
        words = self._golden[request.line]
        old = words[request.word]
        if request.op == STORE:
            words[request.word] ^= (old ^ request.data) & byte_mask(request.strb)
        elif request.result != old:
            violation(
                "Ordering",
                f"{request} returned {request.result:#x}, but the requests that were accepted "
                f"before it leave {old:#x} there",
            )
        elif request.op == ADD:
            words[request.word] = old + request.data & WORD

    def _check_flush(self, flush):
        for earlier in self.unanswered.values():
            violation("Flush", f"{flush} is answered before {earlier}")
        for line, words in self._golden.items():
            for word, (right, found) in enumerate(zip(words, self.memory[line], strict=True)):
                if found != right:
                    violation(
                        "Flush",
                        f"{flush} is answered, but memory has {found:#x} at "
                        f"{self.shape.address(line, word):#x}, where the requests left {right:#x}",
                    )
        self.memory.clear()  # so each line gets new values, as if from another master
        self._golden.clear()

    def read_offered(self, line):
        self._reads_left[line] -= 1
        if self._reads_left[line] < 0:
            violation(
                "Memory traffic",
                f"a read of {self.shape.name(line)} is offered, which makes more reads of it than "
                "its misses in the reference cache and its failed reads together",
            )

    def write_offered(self, line):
        self._writes_left[line] -= 1
        if self._writes_left[line] < 0:
            violation(
                "Memory traffic",
                f"a write of {self.shape.name(line)} is offered, which makes more writes of it "
                "than its write-backs in the reference cache and its failed writes together",
            )

    def read_fails(self, line):
        """A burst's first bad beat has been taken."""
        self._reads_left[line] += 1
        self._failing[line] += 1
        for request in self.unanswered.values():
            request.may_fail |= request.line == line and request.op != FLUSH

    def failed_read_ends(self, line):
        self._failing[line] -= 1

    def write_fails(self, line):
        self._writes_left[line] += 1

    def scramble(self, tag_key, data_key):
        """XORs every tag and every word with a key."""

        def moved(by_line, change=lambda value: value):
            return {line ^ tag_key * self.shape.sets: change(v) for line, v in by_line.items()}

        def flipped(words):
            return [word ^ data_key for word in words]

        self.memory, self._golden = moved(self.memory, flipped), moved(self._golden, flipped)
        self._reads_left = Counter(moved(self._reads_left))
        self._writes_left = Counter(moved(self._writes_left))
        self.directory.sets = [moved(lines) for lines in self.directory.sets]
