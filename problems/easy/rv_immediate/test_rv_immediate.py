from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem

FORMATS = {0x03: "I", 0x13: "I", 0x67: "I", 0x23: "S", 0x63: "B", 0x17: "U", 0x37: "U", 0x6F: "J"}
# Each field as its top and bottom bit in the instruction, and its bottom bit in the immediate.
FIELDS = {
    "I": [(30, 20, 0)],
    "S": [(30, 25, 5), (11, 7, 0)],
    "B": [(7, 7, 11), (30, 25, 5), (11, 8, 1)],
    "U": [(30, 12, 12)],
    "J": [(19, 12, 12), (20, 20, 11), (30, 21, 1)],
}
SIGN_PLACE = {"I": 11, "S": 11, "B": 12, "U": 31, "J": 20}


def decode(instruction: int) -> int:
    form = FORMATS[instruction % 128]
    positive = sum(instruction % 2 ** (top + 1) >> low << to for top, low, to in FIELDS[form])
    return (positive - (instruction >> 31 << SIGN_PLACE[form])) % 2**32


def instructions(rng: Random) -> Iterator[dict[str, int]]:
    yield {"instruction": rng.getrandbits(25) << 7 | rng.choice(list(FORMATS))}


test_rv_immediate = Problem(
    spec="""
    Extract the immediate of a RISC-V instruction. Bits 6:0 of `instruction` are always one of the
    opcodes below. The last column lists bits of the instruction, and zeros, from the most
    significant down. Sign-extend them to 32 bits to get `immediate`.

    | Format | Opcodes | Bits |
    |---|---|---|
    | I | 0000011, 0010011, 1100111 | 31:20 |
    | S | 0100011 | 31:25, 11:7 |
    | B | 1100011 | 31, 7, 30:25, 11:8, one zero |
    | U | 0010111, 0110111 | 31:12, twelve zeros |
    | J | 1101111 | 31, 19:12, 20, 30:21, one zero |
    """,
    bench=Combinational(
        decode, assume=lambda instruction: instruction % 128 in FORMATS, stimulus=instructions
    ),
    topics=["riscv"],
    shared={"power": "delay"},
)
