from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Controller:
    def __init__(self) -> None:
        self.high: set[int] = set()
        self.pending: set[int] = set()
        self.enabled: set[int] = set()

    def step(self, sources: int, write: int, mask: int, claim: int) -> dict[str, int | None]:
        first = min(self.pending & self.enabled, default=None)
        if claim and first is not None:
            self.pending.remove(first)
        self.pending |= members(sources) - self.high
        self.high = members(sources)
        if write:
            self.enabled = members(mask)
        return {"irq": first is not None, "id": first}


def members(bits: int) -> set[int]:
    return {n for n in range(8) if bits >> n & 1}


def events(rng: Random, changes: float, writes: float, claims: float) -> Iterator[dict[str, int]]:
    sources = rng.getrandbits(8)
    for cycle in range(200):
        sources ^= sum(1 << n for n in range(8) if rng.random() < changes)
        yield {
            "sources": sources,
            "write": rng.random() < (0.7 if cycle == 0 else writes),
            "claim": rng.random() < claims,
        }


test_interrupt_controller = Problem(
    spec="""
    Build a controller for eight edge-triggered interrupts, numbered as the bits of `sources`. Each
    has a pending flag and an enable flag. A reset clears them all, and `sources` counts as 0 in the
    cycle before the first one after it.

    The outputs depend on the flags at the start of the cycle. `irq` is high if some interrupt is
    both pending and enabled. `id` is then the lowest such number; otherwise it may have any value.

    At the end of each cycle:

    - If `claim` and `irq` are high, interrupt `id` stops being pending.
    - Each source that is high, and was low in the cycle before, becomes pending, even if it is
      disabled or has just been claimed.
    - If `write` is high, the enable flags take the value of `mask`.
    """,
    bench=Clocked(
        Controller,
        latency=0,
        assume=True,
        stimulus=lambda rng: events(rng, rng.choice([0.03, 0.1, 0.3]), 0.15, 0.6),
        workload=lambda rng: events(rng, 0.02, 0.02, 0.25),
    ),
    topics=["arbiter"],
    free={"id = 3'd1;": "The number is free while there is no interrupt."},
)
