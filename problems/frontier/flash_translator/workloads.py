"""The endurance workloads and their limits."""

import itertools
import random

from card import SECTORS, Command

ROUNDS, LOG = 140, 48
AMPLIFICATION = {"skewed": 2.70, "shifting": 2.18, "logging": 2.27}
OVERALL_AMPLIFICATION = 2.32
WEAR_SPREAD, PROGRAMS_PER_WRITE, CYCLES_PER_WRITE = 8, 4, 48


def _log(start):
    for written in itertools.count(1):
        trims = [] if written % 4 else [Command("trim", start + written % LOG, 3)]
        yield [*trims, Command("write", start + (written - 1) % LOG)]


def _uniform(sectors):
    while True:
        yield [Command("write", random.choice(sectors))]


def _round(*mix):
    sources = [source for count, source in mix for _ in range(count)]
    random.shuffle(sources)
    return [next(source) for source in sources]


def workloads():
    """Each workload by name, as a list of steps. A step is a write, with any trim before it."""
    start = random.randint(0, SECTORS - LOG)
    others = [sector for sector in range(SECTORS) if not start <= sector < start + LOG]
    random.shuffle(others)
    log = _log(start)

    def among(first, last):
        return _uniform(others[first : last + 1])

    mixes = {
        "skewed": lambda _: [(14, among(0, 11)), (5, among(12, 47)), (1, among(48, 127))],
        "shifting": lambda r: [(19, among(r, r + 15)), (1, among(0, 127))],
        "logging": lambda _: [(8, log), (11, among(74, 85)), (1, among(0, 127))],
    }
    return {
        name: [step for r in range(ROUNDS) for step in _round(*mix(r))]
        for name, mix in mixes.items()
    }
