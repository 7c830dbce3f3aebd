import math
from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

SIZES = [16 * 11**n // 10**n for n in range(49)]


class Encoder:
    def __init__(self) -> None:
        self.predicted, self.index = 0, 0

    def level(self, magnitude: int) -> int:
        """How far from the prediction a sample must be to get this code."""
        return sum(SIZES[self.index] >> 2 - k for k in range(3) if magnitude >> k & 1)

    def step(self, sample: int) -> int:
        negative = sample < self.predicted
        magnitude = max(m for m in range(8) if self.level(m) <= abs(sample - self.predicted))
        delta = self.level(magnitude) + SIZES[self.index] // 8
        self.predicted = min(max(self.predicted + (-delta if negative else delta), -2048), 2047)
        self.index = min(max(self.index + [-1, -1, -1, -1, 2, 4, 6, 8][magnitude], 0), 48)
        return 8 * negative + magnitude


def borders(rng: Random) -> Iterator[dict[str, int]]:
    """Samples on either side of a threshold, while the index climbs to the top and falls again."""
    encoder = Encoder()
    while True:
        climbing = rng.randint(6, 20)
        for n in range(climbing + rng.choice([5, 20, 56])):
            magnitude = rng.randint(4, 7) if n < climbing else rng.randint(0, 3)
            distance = encoder.level(magnitude) - rng.getrandbits(1)
            sample = min(max(encoder.predicted + rng.choice([distance, -distance]), -2048), 2047)
            if n < climbing and rng.random() < 0.2:
                sample = rng.choice([-2048, 2047])
            encoder.step(sample)
            yield {"sample": sample}


def ladder() -> Iterator[dict[str, int]]:
    """At every index, a sample exactly one step away, and one that falls just short of it."""
    encoder = Encoder()
    for short in [1, 0, 1, 1, *[0, 1] * 47, 0, 0]:
        distance = SIZES[encoder.index] - short
        sample = encoder.predicted + (distance if encoder.predicted < 0 else -distance)
        encoder.step(sample)
        yield {"sample": sample}


def rails() -> Iterator[dict[str, int]]:
    """Hovers at each end of the range, so that the prediction overshoots it by very little."""
    rng = Random(0)
    for end, inwards in ((-2048, 1), (2047, -1)):
        for _ in range(150):
            yield {"sample": end + inwards * rng.choice([0, rng.randint(0, 40)])}


def voice(rng: Random) -> Iterator[dict[str, int]]:
    for n in range(1000):
        yield {"sample": round(600 * math.sin(n / 7) + 200 * math.sin(n / 2) + rng.gauss(0, 20))}


test_adpcm_encoder = Problem(
    spec="""
    An ADPCM encoder, which turns each two's complement `sample` into a four-bit `code`. It keeps a
    prediction p and an index i, both 0 after a reset. The step size s is entry i of this table,
    which starts at entry 0:

        16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
        118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544,
        598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552

    For each sample, with every division rounded down:

    1. `code[3]` is 1 if `sample` is less than p. Let r be the absolute difference, and let d be s /
       8.
    2. For `code[2]`, `code[1]` and `code[0]` in turn, let t be s, s / 2 and s / 4. The bit is 1 if
       r is at least t, and then t is taken from r and added to d.
    3. d is subtracted from p if `code[3]` is 1, and otherwise added. p is then limited to the range
       -2048 to 2047.
    4. i changes by -1 if `code[2:0]` is below 4, and by 2, 4, 6 or 8 if it is 4, 5, 6 or 7. It is
       then limited to the range 0 to 48.
    """,
    bench=Stream(
        Encoder,
        cases=[*ladder(), *rails()],
        assume=True,
        stimulus=borders,
        workload=voice,
        max_latency=14,
        transfers=800,
    ),
    topics=["encoding", "filter"],
)
