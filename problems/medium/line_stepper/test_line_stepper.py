from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


def along(begin: int, end: int, i: int, n: int) -> int:
    """The nearest whole position, with ties going towards `begin`."""
    offset = (2 * i * abs(end - begin) + n - 1) // (2 * n) if n else 0
    return begin + offset if end >= begin else begin - offset


class Stepper:
    def __init__(self) -> None:
        self.points: list[tuple[int, int]] = []

    def step(self, start: int, x0: int, y0: int, x1: int, y1: int) -> dict[str, int | None]:
        if start:
            n = max(abs(x1 - x0), abs(y1 - y0))
            self.points = [(along(x0, x1, i, n), along(y0, y1, i, n)) for i in range(n + 1)]
        if not self.points:
            return {"valid": 0, "x": None, "y": None, "last": None}
        x, y = self.points.pop(0)
        return {"valid": 1, "x": x, "y": y, "last": not self.points}


def ends(rng: Random, reach: int) -> tuple[dict[str, int], int]:
    x0, y0 = rng.randrange(64), rng.randrange(64)
    x1, y1 = (min(max(v + rng.randint(-reach, reach), 0), 63) for v in (x0, y0))
    return {"x0": x0, "y0": y0, "x1": x1, "y1": y1}, max(abs(x1 - x0), abs(y1 - y0))


def lines(rng: Random) -> Iterator[dict[str, int]]:
    line, n = ends(rng, rng.choice([1, 3, 8, 20, 80]))
    yield {"start": 1, **line}
    yield from [{"start": 0}] * rng.choice([n, n + 1, n + 3, rng.randint(0, n), 0])


def drawing(rng: Random) -> Iterator[dict[str, int]]:
    line, n = ends(rng, 30)
    for cycle in range(n + 1 + rng.randrange(40)):
        yield {"start": cycle == 0, **line}


test_line_stepper = Problem(
    spec="""
    Draw a straight line on a 64 by 64 grid, one point a cycle, in any direction.

    `start` high in cycle t begins the line from (`x0`, `y0`) to (`x1`, `y1`), and abandons any line
    in progress. These four inputs are ignored in other cycles. With n the larger of |x1 - x0| and
    |y1 - y0|, the line has the points 0 to n. Point i is the output for cycle t + i.

    Point i has `x` = x0 + i * (x1 - x0) / n, rounded to the nearest integer; a tie goes to the one
    nearer x0. `y` follows in the same way from y0 and y1. If n is 0, the only point is (x0, y0).

    `valid` is high with each point, and `last` says that it is point n. For a cycle without a
    point, as after reset, `valid` is low and the other outputs may have any value.
    """,
    bench=Clocked(
        Stepper,
        latency=(1, 3),
        after_reset={"valid": 0},
        assume=True,
        stimulus=lines,
        workload=drawing,
        cycles=3000,
    ),
    topics=["arithmetic", "counter"],
)
