from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

IDLE, LOOKUP, FILL, FLUSH = range(4)


class Tlb:
    def __init__(self) -> None:
        # The pages of an entry, its address space (None if global), and its first frame.
        self.entries: dict[int, tuple[range, int | None, int]] = {}
        self.fills = 0

    def frames(self, page: int, asid: int) -> list[int]:
        return [
            first + pages.index(page)
            for pages, space, first in self.entries.values()
            if page in pages and space in (None, asid)
        ]

    def step(
        self, op: int, page: int, asid: int, fill_frame: int, fill_global: int, fill_large: int
    ) -> dict[str, int | None]:
        if op == FILL:
            size = 8 if fill_large else 1
            pages = range(page // size * size, (page // size + 1) * size)
            space = None if fill_global else asid
            self.entries[self.fills % 4] = (pages, space, fill_frame // size * size)
            self.fills += 1
        elif op == FLUSH:
            self.entries = {slot: entry for slot, entry in self.entries.items() if entry[1] != asid}
        frames = self.frames(page, asid) if op == LOOKUP else []
        return {"hit": bool(frames), "frame": frames[0] if len(frames) == 1 else None}


def nearby_pages(rng: Random) -> Iterator[dict[str, int]]:
    known = [(rng.getrandbits(8), rng.getrandbits(2))]
    for _ in range(60):
        op = rng.choices([LOOKUP, FILL, FLUSH], [12, 4, 1])[0]
        page, asid = rng.choice(known[-5:])
        page ^= rng.choice([0, 1 << rng.randrange(8), rng.getrandbits(8) if op == FILL else 0])
        asid = rng.choice([asid, rng.getrandbits(2)])
        if op == FILL:
            known.append((page, asid))
        yield {"op": op, "page": page, "asid": asid, "fill_global": rng.random() < 0.3}


def process(rng: Random) -> Iterator[dict[str, int]]:
    asid, pages = rng.getrandbits(2), rng.sample(range(256), 4)
    flags = {"asid": asid, "fill_global": 0, "fill_large": 0}
    for page in pages:
        flags["fill_frame"] = rng.getrandbits(6)
        yield {"op": LOOKUP, "page": page, **flags}
        yield {"op": FILL, "page": page, **flags}
    for _ in range(30):
        yield from [{"op": LOOKUP, "page": rng.choice(pages), **flags}] * rng.randint(1, 4)
    yield {"op": FLUSH, **flags}


test_tlb = Problem(
    spec="""
    A fully associative translation lookaside buffer of four entries, all invalid after reset. `op`
    says what to do. Its changes apply from the next cycle's operation on.

    - 0: nothing.
    - 1: look up `page` in address space `asid`.
    - 2: fill an entry with `page`, `asid`, `fill_frame`, `fill_global` and `fill_large`, and make
      it valid. After a reset, fills go to entries 0, 1, 2, 3, 0 and so on, whichever are valid.
    - 3: invalidate every entry that is not global and whose address space is `asid`.

    A valid entry matches a lookup if the pages are equal and so are the address spaces. But a large
    entry ignores the low three bits of both pages, and a global entry ignores the address spaces.

    `hit` is high for a lookup that some entry matches, and low for all other cycles. If exactly one
    entry matches, `frame` is that entry's frame, except that for a large entry its low three bits
    are those of the `page` looked up. In every other case, `frame` may have any value.
    """,
    bench=Clocked(
        Tlb,
        latency=(0, 1),
        after_reset={"hit": 0},
        idle={"op": IDLE},
        assume=True,
        stimulus=nearby_pages,
        workload=process,
        cycles=2000,
    ),
    topics=["cache", "memory"],
    free={"next_q <= next_q - 2'd1;": "No port shows the entries' numbers, only their turns."},
)
