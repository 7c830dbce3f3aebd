"""Draws the programs of the specification. A walker is a list of visits, each a list of offsets."""

import itertools
from typing import NamedTuple

PAGE_LINES, PAGES, PCS = 32, 2048, 128
CYCLES = ((1, 2, 3), (1, 1, 3), (1, 2, 2), (1, 3, 4))


class Program(NamedTuple):
    gap: int
    accesses: list
    """Pairs of a program counter and a line."""


def march(rng, length, deltas):
    sign, deltas = rng.choice((1, -1)), rng.sample(deltas, len(deltas))
    steps = itertools.islice(itertools.cycle(deltas), length + 1)
    offsets = [0, *(sign * total for total in itertools.accumulate(steps))]
    return [offsets[: length + rng.randint(-2, 2)] for _ in range(5)]


def scatter(rng, visits, percents):
    offsets = rng.sample([*range(-7, 0), *range(1, 8)], len(percents))
    chances = dict(zip(offsets, percents, strict=True))
    used = [[n for n in offsets if rng.randrange(100) < chances[n]] for _ in range(visits)]
    return [[0, *rng.sample(visit, len(visit))] for visit in used]


def streams(rng, lengths):
    return [march(rng, length, [1]) for length in lengths]


def strides(rng, lengths):
    return [march(rng, length, [step]) for length in lengths for step in (2, 3)]


def patterns(rng, lengths):
    return [march(rng, length, deltas) for length in lengths for deltas in CYCLES]


def records(rng, count):
    return [scatter(rng, 6, (100, 100, 100, 90, 90, 70, 30, 10, 10)) for _ in range(count)]


def chases(rng, count):
    return [scatter(rng, 12, (90, 20)) for _ in range(count)]


def loops(rng, count):
    return [[rng.sample(range(PAGE_LINES), 2) * 20] for _ in range(count)]


def interleave(rng, width, gap, *phases):
    """Places each visit in a page of its own, and runs `width` walkers at a time."""
    walkers = [walker for phase in phases for walker in rng.sample(phase, len(phase))]
    pages = iter(rng.sample(range(PAGES), sum(map(len, walkers))))
    waiting, running, accesses = [], [], []
    for pc, walker in zip(rng.sample(range(PCS), len(walkers)), walkers, strict=True):
        waiting.append([])
        for visit in walker:
            start = PAGE_LINES * next(pages) + rng.randrange(-min(visit), PAGE_LINES - max(visit))
            waiting[-1] += [(pc, start + offset) for offset in visit]
    while waiting or running:
        while waiting and len(running) < width:
            running.append(waiting.pop(0))
        accesses += [walker.pop(0) for walker in rng.sample(running, len(running))]
        running = [walker for walker in running if walker]
    return Program(gap, accesses)


def one_stream(rng, gap):
    return interleave(rng, 1, gap, streams(rng, [12]))


def medley(rng):
    """A short program with a walker of each kind."""
    marches = [march(rng, 7, deltas) for deltas in ([1], [3], CYCLES[0])]
    return interleave(rng, 3, 2, marches + records(rng, 1) + chases(rng, 1))


def benchmarks(rng):
    mixed = streams(rng, (12, 16, 20)) + strides(rng, [8]) + patterns(rng, [8])
    mixed += records(rng, 2) + chases(rng, 2) + loops(rng, 4)
    phases = [streams(rng, (10, 16, 22)), records(rng, 4), strides(rng, (7, 9))]
    phases += [chases(rng, 2), patterns(rng, [9])]
    return {
        "streams": interleave(rng, 3, 2, streams(rng, range(12, 21))),
        "strides": interleave(rng, 2, 2, strides(rng, (5, 6, 7, 8, 9, 7, 8, 9))),
        "deltas": interleave(rng, 3, 5, patterns(rng, (7, 8, 9))),
        "footprints": interleave(rng, 2, 5, records(rng, 12)),
        "pointers": interleave(rng, 1, 2, chases(rng, 6) + streams(rng, (6, 10, 14, 18))),
        "crowd": interleave(rng, 5, 2, mixed),
        "phases": interleave(rng, 4, 5, *phases),
    }


def huddle(rng, count):
    """Short marches of a few instructions in the same pages, which race for the same lines."""
    pcs, pages, accesses = rng.sample(range(PCS), 3), rng.sample(range(PAGES), 3), []
    deltas = {pc: rng.choice((-2, -1, 1, 1, 2)) for pc in pcs}
    while len(accesses) < count:
        group = rng.sample(pcs, rng.randint(1, 2))
        page, start = rng.choice(pages), rng.randrange(PAGE_LINES)
        for step in range(rng.randint(3, 9)):
            offsets = [(pc, (start + step * deltas[pc]) % PAGE_LINES) for pc in group]
            accesses += [(pc, PAGE_LINES * page + offset) for pc, offset in offsets]
    return Program(2, accesses)


def long_streams(rng):
    """Streams that run through whole pages and on into the next, one after the other."""
    accesses = []
    for pc, delta in zip(rng.sample(range(PCS), 2), (1, -1), strict=True):
        start = rng.randrange(100, PAGES * PAGE_LINES - 100)
        accesses += [(pc, start + n * delta) for n in range(80)]
    return Program(2, accesses)


def every_pc(rng):
    """Each program counter starts a stream, so that a word which a flush has left shows."""
    pcs, pages = rng.sample(range(PCS), PCS), rng.sample(range(PAGES), 2)
    lines = [PAGE_LINES * pages[n // 64] + 8 + step for n in range(PCS) for step in range(2)]
    return Program(2, [(pcs[n // 2], line) for n, line in enumerate(lines)])
