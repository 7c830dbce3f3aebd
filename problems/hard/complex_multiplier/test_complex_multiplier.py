from collections.abc import Iterator
from random import Random

from pytest_hwgen import Problem, Stream

EDGES = [-32, 16, 31]


def narrow(exact: int) -> int:
    return min(max(round(exact / 32), -32), 31)


def multiply(a_re: int, a_im: int, b_re: int, b_im: int, conjugate: int) -> dict[str, int]:
    product = complex(a_re, a_im) * complex(b_re, -b_im if conjugate else b_im)
    return {"re": narrow(int(product.real)), "im": narrow(int(product.imag))}


def operands(rng: Random) -> Iterator[dict[str, int]]:
    """Every third product lies where rounding meets a limit."""
    yield {}
    yield {name: rng.randrange(-32, 32) for name in ("a_re", "a_im", "b_re", "b_im")}
    while True:
        a, b, c, d = (rng.randrange(-32, 32) for _ in range(4))
        conjugate = rng.getrandbits(1)
        product = complex(a, b) * complex(c, -d if conjugate else d)
        if 1000 <= max(abs(product.real), abs(product.imag)) <= 1060:
            yield {"a_re": a, "a_im": b, "b_re": c, "b_im": d, "conjugate": conjugate}
            return


def mixing(rng: Random) -> Iterator[dict[str, int]]:
    yield {"conjugate": 0}


test_complex_multiplier = Problem(
    spec="""
    Multiply the complex number `a_re` + j `a_im` by `b_re` + j `b_im` or, if `conjugate` is high,
    by `b_re` - j `b_im`. The product is `re` + j `im`. Every part is a two's complement fraction: n
    stands for n / 32, from -1 to 31/32.

    Each part of the exact product is rounded once, to the nearest multiple of 1/32, and a tie goes
    to the even multiple. It is then limited to the range -1 to 31/32. Nothing is rounded or limited
    before that, not even the negation of `b_im`.
    """,
    bench=Stream(
        multiply,
        cases=[
            {"a_re": a, "a_im": b, "b_re": c, "b_im": -32, "conjugate": conjugate}
            for a in EDGES
            for b in EDGES
            for c in EDGES
            for conjugate in (0, 1)
        ],
        assume=True,
        stimulus=operands,
        workload=mixing,
        max_latency=16,
        transfers=320,
    ),
    topics=["fixed_point"],
)
