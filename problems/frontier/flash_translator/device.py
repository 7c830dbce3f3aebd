"""The NAND device. A page's data is a (sector, serial number) pair."""

import random

from domain import fail

READ, PROGRAM, COPY, DISCARD, ERASE = range(5)
BLANK, LIVE, DISCARDED, UNREADABLE = range(4)
BLOCKS, PAGES = 32, 8
EFFECTS = ("none", "whole", "unreadable")


class Device:
    def __init__(self, bad_blocks=0):
        self.states = [BLANK] * (BLOCKS * PAGES)
        self.spares, self.data = {}, {}
        self.bad = set(random.sample(range(BLOCKS), bad_blocks))
        self.erases, self.programs = [0] * BLOCKS, 0
        self.fails = None
        """Given an operation and its page, says whether it fails. It is cleared by the failure."""
        self._found = None
        for block in self.bad:
            self._fill(block, UNREADABLE)

    def holds(self, page):
        return self.data[page] if self.states[page] == LIVE else None

    def wear(self):
        return [count for block, count in enumerate(self.erases) if block not in self.bad]

    def perform(self, op, page, spare, written, spoilt=False):
        """`written` is the open write's data. Returns whether the block is bad afterwards."""
        block = page // PAGES
        if op == READ:
            self._found = self.holds(page)
        elif op == DISCARD:
            if self.states[page] == LIVE:
                self.states[page] = DISCARDED
        elif op == ERASE:
            if block not in self.bad:
                self.erases[block] += 1
                self._fill(block, UNREADABLE if spoilt or self._failed(op, page) else BLANK)
        else:
            self._program(op, page, spare, written if op == PROGRAM else self._found, spoilt)
        return block in self.bad

    def cut(self, operation, written, effect):
        """`operation` is the one that was waiting, if any."""
        self.fails = None
        if operation and effect != "none":
            self.perform(*operation, written, spoilt=effect == "unreadable")
        self._found = None

    def _program(self, op, page, spare, data, spoilt):
        if data is None:
            fail(
                f"PROGRAM of page {page}, but no write is open"
                if op == PROGRAM
                else f"COPY to page {page}, but the latest READ since the cut found no live page"
            )
        self.programs += 1
        if page // PAGES in self.bad:
            return
        if self.states[page] != BLANK or (page % PAGES and self.states[page - 1] == BLANK):
            fail(f"a program went to page {page}, which is not the lowest blank page of its block")
        self.states[page] = UNREADABLE if spoilt or self._failed(op, page) else LIVE
        self.spares[page], self.data[page] = spare, data

    def _failed(self, op, page):
        if not (self.fails and self.fails(op, page)):
            return False
        self.fails = None
        self.bad.add(page // PAGES)
        return True

    def _fill(self, block, state):
        self.states[block * PAGES : (block + 1) * PAGES] = [state] * PAGES
