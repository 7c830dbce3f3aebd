from collections.abc import Iterator
from itertools import product
from random import Random

from pytest_hwgen import Combinational, Problem


def sort(keys: int, descending: int) -> dict[str, int]:
    values = keys.to_bytes(4, "little")
    order = sorted(range(4), key=values.__getitem__, reverse=bool(descending))
    return {
        "sorted": int.from_bytes([values[i] for i in order], "little"),
        "origins": sum(origin << 2 * place for place, origin in enumerate(order)),
    }


def every_order(rng: Random) -> Iterator[dict[str, int]]:
    for ranks in product(range(4), repeat=4):
        common, mask = rng.getrandbits(8), 255 >> rng.randrange(7)
        levels = sorted(common ^ low for low in rng.sample(range(mask + 1), 4))
        yield {"keys": int.from_bytes([levels[rank] for rank in ranks])}


test_sorter = Problem(
    spec="""
    Sort four unsigned bytes. Key i is `keys[8*i +: 8]`. Place j of the result has its key in
    `sorted[8*j +: 8]`, and that key's number i in `origins[2*j +: 2]`.

    Place 0 gets the smallest key, or the largest if `descending` is high. In both directions, equal
    keys keep their order: the one with the lower number gets the lower place.
    """,
    bench=Combinational(sort, assume=True, stimulus=every_order),
    topics=["arithmetic"],
)
