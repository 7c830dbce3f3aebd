from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


class Tracker:
    def __init__(self) -> None:
        self.owed = 0

    def allows(self, request: int, refund: int) -> bool:
        return not refund or self.owed > 0

    def step(self, request: int, refund: int) -> dict[str, int]:
        outputs = {"grant": request and self.owed < 30, "all_home": self.owed == 0}
        self.owed += outputs["grant"] - refund
        return outputs


def traffic(rng: Random, moods: list[tuple[float, float]]) -> Iterator[dict[str, int]]:
    tracker = Tracker()
    while True:
        asking, returning = rng.choice(moods)
        for _ in range(rng.randint(10, 70)):
            inputs = {
                "request": rng.random() < asking,
                "refund": tracker.owed > 0 and rng.random() < returning,
            }
            tracker.step(**inputs)
            yield inputs


test_credit_tracker = Problem(
    spec="""
    Keep the credits of a sender that may have at most 30 messages outstanding. After a reset it
    holds all 30. The outputs depend on the credits held at the start of the cycle:

    - `grant` is high if `request` is high and at least one credit is held. A grant spends a credit.
    - `all_home` is high if all 30 are held.

    `refund` gives one credit back, which can be spent from the next cycle on. A refund and a grant
    can come in the same cycle. `refund` is never high in a cycle in which `all_home` is high.
    """,
    bench=Clocked(
        Tracker,
        latency=0,
        cycles=2000,
        stimulus=lambda rng: traffic(rng, [(0.95, 0.1), (0.5, 0.5), (0.1, 0.9), (0.9, 0.6)]),
        workload=lambda rng: traffic(rng, [(0.8, 0.5), (0.3, 0.5), (0.0, 0.5), (0.0, 0.5)]),
    ),
    topics=["counter", "bus"],
    free={"assign all_home = credits_q >= 5'd30;": "No refund comes while all 30 are held."},
)
