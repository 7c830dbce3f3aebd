"""Random requests and probes, crowded onto a few words so that they race."""

import random

from core import ATOMICS, LOAD, LR, SC, SC_WINDOW, STORE, Request
from lines import B, N, T

EVERYTHING = [LOAD] * 8 + [STORE] * 7 + [LR] * 3 + [SC, *ATOMICS]
PLAIN = [LOAD] * 8 + [STORE] * 7 + [*ATOMICS]


def crowd(system, sets, tags):
    """Lines in a few sets, whose numbers differ from one another in few bits."""
    index_bits = system.sets.bit_length() - 1
    index, [tag] = random.randrange(system.sets), system.tags(1)
    indices = [index] + [index ^ 1 << bit for bit in random.sample(range(index_bits), sets - 1)]
    near = [tag] + [tag ^ 1 << bit for bit in random.sample(range(12 - index_bits), tags - 1)]
    return [system.line(index, tag) for index in indices for tag in near]


def access(op, line, word=None):
    mask = random.choice((15, random.randint(1, 15))) if op in (LOAD, STORE) else 15
    return Request(op, line, random.randrange(4) if word is None else word, mask)


def mixed(lines, count, ops):
    """Each request is likely to share a word or a line with one just before it."""
    requests = [access(LOAD, lines[0])]
    while len(requests) < count:
        op, near, chance = random.choice(ops), random.choice(requests[-3:]), random.random()
        line = near.line if chance < 0.55 else random.choice(lines)
        requests.append(access(op, line, near.word if chance < 0.4 else None))
        if op == LR and random.random() < 0.85:
            requests += _rest_of_pair(requests[-1], lines)
    return requests


def _rest_of_pair(lr, lines):
    ops = random.choice(([], [], [LOAD], [LOAD] * 4, [STORE], [STORE, LOAD, STORE]))
    between = [access(op, random.choice(lines)) for op in ops]
    line = lr.line if random.random() < 0.85 else random.choice(lines)
    sc = access(SC, line, random.choice((lr.word, None)))
    if edges := random.choice((0, 0, 0, 1, 3, SC_WINDOW, SC_WINDOW, SC_WINDOW + 6)):
        sc.follows = (lr, edges)
    return [*between, sc]


def forwarding(late, _):
    """STOREs to a word of a line whose Grant is late, and LOADs that they cover or half cover."""
    word = random.randrange(4)
    masks = (0b0011, 0b0001, 0b0110, 0b0111, 0b0010, 0b1110, 0b1000, 0b1111)
    return [
        Request(op, late, word, mask) for op, mask in zip((STORE, LOAD) * 4, masks, strict=True)
    ]


def conflicts(late, lines):
    """STOREs that wait behind a late one, to more lines than their sets can hold."""
    return [access(op, line) for op in (STORE, LOAD) for line in (late, *lines)]


def anything(late, lines):
    return [access(STORE, late), *mixed([late, *lines], 12, PLAIN)]


def racing_probes(system, lines, rate):
    """Prefers the lines that the cache is busy with."""

    def prober():
        if random.random() >= rate:
            return None
        home, line = system.home, random.choice(lines)
        busy = [*home.acquires, *home.releases, *system.core.waiting[:2]]
        busy = [item.line for item in busy] + [other for other in lines if other.reserved]
        if busy and random.random() < 0.6:
            line = random.choice(busy)
        if random.random() < 0.1:
            line = system.lines[line.number ^ 1 << random.randrange(12)]
        return line, random.choice((N, N, N, B, B, T))

    return prober
