from collections import defaultdict
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Predictor:
    def __init__(self) -> None:
        self.counters: defaultdict[tuple[str, int], int] = defaultdict(lambda: 1)
        self.history = 0

    def step(self, address: int, branch: int, taken: int) -> bool:
        entries = [("local", address), ("global", address ^ self.history), ("choice", address)]
        local, shared, choice = (self.counters[entry] >= 2 for entry in entries)
        if branch:
            self._train(entries[0], taken)
            self._train(entries[1], taken)
            if local != shared:
                self._train(entries[2], shared == taken)
            self.history = (2 * self.history + taken) % 8
        return shared if choice else local

    def _train(self, entry: tuple[str, int], up: int) -> None:
        self.counters[entry] = min(max(self.counters[entry] + (1 if up else -1), 0), 3)


def loops(rng: Random) -> Iterator[dict[str, int]]:
    body = [{"address": rng.randrange(8), "taken": rng.randrange(2)} for _ in range(4)]
    for branch in body[: rng.randint(1, 4)] * rng.randint(1, 8):
        yield {"branch": 1, **branch} if rng.random() < 0.8 else {}


test_tournament_predictor = Problem(
    spec="""
    A branch predictor with three tables (local, global and choice) of eight two-bit counters, and a
    three-bit history. After reset, every counter is 1 and the history is 0.

    `address` selects a counter in the local and choice tables, and `address` XOR the history one in
    the global table. A local or global counter of 2 or more predicts "taken". `prediction` is the
    global prediction if the choice counter is 2 or more, and otherwise the local one, with 1 for
    "taken". It comes from the state at the start of the cycle.

    At the end of a cycle in which `branch` is high, the predictor learns the outcome `taken`:

    - The selected local and global counters go up by one if `taken` is high, and otherwise down.
    - If their predictions differed, the selected choice counter goes up if the global one was
      right, and otherwise down.
    - The history shifts left, and `taken` becomes its bit 0.

    Counters stop at 0 and at 3.
    """,
    bench=Clocked(Predictor, latency=0, assume=True, stimulus=loops),
    topics=["fsm", "memory"],
)
