"""Traffic with power cuts and failures, spaced as the specification promises."""

import itertools
import random

from card import SECTORS, Command
from device import BLANK, BLOCKS, COPY, ERASE, LIVE, PAGES, PROGRAM
from system import PowerCutError

ALTERING = (PROGRAM, COPY, ERASE)
WRITES_BETWEEN_FAULTS = 8
LONGEST_WAIT = 24
"""Writes after which a fault comes anyhow, or is dropped, if the design never gives its cue."""


def write(sectors=range(SECTORS)):
    return Command("write", random.choice(sectors), random.getrandbits(6))


async def churn(system, writes, sectors=range(SECTORS)):
    for _ in range(writes):
        await system.run(write(sectors))


async def fill(system):
    for sector in random.sample(range(SECTORS), SECTORS):
        await system.run(write([sector]))


def at(op, skip=0):
    """A cue for a cut: an offer of `op`, after `skip` cycles with one."""
    offers = itertools.count()
    return lambda operation: bool(operation) and operation[0] == op and next(offers) >= skip


def after(cycles):
    passed = itertools.count()
    return lambda _: next(passed) >= cycles


async def cut(system, cue, effect=None, commands=None):
    """Cuts the power on `cue`, and reads the sectors that the cut put at risk."""
    card, device = system.card, system.card.device
    await churn(system, WRITES_BETWEEN_FAULTS)
    before, touched = dict(device.data), set()
    system.cuts = cue
    try:
        for command in commands or [write() for _ in range(LONGEST_WAIT)]:
            touched.update(command.sectors)
            await system.run(command)
        system.cuts = None
    except PowerCutError:
        pass
    await system.power_up(card, effect)
    touched.update(data[0] for page, data in device.data.items() if before.get(page) != data)
    await system.verify(sorted(touched))
    return sorted(touched)


async def cut_in_recovery(system, cycles):
    """Call it straight after `power_up`. The cut is withheld if it would be a fault."""
    due, harmless = after(cycles), True

    def cue(operation):
        nonlocal harmless
        harmless = harmless and not (operation and operation[0] in ALTERING)
        return due(operation) and harmless

    system.cuts = cue
    try:
        await system.idle(cycles + 1)
        system.cuts = None
    except PowerCutError:
        await system.power_up(system.card)


async def fail_once(system, ops, places=range(PAGES)):
    """Fails the next of `ops` that is at one of `places` in its block."""
    device = system.card.device
    await churn(system, WRITES_BETWEEN_FAULTS)
    device.fails = lambda op, page: op in ops and page % PAGES in places
    for _ in range(LONGEST_WAIT):
        if device.fails:
            await system.run(write())
    device.fails = None


def _count(device, block, state):
    return device.states[block * PAGES : (block + 1) * PAGES].count(state)


def is_vital(device, block):
    """Whether too few pages would be left without `block` to empty any other block."""
    room, fewest = 0, PAGES
    for other in set(range(BLOCKS)) - device.bad - {block}:
        live, blank = _count(device, other, LIVE), _count(device, other, BLANK)
        room += blank if live else PAGES
        if live and not blank:
            fewest = min(fewest, live)
    return room < fewest


async def squeeze(system, writes):
    """Spreads the garbage thinly, and fails a block if the design ever depends on it."""
    device = system.card.device
    device.fails = lambda _, page: is_vital(device, page // PAGES)
    for _ in range(writes):
        live = [page for page in range(BLOCKS * PAGES) if device.holds(page)]
        random.shuffle(live)
        page = max(live, key=lambda page: _count(device, page // PAGES, LIVE))
        await system.run(write([device.holds(page)[0]]))
    device.fails = None
