"""The golden model of the registers, which follows the design's own `locked` output."""

CONTROL, FREQUENCY, PROFILE, CODES, STATUS, UNLOCKED = range(6)
ENABLE, SPREAD, MANUAL, INTERRUPT = 1, 2, 4, 8
ACQUIRED = 2
MASKS = {CONTROL: 0xF, FREQUENCY: 0x3FFFFF, PROFILE: 0x7F3F, CODES: 0xFFFF03FF}


class Registers:
    def __init__(self):
        self.stored = dict.fromkeys(MASKS, 0)
        self._acquired, self._unlocked, self._was_locked = 0, 0, 0

    @property
    def irq(self):
        return int(bool(self._acquired and self.stored[CONTROL] & INTERRUPT))

    def read(self, address, locked):
        live = {STATUS: self._acquired | locked, UNLOCKED: self._unlocked}
        return (self.stored | live).get(address, 0)

    def step(self, locked, address=None, data=0):
        """One edge, at which `data` is written if there is an `address`."""
        if self.stored[CONTROL] & ENABLE and not locked:
            self._unlocked = (self._unlocked + 1) % 256
        if address in MASKS:
            self.stored[address] = data & MASKS[address]
        elif address == STATUS:
            self._acquired &= ~data
        elif address == UNLOCKED:
            self._unlocked = 0
        if locked and not self._was_locked:
            self._acquired = ACQUIRED
        self._was_locked = locked
