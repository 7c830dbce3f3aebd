"""The workloads of the specification's section on performance, each a fixed draw."""

import random
from typing import NamedTuple

EDGES = 400
HERE = (3, 4)
STEPS = {"E": (1, 0), "W": (-1, 0), "N": (0, 1), "S": (0, -1), "L": (0, 0)}
EVEN = ("W NW SW N S L", "E NE SE N S L", "S S L", "N N L", "E W N S NE NW SE SW")
TO_LOCAL = ("L L W NW", "L L E SE", "L S", "L N", "NE NW SE SW")
NORTH_EAST = ("W NW L", "E NE NE SE", "S L", "N N L", "NE NE SE NW")
STRAIGHT = ("W", "E", "S", "N", "")
DIAGONAL = ("NW SW", "NE SE", "L", "L", "NE NW SE SW")


class Workload(NamedTuple):
    name: str
    directions: tuple
    """For each input, the directions from which a bulk packet's is drawn."""
    lengths: tuple
    urgent_rates: tuple
    stalls: tuple = ()
    """Each is (outputs, VCs, longest run, longest stall)."""


WORKLOADS = (
    Workload("even", EVEN, (1, 2, 3, 4), (0.04,) * 5),
    Workload("streams", STRAIGHT, (4, 8), (0.02,) * 5),
    Workload("long and short", EVEN, (1, 1, 4, 8), (0.04,) * 5, (("EWNSL", (0, 1), 30, 10),)),
    Workload("congested east", NORTH_EAST, (2, 4), (0.04,) * 5, (("E", (0, 1), 6, 24),)),
    Workload("hot spot", TO_LOCAL, (1, 4), (0.04,) * 5, (("L", (0, 1), 12, 8),)),
    Workload("slow escape", DIAGONAL, (2, 3), (0.03,) * 5, (("EWNS", (0,), 6, 30),)),
    Workload("slow adaptive", EVEN, (1, 2), (0.04,) * 5, (("EWNSL", (1,), 6, 30),)),
    Workload("urgent flood", EVEN, (2, 4), (0.3, 0.02, 0.02, 0.3, 0.1), (("WN", (0,), 16, 16),)),
)


class Draw(NamedTuple):
    bulk: list
    """For each input, its packets as (edge of creation, x, y, flits)."""
    urgent: list
    stalled: list
    """For each output and VC, whether it is stalled at edge 1, 2 and so on."""


def draw(work, seed=0):
    uniform = random.Random(f"{work.name} {seed}").random

    def pick(choices):
        # Of random's methods, only random() is the same in all releases of Python.
        return choices[int(uniform() * len(choices))]

    def packet(edge, directions, lengths):
        steps = [STEPS[letter] for letter in pick(directions.split())]
        x, y = (HERE[axis] + 2 * sum(step[axis] for step in steps) for axis in (0, 1))
        return edge, x, y, pick(lengths)

    def stalls(output, vc):
        pattern = []
        for outputs, vcs, run, stall in work.stalls:
            while output in outputs and vc in vcs and len(pattern) < EDGES:
                pattern += [False] * (1 + pick(range(run))) + [True] * (1 + pick(range(stall)))
        return pattern[:EDGES] or [False] * EDGES

    bulk = [[packet(0, d, work.lengths) for _ in range(EDGES) if d] for d in work.directions]
    urgent = [
        [packet(edge, d, (1, 2)) for edge in range(10, EDGES - 19) if uniform() < rate]
        for d, rate in zip(EVEN, work.urgent_rates, strict=True)
    ]
    return Draw(bulk, urgent, [[stalls(output, vc) for vc in range(3)] for output in STEPS])
