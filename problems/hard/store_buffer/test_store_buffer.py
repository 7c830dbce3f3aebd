from pytest_hwgen import Clocked, Problem

SPEC = """
    A queue of up to four stores on their way to memory, with merging and load forwarding. It is
    empty after reset. An entry has an address and up to two bytes: byte 0, the low one, and byte 1.
    Outputs reflect the entries as they are at the start of the cycle.

    Memory side. `mem_valid` is high while there is an entry. `mem_address`, `mem_low` and
    `mem_high` then show the oldest entry, and `mem_strobes[k]` says whether it has byte k. That
    entry leaves at the end of the cycle if `mem_ready` is high.

    A store is a cycle with `request` and `write` high. It carries byte k of `data` if `strobes[k]`
    is high, and is a store even if it carries none. The first of these rules that applies is used:

    1. If an entry other than the oldest has the same `address`, the store's bytes are written
       into it. The entry keeps its other bytes and its place in the queue.
    2. If there are fewer than four entries, counting one that is about to leave, the store
       becomes the youngest entry.
    3. Otherwise the store is refused and has no effect.

    `accepted` is high for a store under rule 1 or 2, and low in every other cycle.

    A load is a cycle with `request` high and `write` low. `found[k]` is high if any entry for
    `address` has byte k, whatever `strobes` is. `found_low` or `found_high` is then that byte, from
    the youngest such entry. `found` is 0 in every other cycle.

    Outputs are ignored where no value is given for them here.
"""


class Buffer:
    def __init__(self):
        self.entries = []  # (address, bytes by lane), oldest first

    def step(self, request, write, address, strobes, data, mem_ready):
        oldest_address, oldest = self.entries[0] if self.entries else (None, {})
        seen = {}
        for at, held in self.entries:
            if request and not write and at == address:
                seen |= held
        out = {
            "accepted": 0,
            "found": sum(1 << k for k in seen),
            "found_low": seen.get(0),
            "found_high": seen.get(1),
            "mem_valid": bool(self.entries),
            "mem_address": oldest_address,
            "mem_strobes": sum(1 << k for k in oldest) if self.entries else None,
            "mem_low": oldest.get(0),
            "mem_high": oldest.get(1),
        }
        if request and write:
            carried = {k: data >> 8 * k & 255 for k in range(2) if strobes >> k & 1}
            out["accepted"] = self.store(address, carried)
        if out["mem_valid"] and mem_ready:
            self.entries.pop(0)
        return out

    def store(self, address, carried):
        for at, held in self.entries[1:]:
            if at == address:
                held.update(carried)
                return True
        if room := len(self.entries) < 4:
            self.entries.append((address, carried))
        return room


def traffic(rng):
    home, draining = rng.getrandbits(5), rng.choice([0.05, 0.25, 0.6])
    nearby = [home, home, *(home ^ 1 << bit for bit in rng.sample(range(5), rng.randint(1, 4)))]
    for _ in range(40):
        yield {
            "request": rng.random() < 0.9,
            "address": rng.choice(nearby),
            "data": rng.getrandbits(16),
            "mem_ready": rng.random() < draining,
        }


def typical(rng):
    home = rng.getrandbits(5)
    for _ in range(8):
        yield {
            "request": 1,
            "write": rng.random() < 0.4,
            "address": home ^ rng.getrandbits(2),
            "strobes": rng.choice([1, 2, 3, 3]),
            "mem_ready": rng.random() < 0.35,
        }


test_store_buffer = Problem(
    spec=SPEC,
    bench=Clocked(
        Buffer,
        latency=0,
        idle={"request": 0},
        assume=True,
        stimulus=traffic,
        workload=typical,
        cycles=2000,
    ),
    topics=["queue", "memory"],
    free={
        "head_q <= '1;": "an empty ring may start at any slot",
        "assign accepted = request && write && (merge || count_q < 3'd4);": (
            "the count exceeds 4 only before the first reset"
        ),
    },
)
