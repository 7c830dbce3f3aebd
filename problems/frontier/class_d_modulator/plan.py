"""A test's inputs, drawn before it starts, and what the registers must make of them."""

import random
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

CLOCK_HZ = 6_144_000
SLOT = 64
FULL_SCALE = 1 << 23
CONTROL, VOLUME, GAIN, STATUS = 0, 4, 8, 12
ENABLE, MUTE, LONG_DEAD = 1, 2, 4
UNDERRUN, FAULT = 1, 2


@dataclass(frozen=True)
class Window:
    kind: str
    start: int
    length: int
    hertz: float
    """0 for a constant."""


@dataclass
class Plan:
    tracked: bool = False
    load: float = field(default_factory=lambda: random.uniform(0.5, 1))
    samples: list = field(default_factory=list)
    """One for each slot. None is an underrun."""
    accesses: dict = field(default_factory=dict)
    """(address, data) by the cycle of the access phase. The data of a read is None."""
    faults: set = field(default_factory=set)
    windows: list = field(default_factory=list)

    @property
    def cycles(self):
        return SLOT * len(self.samples)

    def access(self, cycle, address, data=None):
        """Books the first free cycle from `cycle` on."""
        cycle = max(cycle, 1)
        while self.accesses.keys() & {cycle - 1, cycle, cycle + 1}:
            cycle += 1
        self.accesses[cycle] = (address, data)

    def add(self, values, volume):
        """Appends the samples that give the signal these values at this volume."""
        words = np.round(np.asarray(values) * FULL_SCALE * 128 / volume)
        self.samples += np.clip(words, -FULL_SCALE, FULL_SCALE - 1).astype(int).tolist()

    def changes(self):
        """The inputs that change in each cycle, as {cycle: {name: value}}."""
        changes = defaultdict(dict)
        for slot, sample in enumerate(self.samples):
            changes[SLOT * slot].update(s_axis_tvalid=0, s_axis_tdata=random.getrandbits(24))
            if sample is not None:
                offset = random.choice((0, 63, random.randrange(SLOT)))
                changes[SLOT * slot + offset].update(s_axis_tvalid=1, s_axis_tdata=sample % 2**24)
        for cycle, (address, data) in sorted(self.accesses.items()):
            word = random.getrandbits(8) if data is None else data
            writes = int(data is not None)
            changes[cycle - 1].update(psel=1, penable=0, pwrite=writes, paddr=address, pwdata=word)
            changes[cycle].update(penable=1)
            idle = {"penable": 1, "pwrite": 1, "paddr": 4, "pwdata": 8}
            changes[cycle + 1].update({n: random.getrandbits(w) for n, w in idle.items()}, psel=0)
        for cycle in sorted(self.faults):
            changes[cycle].update(fault=1)
            changes[cycle + 1].update(fault=0)
        return changes


class Expected:
    """The golden model of the registers, and the signal that follows from them."""

    def __init__(self, plan):
        self.reads, self.values = {}, []
        self.running, self.dead = np.zeros(plan.cycles, bool), np.ones(plan.cycles, int)
        now, sample = {CONTROL: 0, VOLUME: 128, GAIN: 0, STATUS: 0}, 0
        events = {*range(SLOT - 1, plan.cycles, SLOT), *plan.accesses, *plan.faults}
        events = sorted(c for c in events | {cycle + 1 for cycle in events} if c < plan.cycles)
        for cycle, until in zip(events, [*events[1:], plan.cycles], strict=True):
            running = now[CONTROL] & ENABLE and not now[STATUS] & FAULT
            self.running[cycle:until] = running
            self.dead[cycle:until] = 2 if now[CONTROL] & LONG_DEAD else 1
            new = dict(now)
            address, data = plan.accesses.get(cycle, (None, None))
            if data is None:
                if address is not None:
                    self.reads[cycle] = now.get(address, 0)
            elif address == STATUS:
                new[STATUS] &= ~data
            elif address in (CONTROL, VOLUME):
                new[address] = data & 7 if address == CONTROL else data
            if cycle in plan.faults:
                new[STATUS] |= FAULT
            if cycle % SLOT == SLOT - 1:
                if (offered := plan.samples[cycle // SLOT]) is None:
                    new[STATUS] |= UNDERRUN
                else:
                    sample = offered
                self.values.append(sample / FULL_SCALE * now[GAIN] / 128)
                target = 0 if now[CONTROL] & MUTE else now[VOLUME]
                new[GAIN] += max(-8, min(8, target - now[GAIN]))
            if not running:
                new[GAIN] = 0
            now = new
        self.instants = np.arange(SLOT - 1, plan.cycles, SLOT)
        self.signal = np.interp(np.arange(plan.cycles), self.instants, self.values)
