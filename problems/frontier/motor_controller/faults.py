"""False samples on both sides of each threshold, and the response that each must get."""

import random

from domain import fail
from rig import CONTROL, FAULT, RUN

OVERCURRENT, OVERVOLTAGE, UNDERVOLTAGE, HALL, STALL = (1 << n for n in range(5))


def false_samples():
    """Pairs of (the fields to replace, the faults that they cause)."""
    cases = []
    for sign in (1, -1):
        for size, faults in (
            (1700, 0),
            (1701, OVERCURRENT),
            (random.randint(1702, 2047), OVERCURRENT),
        ):
            part = random.randint(400, 1200)
            for a, b in ((size, -part), (-part, size), (part, size - part)):
                cases.append(({"current_a": sign * a, "current_b": sign * b}, faults))
        cases.append(({"current_a": sign * 1650, "current_b": sign * 1650}, OVERCURRENT))
    cases += [
        ({"vbus": 2600}, 0),
        ({"vbus": 2601}, OVERVOLTAGE),
        ({"vbus": 1500}, 0),
        ({"vbus": 1499}, UNDERVOLTAGE),
        ({"vbus": random.randint(0, 1023)}, UNDERVOLTAGE),
        ({"vbus": 4095, "current_a": -2048, "current_b": -2048}, OVERVOLTAGE | OVERCURRENT),
    ]
    return random.sample(cases, len(cases))


async def expect(rig, register, name, value, when):
    got = await rig.pins.read(register)
    if got != value:
        fail(f"{name} reads {got:#x} {when}, but it must be {value:#x}")


async def give(rig, fields, faults=0):
    """One period with a false sample. Checks that it causes exactly `faults`."""
    rig.spoil = lambda sample: sample._replace(**fields)
    await rig.period()
    rig.spoil = None
    when = f"after a sample with {fields}"
    if faults:
        await rig.stopped(f"a sample that causes the faults {faults:#x}")
    await expect(rig, FAULT, "FAULT", faults, when)
    await expect(rig, CONTROL, "CONTROL", RUN * rig.running, when)


async def clear(rig, faults):
    """Faults stay, and keep the drive stopped, until ones are written to them."""
    await rig.pins.write(FAULT, ~faults)
    await rig.pins.write(CONTROL, RUN)
    await rig.period()
    await expect(rig, CONTROL, "CONTROL", 0, "after a write of RUN during a fault")
    await expect(rig, FAULT, "FAULT", faults, "before its bits are cleared")
    lowest = faults & -faults
    await rig.pins.write(FAULT, lowest)
    await expect(rig, FAULT, "FAULT", faults - lowest, f"after a write of {lowest:#x} to it")
    await rig.pins.write(FAULT, faults - lowest)
    await rig.period()
