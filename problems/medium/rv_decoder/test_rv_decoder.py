from collections.abc import Iterator
from random import Random

from pytest_hwgen import Combinational, Problem

ALU, LOAD, STORE, BRANCH, JUMP, SYSTEM = range(6)
OP_IMM, OP = 0b0010011, 0b0110011
ECALL, EBREAK = 0x00000073, 0x00100073
# For each opcode: the legal funct3, the unit, and the registers used.
OPCODES = {
    0b0110111: (range(8), ALU, {"rd"}),
    0b0010111: (range(8), ALU, {"rd"}),
    0b1101111: (range(8), JUMP, {"rd"}),
    0b1100111: ([0], JUMP, {"rd", "rs1"}),
    0b1100011: ([0, 1, 4, 5, 6, 7], BRANCH, {"rs1", "rs2"}),
    0b0000011: ([0, 1, 2, 4, 5], LOAD, {"rd", "rs1"}),
    0b0100011: ([0, 1, 2], STORE, {"rs1", "rs2"}),
    OP_IMM: (range(8), ALU, {"rd", "rs1"}),
    OP: (range(8), ALU, {"rd", "rs1", "rs2"}),
    0b0001111: ([0], SYSTEM, set()),
    0b1110011: ([0], SYSTEM, set()),
}
CONTROLS = ("unit", "alu_op", "writes_rd", "reads_rs1", "reads_rs2")


def decode(instruction: int) -> dict[str, int | None]:
    opcode, funct3, funct7 = instruction % 128, instruction >> 12 & 7, instruction >> 25
    allowed, unit, registers = OPCODES.get(opcode, ([], ALU, set()))
    has_funct7 = opcode == OP or (opcode == OP_IMM and funct3 in (1, 5))
    alternate = has_funct7 and funct7 == 0b0100000 and funct3 in (0, 5)
    if (
        funct3 not in allowed
        or (has_funct7 and funct7 and not alternate)
        or (opcode == ECALL and instruction not in (ECALL, EBREAK))
    ):
        return {"illegal": 1, **dict.fromkeys(CONTROLS)}
    alu_op = 8 * alternate + funct3 if opcode in (OP, OP_IMM) else 0
    if unit == BRANCH:
        alu_op = {0: 0b1000, 2: 0b0010, 3: 0b0011}[funct3 // 2]
    return {
        "illegal": 0,
        "unit": unit,
        "alu_op": None if unit == SYSTEM else alu_op,
        "writes_rd": "rd" in registers and instruction >> 7 & 31 != 0,
        "reads_rs1": "rs1" in registers,
        "reads_rs2": "rs2" in registers,
    }


def nearly_legal(rng: Random) -> Iterator[dict[str, int]]:
    funct7 = rng.choice([0, 0b0100000, rng.getrandbits(7)])
    rd = rng.choice([0, 1 << rng.randrange(5), rng.getrandbits(5)])
    opcode = rng.choice([*OPCODES, OP, OP, OP_IMM, OP_IMM, rng.getrandbits(5) << 2 | 3])
    funct3 = rng.choice([0, rng.randrange(8), rng.randrange(8), rng.randrange(8)])
    word = funct7 << 25 | rng.getrandbits(10) << 15 | funct3 << 12 | rd << 7 | opcode
    if opcode == ECALL:
        word = rng.choice([ECALL, EBREAK])
    yield {"instruction": word ^ rng.getrandbits(1) << rng.randrange(32)}


def program(rng: Random) -> Iterator[dict[str, int]]:
    yield from (inputs for inputs in nearly_legal(rng) if not decode(**inputs)["illegal"])
    yield {"instruction": rng.getrandbits(17) << 15 | rng.getrandbits(5) << 7 | OP_IMM}


test_rv_decoder = Problem(
    spec="""
    Decode an RV32I instruction. Its opcode is bits 6:0, rd is 11:7, funct3 is 14:12 and funct7 is
    31:25. Only the following are legal. For anything else `illegal` is high, and the other outputs
    may have any value.

    | Name   | Opcode  | Legal funct3     | `unit` | Registers used |
    |--------|---------|------------------|--------|----------------|
    | LUI    | 0110111 | any              | 0      | rd             |
    | AUIPC  | 0010111 | any              | 0      | rd             |
    | OP-IMM | 0010011 | any              | 0      | rd, rs1        |
    | OP     | 0110011 | any              | 0      | rd, rs1, rs2   |
    | LOAD   | 0000011 | 0, 1, 2, 4, 5    | 1      | rd, rs1        |
    | STORE  | 0100011 | 0, 1, 2          | 2      | rs1, rs2       |
    | BRANCH | 1100011 | 0, 1, 4, 5, 6, 7 | 3      | rs1, rs2       |
    | JAL    | 1101111 | any              | 4      | rd             |
    | JALR   | 1100111 | 0                | 4      | rd, rs1        |
    | FENCE  | 0001111 | 0                | 5      | none           |
    | SYSTEM | 1110011 | 0                | 5      | none           |

    There are two further conditions:

    - For OP, and for OP-IMM with funct3 of 1 or 5, funct7 must be 0, except that it may be 0100000
      if funct3 is 0 or 5. That exception is called the alternate form.
    - For SYSTEM, the whole instruction must be 0x00000073 or 0x00100073.

    `reads_rs1` and `reads_rs2` say that these registers are used. `writes_rd` says that rd is used
    and is not 0. `alu_op` is:

    - For OP and OP-IMM: funct3, plus 8 in the alternate form.
    - For BRANCH: 8 if funct3 is 0 or 1, 2 if it is 4 or 5, and 3 if it is 6 or 7.
    - For FENCE and SYSTEM: any value.
    - For the rest: 0.
    """,
    bench=Combinational(decode, assume=True, stimulus=nearly_legal, workload=program, vectors=4000),
    topics=["riscv"],
)
