"""The controller's surroundings, and the faults that strike its RAM."""

import random

import faults
from domain import Domain, fail
from master import POISON, History, Master
from ram import Ram
from registers import CONTROL, Finding, Registers
from traffic import Read, Write, full

REGISTERED = [f"s_axi_{name}" for name in ("arready", "awready", "wready", "rvalid", "bvalid")]
QUIET_EDGES = 16


class System:
    def __init__(self, dut):
        self.domain = Domain(dut, registered=REGISTERED)
        self.ram, self.master = Ram(self.domain), Master(self.domain)
        self.registers = Registers(self.domain, self.cycle)
        self._faulty, self._findings = {}, []

    @property
    def period(self):
        return self.registers.control & 15

    async def cycle(self):
        await self.domain.cycle()
        self.domain.read("irq")
        self.ram.step()
        self.master.step()

    async def wait(self, cycles):
        for _ in range(cycles):
            await self.cycle()

    async def reset(self, **options):
        """`options` are the master's."""
        self.master.restart(**options)
        self.registers.restart()
        self._findings = []
        await self.domain.reset()

    def start(self, work):
        self.master.add(work)
        for access in work:
            if access.word in self._faulty:
                uncorrectable = self._faulty.pop(access.word)
                if isinstance(access, Read) or not access.replaces:
                    finders = (0, 1) if self.period else (0,)
                    self._findings.append(Finding(access.word, uncorrectable, finders))

    async def run(self, work):
        self.start(work)
        while self.master.unfinished:
            await self.cycle()

    async def stream(self, work):
        """Runs `work` against the floor on speed."""
        start, count, period = self.domain.now, len(work), self.period
        await self.run(work)
        took = self.domain.now - start - 1  # the first offer comes one edge later
        limit = (count + 10) * period // (period - 1) if period else count + 8
        if took > limit:
            fail(f"{count} accesses took {took} edges with P = {period}, but the limit is {limit}")

    async def fill(self, words):
        await self.run([full(word) for word in words])
        await self.settle()

    async def settle(self):
        """Waits until the controller is quiet."""
        await self.wait(QUIET_EDGES)
        before = self.ram.reads + self.ram.writes
        await self.wait(2)
        if self.ram.reads + self.ram.writes != before:
            fail("a RAM enable is high while the controller must be quiet")

    async def check(self):
        await self.settle()
        self.registers.expect(self._findings)
        self._findings = []
        await self.registers.check()

    async def end_scrub(self):
        """After a whole pass, which must have found every fault that is left."""
        await self.registers.write(CONTROL, 0)
        self._findings += [Finding(word, kind, (1,)) for word, kind in self._faulty.items()]
        self._faulty.clear()
        await self.check()

    def content(self, word):
        return self.master.histories[word].contents[-1]

    def snapshot(self):
        return [(stored, self.content(word)) for word, stored in enumerate(self.ram.words)]

    async def restore(self, snapshots):
        """Resets, and puts each word back as it was in one of `snapshots`."""
        await self.reset()
        self._faulty.clear()
        self.master.unchecked.clear()
        for word in range(faults.WORDS):
            self.ram.words[word], content = random.choice(snapshots)[word]
            self.master.histories[word] = History(content)

    def overwrite(self, word, stored, note, uncorrectable=True):
        self.ram.words[word], self.master.notes[word] = stored, note
        self._faulty[word] = uncorrectable
        if uncorrectable:
            self.master.histories[word] = History(POISON)

    def flip(self, word, mask):
        poisoned = self.content(word) == POISON
        note = faults.describe(mask) + " of a poisoned word" * poisoned
        uncorrectable = poisoned or mask not in faults.CORRECTABLE
        self.overwrite(word, self.ram.words[word] ^ mask, note, uncorrectable)

    def strike(self, words, uncorrectable=0.25):
        """Gives a random fault to each of `words` that has none."""
        for word in words:
            if word in self._faulty:
                continue
            masks = faults.COLUMN_GROUPS if random.random() < uncorrectable else faults.CORRECTABLE
            self.flip(
                word, random.choice(faults.SINGLES if self.content(word) == POISON else masks)
            )

    async def fill_with(self, values):
        await self.run([Write(word, value) for word, value in enumerate(values)])
        await self.settle()
        return self.snapshot()


async def started(dut, **options):
    system = System(dut)
    await system.reset(**options)
    return system
