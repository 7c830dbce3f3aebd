"""The APB master, which keeps to the limit on guaranteed rates and checks what it reads."""

import random
from collections import deque

from domain import fail
from rules import Fields

RESERVED_CYCLES = 512


class Software:
    def __init__(self, domain, board):
        self._domain, self._board = domain, board
        self._by_address = {node.address: node for node in board.nodes}
        self.wanted = dict.fromkeys(board.nodes, Fields())
        """Each node's fields, once the queued writes are done."""
        self._reserved = {queue: [] for queue in board.queues}
        self._transfers, self._current, self._accessing = deque(), None, False
        self._idle()

    @property
    def busy(self):
        return bool(self._transfers or self._current)

    def room(self, queue):
        """The highest RATE that `queue` may be given now."""
        used = 0
        for other, past in self._reserved.items():
            past[:] = [(rate, until) for rate, until in past if until > self._domain.now]
            if other is not queue:
                used += max([self.wanted[other].rate, *(rate for rate, _ in past)])
        return min(255, 256 - used)

    def set(self, node, **changes):
        """Queues a write. A rate is cut down to what is free."""
        old = self.wanted[node]
        if "rate" in changes:
            rate = min(changes["rate"], self.room(node))
            changes["rate"] = rate if rate >= 8 else 0
            done = self._domain.now + 2 * len(self._transfers) + 6
            self._reserved[node].append((old.rate, done + RESERVED_CYCLES))
        fields = self.wanted[node] = old._replace(**changes)
        unlisted = 0x0000F0E0 if node in self._reserved else 0xFF00F0E0
        data = fields.word | random.getrandbits(32) & unlisted
        self._transfers.append((node.address, 1, data, fields))

    def read(self, address):
        self._transfers.append((address, 0, random.getrandbits(32), None))

    def write_unused(self):
        for address in range(0, 128, 4):
            if address not in self._by_address:
                self._transfers.append((address, 1, random.getrandbits(32) | 1, None))

    def step(self):
        """Returns the (node, fields) of a write whose access edge has just passed, if any."""
        domain, written = self._domain, None
        if self._current and not self._accessing:
            self._accessing = True
            domain.drive("penable", 1)
            return None
        if self._current:
            address, writes, _, fields = self._current
            node = self._by_address.get(address)
            if not writes:
                got, expected = domain.read("prdata"), node.fields.word if node else 0
                if got != expected:
                    fail(f"registers: address {address} reads {got:#x}, but holds {expected:#x}")
            elif node:
                written = node, fields
            self._current, self._accessing = None, False
            self._idle()
        self.launch()
        return written

    def launch(self):
        """If the bus is free, makes the next edge the setup edge of a queued transfer."""
        if self._transfers and not self._current:
            self._current = self._transfers.popleft()
            for name, value in zip(("paddr", "pwrite", "pwdata"), self._current, strict=False):
                self._domain.drive(name, value)
            self._domain.drive("psel", 1)
            self._domain.drive("penable", 0)

    def _idle(self):
        self._domain.drive("psel", 0)
        for name, bits in (("penable", 1), ("pwrite", 1), ("paddr", 7), ("pwdata", 32)):
            self._domain.drive(name, random.getrandbits(bits))
