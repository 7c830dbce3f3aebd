from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem

KERNEL = ((-1, -2, -1), (0, 0, 0), (1, 2, 1))
ROWS = ("top", "middle", "bottom")


class Sobel:
    def __init__(self) -> None:
        self.columns = [(0, 0, 0)] * 3

    def step(self, in_valid: int, top: int, middle: int, bottom: int) -> dict[str, int | None]:
        if not in_valid:
            return {"out_valid": 0, "magnitude": None}
        self.columns = [*self.columns[1:], (top, middle, bottom)]
        pixels = [(x, y, self.columns[x][y]) for x in range(3) for y in range(3)]
        across = sum(KERNEL[x][y] * pixel for x, y, pixel in pixels)
        down = sum(KERNEL[y][x] * pixel for x, y, pixel in pixels)
        return {"out_valid": 1, "magnitude": (abs(across) + abs(down)) // 2}


def contrasts(rng: Random) -> Iterator[dict[str, int]]:
    shades = rng.choice([range(64), range(64), (0, 63), (31, 32)])
    for _ in range(rng.randint(2, 10)):
        yield {"in_valid": 1, **{row: rng.choice(shades) for row in ROWS}}


def picture(rng: Random) -> Iterator[dict[str, int]]:
    shade = rng.randint(4, 59)
    for _ in range(rng.randint(2, 12)):
        yield {"in_valid": 1, **{row: shade + rng.randint(-4, 4) for row in ROWS}}


test_sobel_magnitude = Problem(
    spec="""
    Measure edges along a strip of three rows of a picture. A column of unsigned pixels (`top`,
    `middle`, `bottom`) arrives in each cycle in which `in_valid` is high. Call it (t0, m0, b0), the
    one before it (t1, m1, b1), and the one before that (t2, m2, b2). Columns that would precede
    the last reset are all 0. The Sobel gradients are:

    - Gx = (t0 + 2 * m0 + b0) - (t2 + 2 * m2 + b2)
    - Gy = (b0 + 2 * b1 + b2) - (t0 + 2 * t1 + t2)

    The outputs for such a cycle are `out_valid` = 1 and `magnitude` = (|Gx| + |Gy|) / 2, which is
    always a whole number and always fits. For any other cycle, `out_valid` is 0 and `magnitude` may
    have any value.
    """,
    bench=Clocked(
        Sobel,
        latency=(1, 5),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        assume=True,
        stimulus=contrasts,
        workload=picture,
    ),
    topics=["filter"],
)
