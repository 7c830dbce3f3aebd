from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

MATRIX = [[64, 64, 64, 64], [83, 36, -36, -83], [64, -64, -64, 64], [36, -83, 83, -36]]


def transform(inverse: int, x0: int, x1: int, x2: int, x3: int) -> dict[str, int]:
    rows = zip(*MATRIX, strict=True) if inverse else MATRIX
    totals = [a * x0 + b * x1 + c * x2 + d * x3 for a, b, c, d in rows]
    return {f"y{k}": min(max((total + 64) // 128, -32), 31) for k, total in enumerate(totals)}


def blocks(rng: Random) -> Iterator[dict[str, int]]:
    yield {}
    yield {f"x{k}": rng.randrange(-32, 32) for k in range(4)}


def residuals(rng: Random) -> Iterator[dict[str, int]]:
    for inverse in [0] * 8 + [1] * 8:
        yield {"inverse": inverse} | {f"x{k}": round(rng.triangular(-20, 20)) for k in range(4)}


test_integer_dct = Problem(
    spec="""
    The four-point integer cosine transform of video coding, and its inverse. All samples are two's
    complement. The matrix M has these rows, from row 0:

        64   64   64   64
        83   36  -36  -83
        64  -64  -64   64
        36  -83   83  -36

    For each k from 0 to 3, the total is the sum over n of M[k][n] * `xn` if `inverse` is low, and
    of M[n][k] * `xn` if it is high. `yk` is floor((total + 64) / 128), limited to the range -32 to
    31. Nothing is rounded or limited before that.
    """,
    bench=Stream(
        transform,
        cases=[
            {"inverse": n >> 4} | {f"x{k}": 31 if n >> k & 1 else -32 for k in range(4)}
            for n in range(32)
        ],
        assume=True,
        stimulus=blocks,
        workload=residuals,
        max_latency=24,
    ),
    topics=["fixed_point", "filter"],
)
