"""Starts, hops, pulls and spreading. Each records the phase error and notes its figures."""

import random
from collections import defaultdict

import numpy as np
from domain import fail
from registers import CONTROL, ENABLE, FREQUENCY, INTERRUPT, PROFILE, SPREAD, STATUS, UNLOCKED

START_EDGES, HOP_EDGES, PULL_EDGES, SPREAD_EDGES = 512, 288, 96, 384
LOCK_WINDOW, FLAG_WINDOW = 0.02, 0.25


def channel(near_integer=False):
    """A value for FREQUENCY."""
    fraction = random.uniform(1 / 64, 1 / 24) if near_integer else random.uniform(0.1, 0.9)
    return round(65536 * (random.randrange(44, 52) + random.choice((fraction, 1 - fraction))))


class Tester:
    """Runs manoeuvres on one board. `figures` may be shared with other boards' testers."""

    def __init__(self, board, figures=None):
        self.figures = defaultdict(list) if figures is None else figures
        self._board, self._word, self._phases = board, 0, np.zeros(1)

    async def start(self, word):
        self._word = word
        await self._board.transfer(FREQUENCY, word)
        await self.control(ENABLE)
        self.figures["start time"].append(await self._lock("start", START_EDGES))

    async def hop(self, word, near_integer=False):
        self._word = word
        await self._board.transfer(FREQUENCY, word)
        self.figures["hop time"].append(await self._lock("hop", HOP_EDGES))
        errors = self._phases[-160:] - self._phases[-160:].mean()
        self.figures["jitter"].append(errors.std())
        if near_integer:
            angles = 2 * np.pi * word / 65536 * np.arange(160)
            tones = [abs(np.sum(errors * np.exp(1j * h * angles))) / 80 for h in (1, 2)]
            self.figures["spur"].append(np.hypot(*tones))

    async def pull(self, size):
        before = self._phases[-64:].mean()
        self._board.analogue.pull += random.choice((size, -size))
        await self._record("pull", [self._word] * PULL_EDGES)
        self.figures["pull peak"].append(abs(self._phases - before).max())
        self.figures["pull residue"].append(np.sqrt(np.mean((self._phases[-48:] - before) ** 2)))

    async def spread(self, step, half):
        await self._board.transfer(PROFILE, half << 8 | step)
        await self.control(ENABLE | SPREAD)
        places = [max(n - 2, 0) % (2 * half) for n in range(1, SPREAD_EDGES + 1)]
        await self._record("spread", [self._word - step * min(m, 2 * half - m) for m in places])
        self.figures["spread error"].append(self._phases[-256:].std())

    async def control(self, bits):
        await self._board.transfer(CONTROL, bits | random.choice((0, INTERRUPT)))

    async def _lock(self, name, edges):
        flags = await self._record(name, [self._word] * edges)
        if flags[2]:
            fail(f"`locked` must be low at edge 3 of a {name}")
        errors = abs(self._phases - self._phases[-128:].mean())
        for n in range(3, edges):
            if flags[n] and errors[n] > FLAG_WINDOW:
                fail(
                    f"`locked` is high at edge {n + 1} of a {name}, where the phase is "
                    f"{errors[n]:.3f} from its final value. The limit is {FLAG_WINDOW}"
                )
        return max(np.flatnonzero(errors > LOCK_WINDOW) + 1, default=0)

    async def _record(self, name, words):
        """Returns `locked` at each edge. Meanwhile the processor polls and clears the status."""
        board, errors, flags = self._board, [], []
        for n, word in enumerate(words):
            if n < len(words) - 4 and random.random() < 0.02:
                register = random.choice((STATUS, UNLOCKED))
                board.post(register, random.getrandbits(32) if random.random() < 0.25 else None)
            await board.edge()
            errors.append(board.frequency - word / 65536)
            flags.append(board.locked)
        self._phases = self._phases[-1] + np.cumsum(errors)
        span = np.ptp(self._phases[-32:])
        if not all(flags[-32:]) or span > 2 * FLAG_WINDOW:
            fail(
                f"no lock in the last 32 edges of a {name} at {self._word / 65536:.4f}: `locked` "
                f"is high at {sum(flags[-32:])} of them, and the phase spans {span:.3f}. It must "
                f"be high at all, with a span of at most {2 * FLAG_WINDOW}"
            )
        return flags
