"""The cache's two RAMs."""

import random


class Ram:
    """One port and one cycle of latency. Each row has a lane for each bit of `we`."""

    def __init__(self, domain, name):
        self._domain = domain
        self._en, self._we, self._addr, self._wdata, self._rdata = (
            f"{name}_{pin}" for pin in ("en", "we", "addr", "wdata", "rdata")
        )
        self._width, lanes = domain.width(self._rdata), domain.width(self._we)
        bits = self._width // lanes
        self._masks = [
            sum((1 << bits) - 1 << bits * lane for lane in range(lanes) if we >> lane & 1)
            for we in range(1 << lanes)
        ]
        # Multiplying by this repeats `wdata` across a row, if it is narrower than one.
        self._repeat = self._masks[-1] // ((1 << domain.width(self._wdata)) - 1)
        self._rows = [random.getrandbits(self._width) for _ in range(1 << domain.width(self._addr))]
        self._was_read = False
        domain.drive(self._rdata, 0)

    def step(self):
        """Returns whether the RAM was written in the last cycle."""
        domain, mask, reads = self._domain, 0, False
        if domain.read(self._en):
            row, mask = domain.read(self._addr), self._masks[domain.read(self._we)]
            if mask:
                value = domain.read(self._wdata, mask if self._repeat == 1 else -1) * self._repeat
                self._rows[row] ^= (self._rows[row] ^ value) & mask
            else:
                reads = True
                domain.drive(self._rdata, self._rows[row])
        if self._was_read and not reads:
            domain.drive(self._rdata, random.getrandbits(self._width))
        self._was_read = reads
        return bool(mask)

    def scramble(self, key):
        self._rows = [row ^ key * self._repeat for row in self._rows]
