"""The crossbar's surroundings from one reset to the next, and the rules that span its ports."""

from domain import fail
from lanes import PackedDomain
from master import MOST_HELD, Master
from slave import Habits, Slave

LONGEST_SILENCE = 200
HANDSHAKES = {
    "s": ("arready", "awready", "wready", "rvalid", "bvalid"),
    "m": ("arvalid", "awvalid", "wvalid", "rready", "bready"),
}


class System:
    def __init__(self, dut):
        self.shape = int(dut.MASTERS.value), int(dut.SLAVES.value)
        names = [f"{side}_axi_{name}" for side, names in HANDSHAKES.items() for name in names]
        self.domain = PackedDomain(dut, names)

    async def reset(self, habits=Habits, **options):
        """`habits()` gives those of one slave, and `options` are the masters'."""
        if self.domain.now:  # what is on offer stays there for the reset's first cycle
            await self.domain.reset(cycles=1)
        self.in_flight, self._silence = {}, 0
        self.masters = [Master(self, n, **options) for n in range(self.shape[0])]
        self.slaves = [Slave(self, n, habits()) for n in range(self.shape[1])]
        await self.domain.reset(cycles=1 if self.domain.now else 2)

    def place(self, burst):
        """Gives the burst an address of its own, by which a slave knows it."""
        while (addr := burst.region << 8 | burst.offset) in self.in_flight:
            burst.offset = (burst.offset + 1) % 256
        burst.addr, self.in_flight[addr] = addr, burst

    def add(self, work):
        for burst in work:
            self.masters[burst.master].add(burst)

    async def cycle(self):
        await self.domain.cycle()
        moved = [port.step() for port in self.slaves + self.masters]
        self._silence = 0 if any(moved) else self._silence + 1
        if self._silence > LONGEST_SILENCE:
            stuck = "; ".join(map(str, list(self.in_flight.values())[:6]))
            fail(f"deadlock: nothing was taken for {LONGEST_SILENCE} edges. The oldest: {stuck}")
        for n, slave in enumerate(self.slaves):
            if slave.held > MOST_HELD:
                fail(f"the crossbar holds over {MOST_HELD} read beats from slave {n}")
        for n, master in enumerate(self.masters):
            # Beats that a slave took before their address might be this master's.
            if master.held > MOST_HELD and (
                master.held - sum(slave.early_beats for slave in self.slaves) > MOST_HELD
            ):
                fail(f"the crossbar holds over {MOST_HELD} write beats from master {n}")

    async def run(self, work, unfinished=0):
        """Plays `work`, but may leave `unfinished` bursts in flight for the next reset."""
        self.add(work)
        while unfinished < sum(
            len(m.to_read) + len(m.to_write) + len(m.reads) + len(m.writes) for m in self.masters
        ):
            await self.cycle()
