"""The oscillator, the divider, the digital-to-time converter and the phase detector."""

import math
import random
from collections import deque
from dataclasses import dataclass


@dataclass(frozen=True)
class Chip:
    """The constants of one chip. The specification calls them C, Kc, Kf, Q, A, G, B and M."""

    centre: float
    coarse_gain: float
    fine_gain: float
    curvature: float
    response: float
    dtc_gain: float
    bow: float
    mismatch: tuple


RANGES = (
    (47.04, 48.96),
    (0.9, 1.1),
    (0.8, 1.2),
    (-0.15, 0.15),
    (0.35, 0.85),
    (0.92, 1.08),
    (-0.025, 0.025),
)


def stratified(low, high, count):
    """One value from each of `count` equal parts of a range, in random order."""
    parts = random.sample(range(count), count)
    return [low + (high - low) * (part + random.random()) / count for part in parts]


def chips(count):
    columns = [stratified(low, high, count) for low, high in RANGES]
    return [
        Chip(*row, tuple(random.uniform(-0.1, 0.1) for _ in range(64)))
        for row in zip(*columns, strict=True)
    ]


class Analogue:
    """Call `run` or `rest` once for each edge. `lead` is then the input for the next edge."""

    def __init__(self, chip):
        self.pull, self.lead = 0.0, 0
        self._chip, self._random = chip, random.Random(random.getrandbits(64))
        self._decisions = deque([0])
        self._wander = 0.0
        self.rest()

    def rest(self):
        self._fine, self._phase = 0.0, self._random.random()
        self._decide(self._random.getrandbits(1))

    def run(self, coarse, fine, divide, dtc):
        """Returns the oscillator's cycles in this period of the reference."""
        chip, noise = self._chip, self._random.gauss
        v = self._fine = self._fine + chip.response * (fine / 512 - 1 - self._fine)
        x = chip.coarse_gain * (coarse - 32 + chip.mismatch[coarse]) / 96
        x += chip.fine_gain * v * (1 + chip.curvature * v) / 48
        self._wander += noise(0, 2e-5) - self._wander / 1024
        frequency = chip.centre / math.sqrt(1 - x) + self._wander + self.pull + noise(0, 7e-4)
        self._phase += frequency - divide
        z = dtc / 1024
        delay = frequency / 48 * (chip.dtc_gain * dtc / 800 + 4 * chip.bow * z * (1 - z))
        self._decide(self._phase + noise(0, 2e-3) > delay)
        return frequency

    def _decide(self, lead):
        self._decisions.append(lead)
        self.lead = self._decisions.popleft()
