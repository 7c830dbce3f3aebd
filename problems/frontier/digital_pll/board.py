"""The design between a processor and the analogue parts, from one reset to the next."""

import random
from collections import deque

from analogue import Analogue
from domain import Domain, fail
from registers import CODES, CONTROL, ENABLE, MANUAL, Registers

GRACE_EDGES = 3


class Reference(Domain):
    """Looks at the codes only while the oscillator runs: until then they may hold anything."""

    def __init__(self, dut):
        super().__init__(dut)
        self._flags = [(name, dut[name]) for name in ("osc_enable", "locked")]
        self._codes = [(name, dut[name]) for name in ("coarse", "fine", "divide", "dtc")]

    def watch(self, running):
        self._registered = self._flags + self._codes if running else self._flags


class Board:
    """Checks all exact behaviour at every edge."""

    def __init__(self, domain, chip):
        self.analogue, self.registers = Analogue(chip), Registers()
        self.frequency, self.locked = 0.0, 0
        self._domain, self._edges = domain, deque()
        self._steady = {CONTROL: GRACE_EDGES, CODES: GRACE_EDGES}
        self._idle, self._shown = (0, 0, 0, 0, 0), None

    async def reset(self):
        self._drive(0, 0, 0, 0, 0)
        self._domain.drive("lead", 0)
        await self._domain.reset()

    def post(self, address, data=None):
        """Queues a write, or without `data` a read, for the next two free edges."""
        writes = data is not None
        data = data if writes else random.getrandbits(32)
        self._edges.extend((1, access, writes, address, data) for access in (0, 1))
        if random.random() < 0.5:
            self._idle = (0, *map(random.getrandbits, (1, 1, 3, 32)))
        else:
            self._idle = (0, 1, 1, address, data ^ 0xFFFFFFFF)

    async def transfer(self, address, data=None):
        """Returns just after the access edge."""
        self.post(address, data)
        while self._edges:
            await self.edge()

    async def wait(self, edges):
        for _ in range(edges):
            await self.edge()

    async def edge(self):
        domain = self._domain
        apb = self._edges.popleft() if self._edges else self._idle
        if apb is not self._shown:
            self._drive(*apb)
            self._shown = apb
        domain.drive("lead", self.analogue.lead)
        domain.watch(running=self.frequency > 0)
        await domain.cycle()
        self.locked = domain.read("locked")
        self._oscillate()
        if domain.read("irq") != self.registers.irq:
            fail(f"`irq` must be {self.registers.irq}: it is ACQUIRED and INTERRUPT")
        select, access, writes, address, data = apb
        for register in self._steady:
            self._steady[register] += 1
        if select and access and writes:
            before = self.registers.stored.get(address)
            self.registers.step(self.locked, address, data)
            if address in self._steady and self._moved(address, before):
                self._steady[address] = 1
            return
        if select and access:
            got, expected = domain.read("prdata"), self.registers.read(address, self.locked)
            if got != expected:
                fail(f"register {address} reads as {got:#x}, but it must be {expected:#x}")
        self.registers.step(self.locked)

    def _moved(self, address, before):
        changed = before ^ self.registers.stored[address]
        return changed & (ENABLE | MANUAL) if address == CONTROL else changed

    def _oscillate(self):
        read, stored = self._domain.read, self.registers.stored
        mode, running = stored[CONTROL] & (ENABLE | MANUAL), read("osc_enable")
        if self._steady[CONTROL] >= GRACE_EDGES:
            if running != bool(mode):
                fail(f"`osc_enable` is {running}, although CONTROL is {stored[CONTROL]:#x}")
            if self.locked and mode != ENABLE:
                fail("`locked` is high, although ENABLE is 0")
            if mode == MANUAL and self._steady[CODES] >= GRACE_EDGES:
                codes = read("dtc") << 22 | read("coarse") << 16 | read("fine")
                if codes != stored[CODES]:
                    fail(f"in manual mode the codes are {codes:#x}, and not {stored[CODES]:#x}")
        if not running:
            self.frequency = 0.0
            self.analogue.rest()
            return
        divide = read("divide")
        if mode == ENABLE and divide < 32:
            fail(f"`divide` is {divide}, but it must be at least 32")
        self.frequency = self.analogue.run(read("coarse"), read("fine"), divide, read("dtc"))

    def _drive(self, *values):
        names = ("psel", "penable", "pwrite", "paddr", "pwdata")
        for name, value in zip(names, values, strict=True):
            self._domain.drive(name, value)
