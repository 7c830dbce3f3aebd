"""The bursts that the tests play."""

import random
from itertools import product
from typing import NamedTuple

from burst import ATOMIC, READ, WRITE, Burst

ANY_KIND = (READ, READ, READ, WRITE, WRITE, WRITE, ATOMIC)
ANY_LENGTH = (1, 1, 1, 2, 2, 3, 4, 0)
"""0 stands for any length."""
LONG = (8, 9, 10)
SLOW = 80


def mixed(masters, count, regions=range(4), kinds=ANY_KIND, ids=range(4), lengths=ANY_LENGTH):
    """`count` random bursts for each of `masters`."""
    return [
        Burst(
            random.choice(kinds),
            master,
            random.choice(ids),
            random.choice(regions),
            random.choice(lengths) or random.randint(5, 16),
        )
        for _ in range(count)
        for master in masters
    ]


def tour(kind, master, id, regions, lengths):
    """Bursts with one ID that visit `regions` in order."""
    return [Burst(kind, master, id, region, random.choice(lengths)) for region in regions]


def rings(masters, slaves):
    """Scenes that are cyclic waits if the crossbar issues all their bursts. Each is some tours."""
    twos, threes = ([*product((READ, WRITE), repeat=n)] for n in (2, 3))
    # A long write waits for its data, and a short one for its response to be taken.
    plans = [(kinds, LONG) for kinds in twos * 3 + threes + threes[1:-1]]
    plans += [(kinds, (1,)) for kinds in twos[1:] * 3]
    scenes = []
    for kinds, write_lengths in plans:
        # With two slaves, a ring of three passes through the decode errors.
        ring = random.sample(range(max(slaves, len(kinds))), len(kinds))
        owners, ids = random.sample(range(masters), masters) * 2, random.sample(range(4), 3)
        if random.random() < 0.2:
            owners = owners[:1] * 3
        lengths = {READ: LONG, WRITE: write_lengths}
        scenes.append(
            [
                tour(kind, owners[n], ids[n], (ring[n], ring[n - 1]), lengths[kind])
                for n, kind in enumerate(kinds)
            ]
        )
    return scenes


class Workload(NamedTuple):
    name: str
    limits: tuple
    """With two masters, and with three."""
    work: list
    latency: int = 16
    setup: int = 0
    most_open: tuple = (12, 12, 12)


def workloads(masters, slaves):
    def stripes(kind, master, count):
        step = -1 if master == 1 else 1
        return [Burst(kind, master, 0, (master + step * k) % slaves, 4) for k in range(count)]

    def crossed(kind):
        return [burst for master in range(masters) for burst in stripes(kind, master, 32)]

    both = READ, WRITE
    pairs = [Burst(kind, m, k % 4, m, 4) for k in range(32) for m in (0, 1) for kind in both]
    slow_pairs = [Burst(READ, 1, k % 2, k % 2, 4, SLOW) for k in range(6)]
    overtaking = [Burst(kind, 1, k % 2, 0, 1, SLOW) for k in range(4) for kind in both]
    overtaking += [Burst(kind, 0, 0, 0, 1) for _ in range(12) for kind in both]
    atomics = [Burst(ATOMIC, 0, k % 3, 0, 1) for k in range(18)]
    shared = [Burst(kind, m, 0, m + k % 2, 4) for k in range(48) for m, kind in enumerate(both)]
    loads = [
        Workload("pairs", (170, 170), pairs),
        Workload("read stripes", (170, 170), stripes(READ, 0, 32)),
        Workload("crossed reads", (240, 280), crossed(READ)),
        Workload("crossed writes", (230, 260), crossed(WRITE), latency=4, setup=12),
        Workload("copy", (250, 250), stripes(WRITE, 1, 48) + stripes(READ, 0, 48)),
        Workload("past slow reads", (350, 350), stripes(READ, 0, 60) + slow_pairs, 16, 0, (12, 2)),
        Workload("overtaking", (210, 210), overtaking, latency=4, most_open=(1, 2)),
        Workload("atomics", (170, 170), atomics),
    ]
    if slaves == 3:
        loads.append(Workload("shared slave", (260,), shared, setup=12))
    return loads
