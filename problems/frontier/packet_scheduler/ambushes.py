"""Short sequences that searches over models of faulty schedulers found.

In an `Ambush`, nodes try to carry credit from one class into another. Node 0 is the victim. Each
step is a slot: a mask of the nodes that are ready, in hexadecimal, and after a slash the node whose
PRIORITY then flips.
"""

import itertools
from typing import NamedTuple

from scenes import rivals


class Ambush(NamedTuple):
    weights: tuple
    lengths: tuple
    steps: str


AMBUSHES = (
    Ambush(
        (15, 4, 1, 5, 3),
        (64, 255, 255, 255, 255),
        "07 17 17 17 1f 1f 1f/3 1f/0 1f/4 1f/2 1f/1 1d 1d 1d 1d 1d 1b 1b 1b",
    ),
    Ambush(
        (15, 1, 4, 9, 1),
        (64, 255, 64, 246, 255),
        "1a/1 1d/3 0a/1 18/1 18/1 18/1 18 18 18 18 18 11 19/4 09/4 1b 1b/3" + " 1b" * 10 + " 09 09",
    ),
    Ambush(
        (15, 15, 11, 1, 15),
        (64, 144, 255, 255, 179),
        "1f 1f 1f 0a 0d/3 0d 00/3 09/3 09 09/2" + " 09" * 9 + " 0d 0d/2 0d 0d 0d 0d 0d 05 05",
    ),
    Ambush(
        (15, 1, 1, 1, 3),
        (64, 255, 255, 255, 113),
        "1f/3 1f 1f 1f 1f/1 1f/4 09 05 0b/3 0b/1 0b/2 0b/1 14 14 14 01/4 0d/4 09 09 15/4 11/4"
        " 1b 1b 1b 1b/4 1b 11 11",
    ),
    Ambush(
        (15, 2, 3, 1, 1),
        (64, 68, 64, 64, 255),
        "01/2 03/2 03 0f 0f/3 05/2" + " 05" * 8 + " 0c 11/4 11/1 13/1" + " 13" * 7 + " 03 03 03",
    ),
)


def replay(port, ambush):
    carriers = rivals(port)
    nodes, software = list(carriers), port.software
    for node, weight, length in zip(nodes, ambush.weights, ambush.lengths, strict=True):
        software.set(node, weight=weight)
        port.feeds[carriers[node]] = lambda length=length: length
    yield
    for step in ambush.steps.split():
        mask, _, flips = step.partition("/")
        for n, queue in enumerate(carriers.values()):
            queue.paused = not int(mask, 16) >> n & 1
        if flips:
            node = nodes[int(flips)]
            software.set(node, priority=1 - software.wanted[node].priority)
            software.launch()
        yield


ARRIVALS = (
    (20, 252, 18),
    (32, 66, 8),
    (8, 85, 1),
    (8, 78, 3),
    (14, 66, 11),
    (16, 163, 2),
    (17, 68, 5),
    (15, 255, 19),
    (105, 166, 13),
    (21, 251, 0),
)
"""For each queue: its RATE, the length of its packets, and the slot from which it is waiting."""

LATE_RUSH = (
    (8, 83, 12),
    (70, 247, 48),
    (8, 69, 14),
    (23, 72, 48),
    (8, 65, 32),
    (8, 64, 3),
    (31, 202, 48),
    (8, 65, 49),
    (84, 64, 37),
    (8, 163, 0),
)
"""As `ARRIVALS`. Many packets fall due together, around a fast queue with short ones."""


def close_deadlines(port, arrivals=ARRIVALS):
    """Guarantees fill the link, and arrive so that deadlines in the wrong order are missed."""
    for queue, (rate, length, _) in zip(port.queues, arrivals, strict=True):
        port.software.set(queue, rate=rate)
        port.feeds[queue] = lambda length=length: length
    # The last queue takes all the excess, so that every design sees the same slots at first.
    for node in (port.queues[-1], port.groups[-1]):
        port.software.set(node, priority=1)
    for slot in itertools.count():
        yield
        for queue, (_, _, start) in zip(port.queues, arrivals, strict=True):
            queue.paused = slot < start
