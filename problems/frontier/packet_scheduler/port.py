"""The link and the queues around the design, from one reset to the next."""

import itertools
import random

from domain import Domain, fail
from rules import Scoreboard
from software import Software


class Port:
    def __init__(self, dut):
        self.domain = Domain(dut, registered=["grant_valid", "grant_queue", "grant_committed"])
        self._shape = int(dut.GROUPS.value), int(dut.QUEUES.value)

    async def reset(self):
        """A slot that is on offer stays there until the reset ends."""
        self.board = Scoreboard(*self._shape)
        self.queues, self.groups = self.board.queues, self.board.groups
        self.software = Software(self.domain, self.board)
        self.feeds = {}
        """For each queue with traffic, a function that gives its next length, or 0 for none yet."""
        self.winner = None
        self._written, self._spare_bytes = None, 0
        if not self.domain.now:
            self._show()
            self.domain.drive("slot", 0)
        await self.domain.reset()
        self._show()
        self.domain.drive("slot", 0)

    async def configure(self):
        """Lets software finish. For use before the first slot."""
        while self.software.busy:
            await self._plain_edge()

    async def play(self, scene, slots):
        """Runs the generator `scene` up to its next `yield` before each slot. It may end sooner."""
        for _ in itertools.islice(scene, slots):
            await self._slot()

    def offer_slot(self):
        """Drives a slot for the next edge."""
        for queue, feed in self.feeds.items():
            queue.head = queue.head or feed()
        self._show()
        self.domain.drive("slot", 1)

    async def _slot(self):
        domain = self.domain
        self.offer_slot()
        await domain.cycle()
        self._expect_no_grant()
        self._commit()
        self._written = self.software.step()
        domain.drive("slot", 0)
        await domain.cycle()
        self.winner, committed = None, 0
        if domain.read("grant_valid"):
            number, committed = domain.read("grant_queue"), domain.read("grant_committed")
            if number >= len(self.queues):
                fail(f"rule 1 (legality): there is no queue {number}")
            self.winner = self.queues[number]
        self.board.slot(domain.now, self.winner, committed)
        self._commit(self.winner)
        self._written = self.software.step()
        if not self.winner:
            self._spare_bytes = 0
            return
        bytes_left, self.winner.head = self.winner.head - self._spare_bytes, 0
        self._spare_bytes = -bytes_left % 32
        for _ in range((bytes_left + self._spare_bytes) // 32 - 2):
            await self._plain_edge()

    async def _plain_edge(self):
        await self.domain.cycle()
        self._expect_no_grant()
        self._commit()
        self._written = self.software.step()

    def _commit(self, winner=None):
        """The scoreboard runs one edge late, because a slot's grant shows only then."""
        self.board.edge(winner)
        if self._written:
            node, fields = self._written
            node.write(fields)

    def _expect_no_grant(self):
        if self.domain.read("grant_valid"):
            fail("`grant_valid` is high at an edge that does not follow a slot")

    def _show(self):
        valid = lengths = pause = 0
        for queue in reversed(self.queues):
            valid = valid << 1 | bool(queue.head)
            pause = pause << 1 | queue.paused
            lengths = lengths << 8 | (queue.head or random.getrandbits(8))
        self.domain.drive("head_valid", valid)
        self.domain.drive("head_length", lengths)
        self.domain.drive("pause", pause)
