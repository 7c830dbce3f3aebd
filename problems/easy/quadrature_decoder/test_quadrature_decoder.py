from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

PHASES = [(0, 0), (1, 0), (1, 1), (0, 1)]


class Decoder:
    def __init__(self) -> None:
        self.phase = 0
        self.position = 0

    def allows(self, a: int, b: int) -> bool:
        old_a, old_b = PHASES[self.phase]
        return a == old_a or b == old_b

    def step(self, a: int, b: int) -> int:
        phase = PHASES.index((a, b))
        self.position += {0: 0, 1: 1, 3: -1}[(phase - self.phase) % 4]
        self.phase = phase
        return self.position % 1024


def at(position: int) -> dict[str, int]:
    a, b = PHASES[position % 4]
    return {"a": a, "b": b}


def wander(rng: Random, pace: float) -> Iterator[dict[str, int]]:
    position = 0
    while True:
        direction = rng.choice([1, -1])
        for _ in range(rng.choice([1, 2, 3, 10, 40, 150])):
            position += direction * (rng.random() < pace)
            yield at(position)


# Once round in each direction, with a step back at every 16th place.
SWEEP = [n + back for n in range(1041) for back in ((0, -1, 0) if n % 16 == 0 else (0,))]
SWEEP += range(1040, -9, -1)

test_quadrature_decoder = Problem(
    spec="""
    Track the position of a rotary encoder, whose signals `a` and `b` are synchronous to `clk`.

    Compare each cycle's pair (`a`, `b`) with that of the cycle before. A step along the sequence
    (0, 0), (1, 0), (1, 1), (0, 1), (0, 0) adds 1 to `position`, and a step against it subtracts 1,
    modulo 1024. An unchanged pair leaves it alone. A step may come in every cycle, but `a` and `b`
    never both change at once.

    A reset sets `position` to 0, and the pair before the first cycle after it counts as (0, 0).
    """,
    bench=Clocked(
        Decoder,
        latency=(1, 3),
        after_reset={"position": 0},
        stimulus=lambda rng: wander(rng, 0.8),
        workload=lambda rng: wander(rng, 0.2),
        cases=[at(position) for position in [*SWEEP, -8, -8]],
    ),
    topics=["counter"],
)
