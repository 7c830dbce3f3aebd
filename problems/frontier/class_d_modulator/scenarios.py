"""The plan of each test."""

import random

import numpy as np
from plan import (
    CLOCK_HZ,
    CONTROL,
    ENABLE,
    FAULT,
    GAIN,
    LONG_DEAD,
    MUTE,
    SLOT,
    STATUS,
    UNDERRUN,
    VOLUME,
    Plan,
    Window,
)

WINDOW, SHORT_WINDOW = 8192, 2048
FADE_SLOTS, SETTLING_SLOTS, RECOVERY_SLOTS = 8, 8, 10
LOUD = 0.75


def _tone(amplitude, hertz, slots):
    if not hertz:
        return np.full(slots, float(amplitude))
    angles = 2 * np.pi * hertz * SLOT / CLOCK_HZ * np.arange(slots)
    return amplitude * np.sin(angles + random.uniform(0, 2 * np.pi))


def _started(volume, control=ENABLE, tracked=False):
    """A plan that is silent until the gain has reached the volume."""
    plan = Plan(tracked)
    plan.access(2, VOLUME, volume)
    plan.access(4, CONTROL, control & LONG_DEAD)
    plan.access(16, CONTROL, control)
    plan.add(np.zeros(volume // 8 + 1), volume)
    return plan


def _measured(kind, tones, volume, control=ENABLE):
    plan, tail = _started(volume, control), np.zeros(FADE_SLOTS)
    fade, lead = np.arange(FADE_SLOTS) / FADE_SLOTS, FADE_SLOTS + SETTLING_SLOTS
    for amplitude, hertz in tones:
        values = _tone(amplitude, hertz, lead + WINDOW // SLOT + 1 + FADE_SLOTS)
        values[:FADE_SLOTS] = fade * values[:FADE_SLOTS] + (1 - fade) * tail
        plan.windows.append(Window(kind, plan.cycles + SLOT * (lead + 1), WINDOW, hertz))
        plan.add(values[:-FADE_SLOTS], volume)
        tail = values[-FADE_SLOTS:]
    return plan


def quiet():
    small = random.uniform(-1, 1) * 10 ** random.uniform(-4, -2)
    tones = [(0, 0), (small, 0), (random.uniform(0.001, 0.01), random.uniform(1500, 19_000))]
    return _measured("quiet", tones, random.randint(2, 40))


def medium():
    tones = [
        (0.5, random.uniform(17_000, 19_000)),
        (random.uniform(0.1, 0.5), random.uniform(8000, 14_000)),
    ]
    return _measured("medium", tones, random.randint(65, 127))


def long_dead_time():
    tones = [(random.uniform(0.1, 0.3), random.uniform(3000, 6000))]
    return _measured("long dead time", tones, random.randint(65, 127), ENABLE | LONG_DEAD)


def loud():
    tones = [(LOUD, random.uniform(*band)) for band in ((1500, 3000), (3000, 4500), (4500, 6000))]
    return _measured("loud", tones, random.randint(100, 160))


def overloads():
    plan, sign = _started(255, tracked=True), random.choice((-1, 1))
    bursts = (
        np.repeat([2 * sign, -2 * sign], 15),
        np.concatenate([np.linspace(0.76, 1.05, 20), np.linspace(-0.95, -0.76, 16)]) * sign,
        [random.uniform(-2, 2) for _ in range(12)] + [1.3 * sign],
    )
    for burst in bursts:
        plan.add(burst, 255)
        start = plan.cycles + SLOT * (RECOVERY_SLOTS + 1) - 1
        plan.windows.append(Window("recovery", start, SHORT_WINDOW, 0))
        plan.add(
            _tone(random.uniform(-0.5, 0.5), 0, RECOVERY_SLOTS + SHORT_WINDOW // SLOT + 1), 255
        )
    return plan


def _read_all(plan, cycle):
    for address in (CONTROL, VOLUME, GAIN, STATUS):
        plan.access(cycle, address)


def registers():
    """Random accesses, often in the very cycle of a slot or a fault."""
    plan = Plan()
    plan.samples = [random.choice((None, random.randint(-(2**20), 2**20))) for _ in range(40)]
    _read_all(plan, 1)
    plan.access(10, CONTROL, dead := random.choice((0, LONG_DEAD)))
    for cycle in range(SLOT - 1, plan.cycles, SLOT):
        control = random.getrandbits(8) & ~LONG_DEAD | dead | (random.random() < 0.7)
        other = random.choice([address for address in range(16) if address % 4] + [GAIN] * 4)
        writes = [
            (CONTROL, control),
            *((a, random.getrandbits(8)) for a in (VOLUME, STATUS, other)),
        ]
        random.shuffle(writes)
        for offset, write in zip((0, 16, 32, 48), writes, strict=True):
            plan.access(cycle + offset, *write)
            _read_all(plan, cycle + offset + 2)
            plan.access(cycle + offset + 2, random.randrange(16))
            if random.random() < (0.25 if write[0] == STATUS else 0.02):
                plan.faults.add(cycle + offset)
    return plan


def ramps():
    """Soft start, mute, volume, underruns and a fault, on a slow tone."""
    plan = Plan(tracked=True)
    plan.add(_tone(0.25, random.uniform(500, 1500), 150), 128)
    for slot in (*range(18), *range(66, 69), random.randrange(70, 100)):
        plan.samples[slot] = None
    steps = (
        (0, CONTROL, ENABLE),
        (26, CONTROL, ENABLE | MUTE),
        (32, VOLUME, random.randint(200, 255)),
        (44, CONTROL, ENABLE),
        (76, VOLUME, random.randint(60, 120)),
        (102, CONTROL, ENABLE | LONG_DEAD),
        (104, STATUS, FAULT | UNDERRUN),
        (130, VOLUME, 255),
    )
    for slot, address, data in steps:
        plan.access(SLOT * slot + random.randrange(SLOT), address, data)
    plan.faults.add(SLOT * 100 + random.randrange(SLOT))
    for cycle in range(0, plan.cycles, SLOT):
        plan.access(cycle + random.randrange(SLOT), random.choice((GAIN, GAIN, STATUS, CONTROL)))
    return plan


def unfinished():
    """Leaves both status bits set and a large sample held, for the next reset to clear."""
    plan = _started(random.randint(60, 100), ENABLE | LONG_DEAD)
    plan.samples += [random.choice((-1, 1)) * 8_000_000] * 3 + [None]
    plan.access(plan.cycles - 10, CONTROL, ENABLE | LONG_DEAD | MUTE)
    plan.faults.add(plan.cycles - 2)
    return plan
