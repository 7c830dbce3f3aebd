from itertools import islice
from random import Random

from pytest_hwgen import Clocked, Problem

SPEC = """
    RISC-V physical memory protection for a memory of 256 words, with four entries. Entry i has
    an 8-bit `bound[i]` and a configuration: bits R, W, X and L, and a 2-bit mode. All are 0 after
    reset. In each cycle `op` selects one action, which sees the effects of all earlier ones:

    | `op` | Action |
    |---|---|
    | 0 | none |
    | 1 | check an access |
    | 2 | write the configuration of entry `index` from `value` |
    | 3 | write `value` to `bound[index]` |

    In `value`, R, W and X are bits 0, 1 and 2, the mode is bits 4:3, and L is bit 7. W is stored
    as 0 if R is written as 0. Both kinds of write are ignored if the entry has L set.
    A write to `bound[i]` is also ignored if entry i + 1 exists and has L set and mode 1.

    | Mode | The entry holds word w if |
    |---|---|
    | 0 | never |
    | 1 | `bound[i-1]` <= w < `bound[i]`, with 0 in place of `bound[-1]` |
    | 2 | w = `bound[i]` |
    | 3 | w and `bound[i]` agree above bit k, where k counts the trailing ones of `bound[i]` |

    An access touches the word `address`; with `two_words` high, it also touches the word that
    differs from that in bit 0. The deciding entry is the lowest-numbered one that holds any touched
    word. `entry` has the bit of that entry set, and no other; it is 0 if there is none. `allowed`
    is the first of these that applies:

    1. `machine`, if there is no deciding entry.
    2. 0, if that entry does not hold every touched word.
    3. 1, if `machine` is high and the entry's L is clear.
    4. The entry's R, W or X for an `access` of 0, 1 or 2; for 3, whether it has both R and W.

    `out_valid` is high for a check. Otherwise it is low, and the other outputs are ignored.
"""


class Entry:
    bound = mode = 0
    read = write = execute = locked = False

    def holds(self, word, floor):
        size = 2
        while self.bound % size == size - 1:
            size *= 2
        aligned = word // size == self.bound // size
        return (False, floor <= word < self.bound, word == self.bound, aligned)[self.mode]


class Checker:
    def __init__(self):
        self.entries = [Entry() for _ in range(4)]

    def step(self, op, index, value, address, two_words, access, machine):
        if op == 1:
            entry, allowed = self.check({address, address ^ two_words}, access, machine)
            return {"out_valid": 1, "entry": entry, "allowed": allowed}
        target, above = self.entries[index], self.entries[index + 1 : index + 2]
        if op == 2 and not target.locked:
            target.read, target.write, target.execute = value & 1, value & 3 == 3, value >> 2 & 1
            target.mode, target.locked = value >> 3 & 3, value >> 7
        if op == 3 and not target.locked and not any(e.locked and e.mode == 1 for e in above):
            target.bound = value
        return {"out_valid": 0, "entry": None, "allowed": None}

    def check(self, words, access, machine):
        floor = 0
        for number, e in enumerate(self.entries):
            held = [e.holds(word, floor) for word in words]
            if any(held):
                permitted = (e.read, e.write, e.execute, e.read and e.write)[access]
                return 1 << number, all(held) and bool((machine and not e.locked) or permitted)
            floor = e.bound
        return 0, machine


def probes(rng):
    """Writes without locks, and checks at the edges of what was written."""
    bounds = [0] * 4
    while True:
        index, value = rng.randrange(4), rng.getrandbits(8)
        if rng.random() < 0.65:
            near = rng.choice(bounds)
            address = rng.choice([near, near - 1, near + 1, near ^ 1 << rng.randrange(8), value])
            yield {"op": 1, "address": address}
        elif rng.random() < 0.5:
            yield {
                "op": 2,
                "index": index,
                "value": rng.choice([0, 1, 1, 2, 3]) << 3 | value & 0x67,
            }
        else:
            region = value | (1 << rng.randrange(9)) - 1
            bounds[index] = rng.choice([value, region, bounds[index - 1]])
            yield {"op": 3, "index": index, "value": bounds[index]}


def lock(rng, locked, mode):
    """Locks an entry, then tries to move every entry and looks at whether it did."""
    yield {"op": 2, "index": locked, "value": 0x80 | mode << 3 | rng.getrandbits(3)}
    for index in ((locked - n) % 4 for n in (1, 0, 2, 3)):
        bound = rng.getrandbits(8)
        yield {"op": 3, "index": index, "value": bound}
        yield {"op": 2, "index": index, "value": 0x10 | rng.getrandbits(3)}
        yield {"op": 1, "address": bound}
        yield {"op": 1, "address": 0, "two_words": 0, "machine": 1}


def after_reset(rng):
    """Locks last until a reset, so the many short runs are where they can be tried."""
    index, mode = rng.randrange(4), rng.choice([0, 1, 1, 1, 2, 3])
    if rng.random() < 0.3:
        yield {"op": 1}
        yield {"op": 2, "index": index, "value": 0x11}
        yield {"op": 1, "address": 0}
    else:
        yield {"op": 3, "index": index, "value": rng.randrange(1, 32)}
    yield from lock(rng, index, mode)
    yield from probes(rng)


def typical(rng):
    for index, (bound, configuration) in enumerate(
        [(63, 0x0D), (96, 0x0B), (0x87, 0x1B), (0xDF, 0x19)]
    ):
        yield {"op": 3, "index": index, "value": bound + 16 * rng.randrange(2)}
        yield {"op": 2, "index": index, "value": configuration}
    for _ in range(120):
        yield {"op": 1, "two_words": rng.random() < 0.2, "machine": rng.random() < 0.1}


def long_run(rng):
    yield from islice(probes(rng), 2000)
    for index, mode in ((0, 1), (3, 3), (2, 1), (1, 2)):
        yield {"op": 3, "index": index, "value": 16 * index + 9}
        yield from lock(rng, index, mode)
        yield from islice(probes(rng), 60)


test_pmp_checker = Problem(
    spec=SPEC,
    bench=Clocked(
        Checker,
        latency=(1, 3),
        after_reset={"out_valid": 0},
        idle={"op": 0},
        cases=list(long_run(Random(0))),
        assume=True,
        stimulus=after_reset,
        workload=typical,
        cycles=300,
    ),
    topics=["riscv", "memory"],
)
