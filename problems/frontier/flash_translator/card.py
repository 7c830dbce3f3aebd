"""A removable device, with the scoreboard of what its sectors must hold."""

import itertools
from typing import NamedTuple

from device import Device
from domain import fail

SECTORS = 208
DONE, EMPTY, REJECTED = range(3)
KINDS = ("read", "write", "trim", "command of kind 3")
_serials = itertools.count(1)


class Command(NamedTuple):
    kind: str
    sector: int
    count: int = 0

    def __str__(self):
        more = f" to {self.sector + self.count}" if self.kind == "trim" else ""
        return f"the {self.kind} of sector {self.sector}{more}"

    @property
    def word(self):
        return KINDS.index(self.kind) << 14 | self.count << 8 | self.sector

    @property
    def sectors(self):
        """The sectors that it covers. There are none if it must be rejected."""
        last = self.sector + (self.count if self.kind == "trim" else 0)
        return range(self.sector, last + 1) if last < SECTORS and self.kind != KINDS[3] else ()


def _describe(data):
    return "no data" if data is None else f"write number {data[1]}, to sector {data[0]}"


class Card:
    def __init__(self, bad_blocks=0):
        self.device = Device(bad_blocks)
        self.written = None
        """The data of the open write."""
        self._allowed = [{None} for _ in range(SECTORS)]

    def begin(self, command):
        """Until the response, a sector may have its old state or its new one."""
        if command.kind == "write" and command.sectors:
            self.written = (command.sector, next(_serials))
        if command.kind != "read":
            for sector in command.sectors:
                self._allowed[sector].add(self.written)

    def finish(self, command, status, page):
        state, self.written = self.written, None
        reads = command.kind == "read"
        statuses = (REJECTED,) if not command.sectors else (DONE, EMPTY) if reads else (DONE,)
        if status not in statuses:
            expected = " or ".join(map(str, statuses))
            fail(f"{command} has {status} in bits 15:8 of its response, not the status {expected}")
        if reads and command.sectors:
            state = self._check_read(command, status, page)
        for sector in command.sectors:
            self._allowed[sector] = {state}

    def _check_read(self, command, status, page):
        allowed = self._allowed[command.sector]
        found = self.device.holds(page) if status == DONE else None
        if found not in allowed or (status == DONE and found is None):
            answer = f"page {page}, with {_describe(found)}" if status == DONE else '"empty"'
            fail(
                f"{command} gave {answer}. It must have "
                f"{' or '.join(sorted(map(_describe, allowed)))}: an answered write or trim holds"
            )
        return found
