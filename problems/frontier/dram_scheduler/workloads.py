"""The workloads of the floors on speed."""

import itertools
import random
from typing import NamedTuple

from master import Burst
from traffic import READ, WRITE, in_order, one_by_one

LIMITS = {
    "read stream": (540, 550),
    "read misses": (525, 740),
    "runs in one group": (420, 430),
    "write stream": (545, 560),
    "write misses": (515, 750),
    "rival rows": (495, 585),
    "two streams": (830, 880),
    "mixed misses": (705, 1015),
    "updates": (605, 650),
    "dependent hits": (600, 825),
    "dependent misses": (485, 710),
    "reads beside a stream": (685, 835),
    "shared rows": (625, 695),
}


class Workload(NamedTuple):
    name: str
    bursts: list
    limits: tuple
    """In cycles, for the two parameter sets."""


def _draws():
    """The specification's sequence of numbers from 0 to 127."""
    x = 1
    while True:
        x = (25173 * x + 13849) % 65536
        yield x // 512


def workloads():
    """Only the numbers of the rows differ between runs, so a design's speed does not."""
    rows, draws = random.sample(range(128), 128), _draws()
    miss_rows = itertools.cycle(rows[16:])

    def line(writes, id, row, k, beats=4):
        return Burst(writes, id, rows[row + k // 128] << 9 | k % 128 << 2, beats)

    def stream(writes, row, start, count):
        return [line(writes, 0, row, start + 4 * n, 16) for n in range(count)]

    def misses(writes, count):
        return [Burst(writes, n % 4, next(miss_rows) << 9 | next(draws) << 2) for n in range(count)]

    def scatter(writes, row, count, spread=1):
        return [line(writes, n % 4, row + n % spread, next(draws)) for n in range(count)]

    runs = [line(READ, 0, 2, n // 6 * 6 + n % 3 * 2 + n // 3 % 2) for n in range(96)]
    rivals = [line(READ, n % 3, 3 + n % 3, n // 3) for n in range(96)]
    updates = [line(writes, 0, 9, n) for n in range(64) for writes in (READ, WRITE)]
    work = {
        "read stream": stream(READ, 0, 0, 32),
        "read misses": misses(READ, 96),
        "runs in one group": runs,
        "write stream": stream(WRITE, 1, 0, 32),
        "write misses": misses(WRITE, 96),
        "rival rows": rivals,
        "two streams": stream(READ, 6, 0, 24) + stream(WRITE, 7, 64, 24),
        "mixed misses": misses(READ, 64) + misses(WRITE, 64),
        "updates": in_order(updates),
        "dependent hits": one_by_one(scatter(READ, 10, 40)),
        "dependent misses": one_by_one(misses(READ, 24)),
        "reads beside a stream": one_by_one(misses(READ, 16)) + stream(WRITE, 11, 0, 24),
        "shared rows": scatter(READ, 12, 64, spread=2) + scatter(WRITE, 12, 64, spread=2),
    }
    return [Workload(name, bursts, LIMITS[name]) for name, bursts in work.items()]
