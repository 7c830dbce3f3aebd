from pytest_hwgen import Clocked, Problem

SPEC = """
    A reorder buffer of six entries. Entries get the tags 0 to 5 in turn, and 5 is followed by 0.
    After reset the buffer is empty and the next tag is 0.

    Outputs, and all the conditions below, reflect the entries as they are at the start of the
    cycle. Outputs are ignored where no value is given for them.

    - `alloc_ready` is high if there are fewer than six entries. `alloc_tag` is then the next tag.
    - `commit_valid` is high if the oldest entry is complete. `commit_dest`, `commit_value` and
      `commit_fault` are then that entry's.
    - `found` is high if `query` is not 0 and some entry has it as its destination. `found_tag` is
      then the tag of the youngest such entry.

    Any of these four can happen in the same cycle:

    - Complete: `complete` is high and an entry that is not yet complete has `complete_tag`. It
      becomes complete, with `complete_value` and `complete_fault`. Any other tag is ignored.
    - Squash: `squash` is high and an entry has `squash_tag`. All entries younger than that one are
      removed, and the next tag is the one that follows `squash_tag`. Any other tag is ignored.
    - Allocate: `alloc` and `alloc_ready` are high, and no squash happens. An incomplete entry with
      the next tag and the destination `alloc_dest` becomes the youngest.
    - Commit: `commit_valid` and `commit_ready` are high. The oldest entry is removed. If it has a
      fault, then whatever else happens in this cycle, the buffer becomes empty and the next tag 0.
"""


class Buffer:
    def __init__(self):
        self.dests, self.results, self.next = {}, {}, 0  # by tag, oldest first

    def step(self, alloc, alloc_dest, squash, squash_tag, commit_ready, query, **completion):
        tags = list(self.dests)
        done = bool(tags) and tags[0] in self.results
        value, fault = self.results[tags[0]] if done else (None, None)
        writers = [tag for tag in tags if query and self.dests[tag] == query]
        out = {
            "alloc_ready": len(tags) < 6,
            "alloc_tag": self.next if len(tags) < 6 else None,
            "commit_valid": done,
            "commit_dest": self.dests[tags[0]] if done else None,
            "commit_value": value,
            "commit_fault": fault,
            "found": bool(writers),
            "found_tag": writers[-1] if writers else None,
        }
        self.finish(**completion)
        if squash and squash_tag in tags:
            self.dests = {tag: self.dests[tag] for tag in tags[: tags.index(squash_tag) + 1]}
            self.next = (squash_tag + 1) % 6
        elif alloc and len(tags) < 6:
            self.dests[self.next] = alloc_dest
            self.results.pop(self.next, None)
            self.next = (self.next + 1) % 6
        if done and commit_ready:
            del self.dests[tags[0]]
            if fault:
                self.dests, self.next = {}, 0
        return out

    def finish(self, complete, complete_tag, complete_value, complete_fault):
        if complete and complete_tag in self.dests:
            self.results.setdefault(complete_tag, (complete_value, complete_fault))


def drive(rng, phases):
    """Each phase gives a length, and the chances of an allocation, a completion and a mishap."""
    buffer = Buffer()
    for cycles, allocating, completing, mishap in phases:
        dests = rng.sample(range(8), rng.choice([2, 4, 8]))
        for _ in range(cycles):
            waiting = [tag for tag in buffer.dests if tag not in buffer.results]
            aimed = waiting and rng.random() > 2 * mishap
            inputs = {
                "alloc": rng.random() < allocating,
                "alloc_dest": rng.choice(dests),
                "complete": rng.random() < (completing if aimed else 4 * mishap),
                "complete_tag": rng.choice([*waiting, waiting[0]] if aimed else range(8)),
                "complete_value": rng.getrandbits(8),
                "complete_fault": rng.random() < mishap / 2,
                "squash": rng.random() < mishap,
                "squash_tag": rng.randrange(8),
                "commit_ready": rng.random() > 2 * mishap,
                "query": rng.choice([*dests, rng.randrange(8)]),
            }
            buffer.step(**inputs)
            yield inputs


def traffic(rng):
    def phases():
        while True:
            yield 30, rng.choice([0.3, 0.9]), rng.choice([0.3, 0.9]), rng.choice([0.05, 0.2])

    return drive(rng, phases())


def typical(rng):
    def phases():
        while True:
            yield rng.randint(16, 64), 0.7, 0.8, 0.02
            yield rng.randint(8, 48), 0, 0.8, 0

    return drive(rng, phases())


test_reorder_buffer = Problem(
    spec=SPEC,
    bench=Clocked(Buffer, latency=0, assume=True, stimulus=traffic, workload=typical, cycles=3000),
    topics=["queue"],
)
