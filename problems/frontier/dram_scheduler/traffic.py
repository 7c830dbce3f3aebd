"""Random bursts, and the workloads of the floors on speed."""

import itertools
import random
from typing import NamedTuple

from device import word_at
from master import Burst

READ, WRITE = False, True
PAGE = 128
"""The words in one row of a pair of banks."""


def _burst(writes, id, word, beats):
    return Burst(writes, id, word, min(beats, 1024 - word % 1024))


def crowded(count, writes=0.5, ids=(0, 1, 2, 3), lengths=(1, 2, 4, 4, 6, 16), spots=3):
    """Around a few places where one pair of banks ends and the next begins, in two rows."""
    rows = random.sample(range(127), 2)
    places = [random.choice(rows) << 9 | random.randint(1, 3) * PAGE for _ in range(spots)]
    places[0] = (rows[0] | 1) << 9  # a burst across it changes its row too
    return [
        _burst(
            random.random() < writes,
            random.choice(ids),
            random.choice(places) + random.randint(-12, 6),
            random.randint(1, random.choice(lengths)),
        )
        for _ in range(count)
    ]


def scattered(count, writes=0.5, ids=(0, 1, 2, 3), lengths=(1, 4, 4, 8), rows=3):
    """Anywhere in a few rows of every bank."""
    chosen = random.sample(range(128), rows)
    return [
        _burst(
            random.random() < writes,
            random.choice(ids),
            random.choice(chosen) << 9 | random.getrandbits(9),
            random.randint(1, random.choice(lengths)),
        )
        for _ in range(count)
    ]


def in_order(bursts):
    """Offers each address only after the one before it is taken, whatever its direction."""
    for before, burst in itertools.pairwise(bursts):
        burst.after_taken = before
    return bursts


def one_by_one(bursts):
    """Offers each address only after the burst before it has finished."""
    for before, burst in itertools.pairwise(bursts):
        burst.after_finished = before
    return bursts


def tie():
    """A read and a write that overlap. From idle, their addresses are offered at the same edge."""
    word = random.randrange(128) << 9 | random.randrange(400)
    return [
        Burst(writes, random.randrange(4), word + random.randrange(3), random.randint(3, 9))
        for writes in (READ, WRITE)
    ]


def chase(writes, backlog):
    """A long burst behind `backlog` slow lines, then one of the other direction at its far end."""
    rows = [row << 9 for row in random.sample(range(128), 4)]
    slow = [Burst(writes, n % 4, rows[n // 4 % 3] + 8 * (n % 4)) for n in range(backlog)]
    long = Burst(writes, 0, rows[3] + 2 * PAGE - 7, 16)
    return [*slow, long, Burst(not writes, 1, long.words[-2], 2, after_taken=long)]


def line_ends(count):
    """Reads of one beat from one row. Some can leave before the DRAM has sent their whole line."""
    start = random.randrange(512) * PAGE
    words = [start + 4 * random.randrange(32) + random.choice((0, 3)) for _ in range(count)]
    return [Burst(READ, random.randrange(4), word, 1) for word in words]


def behind_a_miss(writes):
    """Row hits that could overtake a long miss with their own ID, and so fill a buffer."""
    hot, cold = (row << 9 for row in random.sample(range(128), 2))
    id = random.randrange(4)
    words = [hot, hot + 16, cold + 1, *range(hot + 32, hot + PAGE, 16)]
    return [Burst(writes, id, word, 16) for word in words]


def starving(crowd_writes, victim_writes):
    """An unbroken run of row hits, with one early burst of another ID for another row."""
    pair = random.randrange(4) * PAGE
    hot, cold = (row << 9 | pair for row in random.sample(range(128), 2))
    id, *others = random.sample(range(4), 4)
    crowd = [Burst(crowd_writes, others[n % 3], hot + 8 * n % PAGE, 8) for n in range(44)]
    victim = Burst(victim_writes, id, cold + 2, 8, after_taken=crowd[3])
    return [*crowd[:4], victim, *crowd[4:]]


class Workload(NamedTuple):
    name: str
    bursts: list
    limits: tuple
    """In cycles, for the two parameter sets."""


def workloads():
    """Only the names of the rows differ between runs, so a design's speed does not."""
    order, rows = random.Random(1), random.sample(range(0, 128, 2), 64)

    def stream(writes, id, start, count):
        return [Burst(writes, id, start + 16 * n, 16) for n in range(count)]

    def misses(writes):
        banks = [bank for _ in range(6) for bank in order.sample([*range(8)] * 2, 16)]
        used = [iter(order.sample(rows, 12)) for _ in range(8)]
        return [
            Burst(writes, n % 4, word_at(bank, next(used[bank]), order.randrange(16)))
            for n, bank in enumerate(banks)
        ]

    a, b, c, d, e, f, g = (row << 9 for row in rows[:7])
    runs = [Burst(READ, 0, c + 4 * (n // 6 * 6 + n % 3 * 2 + n // 3 % 2)) for n in range(96)]
    rivals = [Burst(READ, n % 3, (rows[8 + n % 3] << 9) + 4 * (n // 3)) for n in range(96)]
    updates = [Burst(writes, 0, f + 4 * n) for n in range(64) for writes in (READ, WRITE)]
    chain = [Burst(READ, 0, g + 4 * line) for line in order.sample(range(32), 24)]
    both = stream(READ, 0, d, 24) + stream(WRITE, 0, e + 2 * PAGE, 24)
    return [
        Workload("read stream", stream(READ, 0, a, 32), (560, 570)),
        Workload("write stream", stream(WRITE, 0, b, 32), (560, 575)),
        Workload("runs in one group", runs, (440, 450)),
        Workload("rival rows", rivals, (600, 730)),
        Workload("read misses", misses(READ), (590, 840)),
        Workload("write misses", misses(WRITE), (610, 850)),
        Workload("two streams", both, (870, 950)),
        Workload("updates", in_order(updates), (680, 750)),
        Workload("dependent reads", one_by_one(chain), (410, 550)),
    ]
