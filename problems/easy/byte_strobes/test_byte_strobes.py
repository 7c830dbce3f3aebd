from pytest_hwgen import Combinational, Problem


def lanes(write: int, offset: int, size: int) -> int:
    return sum(
        1 << lane for lane in range(offset, 16) if write and lane // 2**size == offset // 2**size
    )


test_byte_strobes = Problem(
    spec="""
    Work out the byte strobes of one transfer on a bus that is 16 bytes wide. Bit i of `strobes`
    belongs to byte lane i. If `write` is low, all strobes are low.

    `size` is from 0 to 4, and divides the lanes into groups of 2^`size`, starting at lane 0. A
    write strobes lane `offset` and the higher lanes of the same group, and no others. The offset
    need not be the start of a group.
    """,
    bench=Combinational(lanes, assume=lambda size, **_: size <= 4),
    topics=["bus", "bits"],
)
