"""Connects the design to the hierarchy and its RAM, and checks the rules at every edge."""

import random

from domain import Domain, fail
from hierarchy import Hierarchy
from programs import PAGE_LINES
from streams import Sink, always

RAM_WORDS, RAM_BITS, LINE_BYTES, FLUSH_EDGES = 128, 144, 64, 160
BURST = {"m_axi_arlen": 1, "m_axi_arsize": 5, "m_axi_arburst": 1}
ACCESS = {"acc_pc": 7, "acc_line": 16, "acc_hit": 1}
FILL = {"fill_line": 16, "fill_prefetch": 1}


class QuickDomain(Domain):
    """Waits once in each cycle. It is faster, and finds no combinational path."""

    async def cycle(self):
        self._apply()
        await self.clock.rising
        self.now += 1


class System:
    """Set `enable`, `limit`, `flush` and `ar.pace` between cycles."""

    def __init__(self, dut, quick=False):
        self.domain = (
            QuickDomain(dut) if quick else Domain(dut, registered=["busy", "m_axi_arvalid"])
        )
        self.enable, self.limit, self.flush = True, 15, False
        self.offers = []
        """The first edge and the line of each offer."""
        self._ram = [random.getrandbits(RAM_BITS) for _ in range(RAM_WORDS)]
        self.domain.drive("ram_rdata", random.getrandbits(RAM_BITS))

    async def reset(self):
        domain = self.domain
        self.hierarchy, self.busy = Hierarchy(), True
        self.ar = Sink(domain, "m_axi_arvalid", "m_axi_arready", self._offered_line, always())
        self._pages, self._allowed, self._shown = set(), 0, {"acc_valid", "fill_valid"}
        self._flushed, self._deadline = True, domain.now + FLUSH_EDGES
        domain.drive("probe_hit", 0)
        self._drive()
        await domain.reset()

    async def cycle(self):
        domain, hierarchy = self.domain, self.hierarchy
        access, fill = self._drive()
        await domain.cycle()
        self._check_busy()
        taken = self.ar.step()
        if self.ar.fresh:
            self._check_offer(self.ar.offered)
        hierarchy.step(domain.now, taken)
        if access and not self.busy:
            self._pages.add(access[1] // PAGE_LINES)
        if self.flush:
            self._pages.clear()
        if self.flush or (fill and fill.prefetch):
            self._deadline = domain.now + FLUSH_EDGES
        self._flushed, self._allowed = self.flush, self.limit if self.enable else None
        self._serve_probe()
        self._serve_ram()

    async def wait_until_ready(self):
        await self.cycle()
        while self.busy:
            await self.cycle()

    async def run(self, program, control=None):
        """Calls `control` before each edge."""
        self.hierarchy.start(program, self.domain.now + 1)
        while self.hierarchy.running:
            if control:
                control()
            await self.cycle()

    async def start_afresh(self):
        """Flushes, and then empties the cache and the memory's queue."""
        self.flush = True
        await self.cycle()
        self.flush = False
        await self.wait_until_ready()
        self.hierarchy = Hierarchy()

    def _drive(self):
        domain, hierarchy = self.domain, self.hierarchy
        access, fill = hierarchy.access_at(domain.now + 1), hierarchy.fill_at(domain.now + 1)
        self._show("acc_valid", ACCESS, access and (*access, access[1] in hierarchy.cache))
        self._show("fill_valid", FILL, fill and (fill.line, fill.prefetch))
        domain.drive("enable", self.enable)
        domain.drive("limit", self.limit)
        domain.drive("flush", self.flush)
        return access, fill

    def _show(self, valid, fields, values):
        if values:
            self._shown.add(valid)
        elif valid in self._shown:
            self._shown.remove(valid)
        else:
            return
        self.domain.drive(valid, bool(values))
        values = values or map(random.getrandbits, fields.values())
        for name, value in zip(fields, values, strict=True):
            self.domain.drive(name, value)

    def _offered_line(self):
        for name, expected in BURST.items():
            if (value := self.domain.read(name)) != expected:
                fail(f"`{name}` is {value}, but the read of one line needs {expected}")
        line, byte = divmod(self.domain.read("m_axi_araddr"), LINE_BYTES)
        if byte:
            fail(f"`m_axi_araddr` is byte {byte} of line {line:#x}, but must be its first")
        return line

    def _check_busy(self):
        was_busy, self.busy = self.busy, self.domain.read("busy")
        if self._flushed and not self.busy:
            fail("`busy` is low, but must be high at the edge after a flush or a reset")
        if self.busy and not (was_busy or self._flushed):
            fail("`busy` rose without a flush")
        if was_busy:
            reading = self.hierarchy.open_prefetches or self.ar.offered is not None
            if reading and not self.busy:
                fail("`busy` fell before every read was filled")
            if self.busy and not reading and self.domain.now >= self._deadline:
                fail(f"`busy` is still high {FLUSH_EDGES} edges after the flush and the last fill")

    def _check_offer(self, line):
        offer, count = f"line {line:#x} is offered", self.hierarchy.open_prefetches
        if self.busy:
            fail(f"{offer} while `busy` is high")
        if self._allowed is None:
            fail(f"{offer}, but `enable` was low at the edge before")
        if count >= self._allowed:
            fail(f"{offer} with {count} prefetches pending, but `limit` was {self._allowed}")
        if line // PAGE_LINES not in self._pages:
            fail(f"{offer}, but its page has had no access since the last flush or reset ended")
        if self.hierarchy.knows(line):
            fail(f"{offer}, but it is a duplicate: that line is cached or pending")
        self.offers.append((self.domain.now, line))

    def _serve_probe(self):
        domain = self.domain
        if domain.read("probe_valid"):
            domain.drive("probe_hit", self.hierarchy.knows(domain.read("probe_line")))
        elif random.random() < 0.1:
            domain.drive("probe_hit", random.getrandbits(1))

    def _serve_ram(self):
        domain = self.domain
        if domain.read("ram_re"):
            domain.drive("ram_rdata", self._ram[domain.read("ram_raddr")])
        if domain.read("ram_we"):
            self._ram[domain.read("ram_waddr")] = domain.read("ram_wdata")
