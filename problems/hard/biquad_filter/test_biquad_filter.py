import math
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream


class Biquad:
    def __init__(self) -> None:
        self.xs, self.ys, self.error = (0, 0), (0, 0), 0

    def total(self, x: int) -> int:
        (x1, x2), (y1, y2) = self.xs, self.ys
        return 3 * x + 6 * x1 + 3 * x2 + 43 * y1 - 23 * y2 + self.error

    def step(self, x: int) -> int:
        whole, fraction = divmod(self.total(x), 32)
        y = min(max(whole, -128), 127)
        self.xs, self.ys = (x, self.xs[0]), (y, self.ys[0])
        self.error = fraction if y == whole else 0
        return y


def steps_and_noise(rng: Random) -> Iterator[dict[str, int]]:
    """Large steps overshoot. Where one sample can land just beside a limit, it often does."""
    biquad = Biquad()
    while True:
        level = rng.choice([-128, 127, rng.randint(100, 127), rng.randint(-128, -100)])
        noise = [rng.randint(-128, 127) for _ in range(rng.choice([0, 0, 4]))]
        for planned in [level] * rng.randint(2, 9) + noise:
            target = rng.choice([127, 128] if level > 0 else [-128, -129])
            aimed = [x for x in range(-128, 128) if biquad.total(x) // 32 == target]
            x = rng.choice(aimed) if aimed and rng.random() < 0.6 else planned
            biquad.step(x)
            yield {"x": x}


def tone(rng: Random) -> Iterator[dict[str, int]]:
    for n in range(1000):
        yield {"x": round(70 * math.sin(n / 5) + rng.uniform(-20, 20))}


test_biquad_filter = Problem(
    spec="""
    A resonant low-pass filter with error feedback. Each input sample `x` gives one output sample
    `y`, both in two's complement. Let x1 and x2 be the inputs one and two samples ago, y1 and y2
    likewise the outputs, and e the fraction left over from the last sample. A reset sets all five
    to 0.

        total = 3 x + 6 x1 + 3 x2 + 43 y1 - 23 y2 + e
        whole = floor(total / 32)

    If whole is from -128 to 127, `y` is whole, and the next e is total - 32 * whole. Otherwise `y`
    is the nearer of -128 and 127, and the next e is 0.
    """,
    bench=Stream(
        Biquad,
        assume=True,
        stimulus=steps_and_noise,
        workload=tone,
        max_latency=14,
        transfers=480,
    ),
    topics=["filter", "fixed_point"],
)
