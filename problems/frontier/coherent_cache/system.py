"""Joins the core, the home and the RAM to the cache, and watches its progress."""

import random

from core import MASKS, Core
from domain import Domain, fail
from home import Home, HomePolicy
from lines import Lines

REGISTERED = ("rsp_valid", "a_valid", "b_ready", "c_valid", "d_ready", "e_valid")
STUCK_EDGES = 1000
REPLY_EDGES = 64
SETTLE_EDGES = 6


class Ram:
    def __init__(self, domain):
        self._domain, self._was_read = domain, True
        self.words = [random.getrandbits(32) for _ in range(1 << domain.width("ram_addr"))]
        domain.drive("ram_rdata", 0)

    def step(self):
        domain, is_read = self._domain, False
        if domain.read("ram_en"):
            address, mask = domain.read("ram_addr"), MASKS[domain.read("ram_we")]
            if is_read := not mask:
                domain.drive("ram_rdata", self.words[address])
            else:
                self.words[address] = self.words[address] & ~mask | domain.read("ram_wdata", mask)
        if self._was_read and not is_read:
            domain.drive("ram_rdata", random.getrandbits(32))
        self._was_read = is_read


class System:
    def __init__(self, dut, policy=None):
        """Without a `policy`, the home is the ideal one, and the limits on replies apply."""
        self.domain = domain = Domain(dut, registered=REGISTERED)
        self.lines, self.core, self.ram = Lines(), Core(domain), Ram(domain)
        self.home = Home(domain, self.lines, self.core, policy or HomePolicy())
        self.sets = len(self.ram.words) // 8
        self._is_ideal = policy is None

    def line(self, index, tag):
        return self.lines[tag * self.sets + index]

    def tags(self, count):
        return random.sample(range(4096 // self.sets), count)

    async def cycle(self):
        await self.domain.cycle()
        self.ram.step()
        self.core.step()
        self.home.step()
        if self._is_ideal:
            self._check_replies()
        if self.domain.now % 32 == 0:
            self._check_progress()

    async def run(self, requests):
        """Returns the edges from the first request to the last answer."""
        self.core.program.extend(requests)
        while self.core.busy:
            await self.cycle()
        return self.domain.now - requests[0].taken

    async def drain(self):
        while self.core.busy:
            await self.cycle()
        await self.settle()

    async def settle(self):
        start = self.domain.now
        await self.cycle()
        while not self._is_settled():
            await self.cycle()
            if self.domain.now - start > STUCK_EDGES:
                fail(f"the cache has not settled after {STUCK_EDGES} edges with no new request")

    def invert_bits(self):
        """Changes the RAM and memory alike, so that any other copy of the data is wrong."""
        bits = random.getrandbits(32)
        for holder in (self.ram, *self.lines.values()):
            holder.words = [word ^ bits for word in holder.words]

    def _is_settled(self):
        core, home = self.core, self.home
        return (
            self.domain.now - max(core.active_at, home.active_at) >= SETTLE_EDGES
            and not (home.probes or home.releases)
            and all(acquire.line in home.withheld for acquire in home.acquires)
            and (home.withheld or not core.waiting)
        )

    def _check_replies(self):
        deadline = self.domain.now - REPLY_EDGES
        for probe in self.home.probes:
            if probe.replied is None and probe.since <= deadline:
                fail(f"{probe} has no ProbeAck after {REPLY_EDGES} edges, with the ideal home")
        for acquire in self.home.acquires:
            if acquire.replied is not None and acquire.replied <= deadline:
                fail(f"{acquire} has no GrantAck {REPLY_EDGES} edges after the ideal home's Grant")

    def _check_progress(self):
        core, home, deadline = self.core, self.home, self.domain.now - STUCK_EDGES
        if home.withheld:
            core.oldest_since = self.domain.now
        granted = [acquire for acquire in home.acquires if acquire.sink is not None]
        stuck = [t for t in (*granted, *home.releases, *home.probes) if t.since < deadline]
        if core.waiting and core.oldest_since < deadline:
            stuck.append(core.waiting[0])
        if stuck:
            still_open = ", ".join(map(str, home.acquires + home.releases + home.probes))
            fail(
                f"deadlock or starvation: {stuck[0]} has waited for over {STUCK_EDGES} edges. "
                f"Open transactions: {still_open or 'nothing'}"
            )
