"""Random bursts."""

import itertools
import random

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
