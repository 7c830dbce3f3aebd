from collections.abc import Iterator
from random import Random

from pytest_hwgen import Clocked, Problem


def signed(value: int) -> int:
    return (value ^ 0x8000) - 0x8000


OPERATIONS = {
    0b00000: lambda a, b: (a + b) % 0x10000,
    0b00001: lambda _, b: b,
    0b00100: lambda a, b: a ^ b,
    0b01000: lambda a, b: a | b,
    0b01100: lambda a, b: a & b,
    0b10000: lambda a, b: min(a, b, key=signed),
    0b10100: lambda a, b: max(a, b, key=signed),
    0b11000: min,
    0b11100: max,
}


def atomic(valid: int, funct5: int, memory: int, operand: int) -> dict[str, int | None]:
    return {"done": valid, "result": OPERATIONS[funct5](memory, operand) if valid else None}


def operations(rng: Random) -> Iterator[dict[str, int]]:
    yield {"valid": 1, "funct5": rng.choice(list(OPERATIONS))}


def long_chains(rng: Random) -> Iterator[dict[str, int]]:
    yield from operations(rng)
    memory, low_bits = rng.getrandbits(16), rng.getrandbits(rng.randint(1, 16))
    funct5 = rng.choice([0, 0, 0b10000, 0b10100, 0b11000, 0b11100])
    operand = memory ^ low_bits if funct5 else ~memory ^ low_bits & rng.getrandbits(16)
    yield {"valid": 1, "funct5": funct5, "memory": memory, "operand": operand}


test_atomic_unit = Problem(
    spec="""
    The arithmetic of RISC-V's atomic memory operations, on halfwords. For a cycle with `valid`
    high, `done` is high and `result` is the value to be written back:

    | `funct5` | `result`                                              |
    |----------|-------------------------------------------------------|
    | 00000    | `memory` + `operand`, modulo 65536                    |
    | 00001    | `operand`                                             |
    | 00100    | their bitwise XOR                                     |
    | 01000    | their bitwise OR                                      |
    | 01100    | their bitwise AND                                     |
    | 10000    | the smaller of the two, as two's complement numbers   |
    | 10100    | the larger, as two's complement numbers               |
    | 11000    | the smaller, as unsigned numbers                      |
    | 11100    | the larger, as unsigned numbers                       |

    No other `funct5` occurs while `valid` is high. For a cycle with `valid` low, `done` is low and
    `result` may have any value.
    """,
    bench=Clocked(
        atomic,
        latency=(1, 3),
        after_reset={"done": 0},
        idle={"valid": 0},
        assume=lambda valid, funct5, **_: not valid or funct5 in OPERATIONS,
        stimulus=long_chains,
        workload=operations,
        cycles=2000,
    ),
    topics=["riscv", "arithmetic"],
)
