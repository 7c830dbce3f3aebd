"""The APB master, and what the registers must hold."""

import random
from typing import NamedTuple

from domain import fail

CONTROL, CORRECTED, POISONED, LOG_WORD, LOG_STATUS = range(5)
NAMES = ("CONTROL", "CORRECTED", "POISONED", "LOG_WORD", "LOG_STATUS")
LOGGED, UNCORRECTABLE, BY_SCRUBBER, MORE = 1, 2, 4, 8


class Finding(NamedTuple):
    word: int
    uncorrectable: bool
    by_scrubber: tuple
    """The values that the log's bit may have."""


class Registers:
    def __init__(self, domain, cycle):
        self._domain, self._cycle = domain, cycle
        self.restart()

    def restart(self):
        self.control, self.counts = 0, {CORRECTED: 0, POISONED: 0}
        self._logs, self._found = {(0, 0)}, 0
        self._release()

    async def read(self, address):
        return await self._transfer(address, 0, random.getrandbits(8))

    async def write(self, address, value):
        await self._transfer(address, 1, value)
        if address == CONTROL:
            self.control = value & 0x3F
        elif address in self.counts:
            self.counts[address] -= value
        elif address == LOG_STATUS:
            self._logs, self._found = {(0, 0)}, 0

    def expect(self, findings):
        """Notes faults that were found in any order."""
        self._found += len(findings)
        for finding in findings:
            counter = POISONED if finding.uncorrectable else CORRECTED
            self.counts[counter] = min(255, self.counts[counter] + 1)
        worst = [finding for finding in findings if finding.uncorrectable]
        kind = LOGGED | UNCORRECTABLE * bool(worst)
        if findings and all(kind > status & 3 for _, status in self._logs):
            self._logs = {
                (finding.word, kind | BY_SCRUBBER * bit)
                for finding in worst or findings
                for bit in finding.by_scrubber
            }

    async def check(self):
        for address, wanted in {CONTROL: self.control, **self.counts}.items():
            if (got := await self.read(address)) != wanted:
                fail(
                    f"{NAMES[address]} is {got} while the controller is quiet, but must be {wanted}"
                )
        word, status = await self.read(LOG_WORD), await self.read(LOG_STATUS)
        allowed = {(w, s | MORE * (self._found > 1)) for w, s in self._logs}
        if (word, status) not in allowed:
            fail(
                f"LOG_WORD and LOG_STATUS are {word, status} after {self._found} faults, "
                f"but must be one of {sorted(allowed)}"
            )
        self._logs = {(word, status & ~MORE)}
        wanted = any(self.counts[c] and self.control >> 3 + c & 1 for c in self.counts)
        if self._domain.read("irq") != wanted:
            fail(
                f"`irq` must be {wanted:d} with CONTROL {self.control:#x}, "
                f"CORRECTED {self.counts[CORRECTED]} and POISONED {self.counts[POISONED]}"
            )

    async def _transfer(self, address, writes, value):
        for name, level in {"psel": 1, "paddr": address, "pwrite": writes, "pwdata": value}.items():
            self._domain.drive(name, level)
        for enable in (0, 1):
            self._domain.drive("penable", enable)
            await self._cycle()
        self._release()
        return None if writes else self._domain.read("prdata")

    def _release(self):
        self._domain.drive("psel", 0)
        for name in ("penable", "pwrite", "paddr", "pwdata"):
            self._domain.drive(name, random.getrandbits(self._domain.width(name)))
