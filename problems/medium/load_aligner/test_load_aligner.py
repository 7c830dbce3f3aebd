from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem


def align(data: int, offset: int, funct3: int) -> dict[str, int | None]:
    size = 1 << funct3 % 4
    if offset % size:
        return {"value": None, "misaligned": 1}
    loaded = data.to_bytes(8, "little")[offset : offset + size]
    return {"value": int.from_bytes(loaded, "little", signed=funct3 < 4) % 2**64, "misaligned": 0}


def aligned_loads(rng: Random) -> Iterator[dict[str, int]]:
    funct3 = rng.randrange(7)
    yield {"funct3": funct3, "offset": rng.randrange(0, 8, 1 << funct3 % 4)}


test_load_aligner = Problem(
    spec="""
    Extract the result of an RV64 load from the doubleword that memory returned. Byte k of `data` is
    its bits 8k + 7 to 8k.

    `funct3[1:0]` of 0, 1, 2 or 3 loads 1, 2, 4 or 8 bytes. They begin at byte `offset`, which is
    the least significant. `value` is these bytes, extended with zeros if `funct3[2]` is 1 and with
    copies of their top bit if it is 0. `funct3` is never 7.

    `misaligned` is high if `offset` is no multiple of the number of bytes. `value` may then be
    anything.
    """,
    bench=Combinational(align, assume=lambda funct3, **_: funct3 != 7, workload=aligned_loads),
    topics=["riscv", "memory"],
)
