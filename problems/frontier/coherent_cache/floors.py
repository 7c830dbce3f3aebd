"""The specification's table of workloads with misses."""

import random
from collections.abc import Callable
from typing import NamedTuple

from core import ADD, LOAD, STORE, Request
from domain import fail
from lines import N
from programs import access

GROUPS = 32


class Workload(NamedTuple):
    name: str
    fill: int
    """The operation that fills the cold sets first: LOAD leaves clean lines, STORE dirty ones."""
    group: Callable
    """Makes one group of requests from a new line and the hot lines."""
    edges: int


def _whole_line(op):
    return lambda line, _: [Request(op, line, word) for word in range(4)]


def _hits(hot, ops, count):
    return [access(random.choice(ops), random.choice(hot)) for _ in range(count)]


def _load_and_hits(line, hot):
    return [Request(LOAD, line, 3), *_hits(hot, (LOAD, STORE), 7)]


def _store_and_hits(line, hot):
    return [Request(STORE, line, 1), Request(LOAD, line, 1), *_hits(hot, (LOAD,), 6)]


def _update(line, _):
    return [Request(ADD, line, 2), Request(LOAD, line, 2), Request(STORE, line, 0)]


WORKLOADS = [
    Workload("Scattered reads", LOAD, lambda line, _: [Request(LOAD, line, 2)], 180),
    Workload("Reading", LOAD, _whole_line(LOAD), 212),
    Workload("Writing", STORE, _whole_line(STORE), 276),
    Workload("Updates", STORE, _update, 404),
    Workload("Hits under LOADs", LOAD, _load_and_hits, 372),
    Workload("Hits under STOREs", STORE, _store_and_hits, 504),
]


async def fill(system, op, sets):
    """Requests two lines of each set, and returns them once the cache has settled."""
    lines = [system.line(index, tag) for tag in system.tags(2) for index in sets]
    await system.run([access(op, line) for line in lines])
    await system.settle()
    if lost := [line for line in lines if line.permission == N]:
        fail(f"{lost[0]} was released, though only two lines of its set have been requested")
    system.invert_bits()
    return lines


def new_lines(system, sets):
    """One line that was never requested for each group, from each of the sets in turn."""
    chosen = []
    while len(chosen) < GROUPS:
        line = system.line(sets[len(chosen) % len(sets)], *system.tags(1))
        if line.may_ask == N and line not in chosen:
            chosen.append(line)
    return chosen
