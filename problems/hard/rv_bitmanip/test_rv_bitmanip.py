from pytest_hwgen import Clocked, Problem

SPEC = """
    Decode and execute the basic bit-manipulation instructions of 32-bit RISC-V (Zbb).
    `out_valid` is `in_valid`; while it is low the other outputs are ignored. `illegal` is high if
    the inputs match no row of the table, and `result` is then ignored. A dot matches either bit.

    | `immediate` | `funct12` | `funct3` | `result` |
    |---|---|---|---|
    | 0 | 0100000..... | 4, 6, 7 | `rs1` XOR, OR, AND the inverse of `rs2` |
    | 0 | 0000101..... | 4, 5 | the lesser of `rs1` and `rs2`: signed, unsigned |
    | 0 | 0000101..... | 6, 7 | the greater of `rs1` and `rs2`: signed, unsigned |
    | 0 | 0110000..... | 1, 5 | `rs1` rotated left, right by `rs2[4:0]` |
    | 0 | 000010000000 | 4 | `rs1[15:0]`, zero-extended |
    | 1 | 011000000000 | 1 | the number of leading zeros of `rs1`, from 0 to 32 |
    | 1 | 011000000001 | 1 | the number of trailing zeros of `rs1`, from 0 to 32 |
    | 1 | 011000000010 | 1 | the number of ones in `rs1` |
    | 1 | 011000000100 | 1 | `rs1[7:0]`, sign-extended |
    | 1 | 011000000101 | 1 | `rs1[15:0]`, sign-extended |
    | 1 | 0110000..... | 5 | `rs1` rotated right by `funct12[4:0]` |
    | 1 | 001010000111 | 5 | `rs1` with each byte that is not 0 replaced by 0xFF |
    | 1 | 011010011000 | 5 | `rs1` with its bytes in reverse order |
"""


def signed(value, width=32):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def rotate_right(value, places):
    return (value << 32 | value) >> places % 32


def bytewise(value):
    return value.to_bytes(4, "little")


# By (immediate, funct7, funct3). The second operand is rs2 or the immediate.
BINARY = {
    (0, 0x20, 4): lambda a, b: a ^ ~b,
    (0, 0x20, 6): lambda a, b: a | ~b,
    (0, 0x20, 7): lambda a, b: a & ~b,
    (0, 0x05, 4): lambda a, b: min(a, b, key=signed),
    (0, 0x05, 5): min,
    (0, 0x05, 6): lambda a, b: max(a, b, key=signed),
    (0, 0x05, 7): max,
    (0, 0x30, 1): lambda a, b: rotate_right(a, -b),
    (0, 0x30, 5): rotate_right,
    (1, 0x30, 5): rotate_right,
}
# By (immediate, funct12, funct3).
UNARY = {
    (0, 0x080, 4): lambda a: a & 0xFFFF,
    (1, 0x600, 1): lambda a: 32 - a.bit_length(),
    (1, 0x601, 1): lambda a: (a & -a).bit_length() - 1 if a else 32,
    (1, 0x602, 1): int.bit_count,
    (1, 0x604, 1): lambda a: signed(a, 8),
    (1, 0x605, 1): lambda a: signed(a, 16),
    (1, 0x287, 5): lambda a: int.from_bytes([255 * bool(b) for b in bytewise(a)], "little"),
    (1, 0x698, 5): lambda a: int.from_bytes(bytewise(a), "big"),
}


def execute(in_valid, immediate, funct12, funct3, rs1, rs2):
    if not in_valid:
        return {"out_valid": 0, "illegal": None, "result": None}
    if unary := UNARY.get((immediate, funct12, funct3)):
        result = unary(rs1)
    elif binary := BINARY.get((immediate, funct12 >> 5, funct3)):
        result = binary(rs1, funct12 if immediate else rs2)
    else:
        return {"out_valid": 1, "illegal": 1, "result": None}
    return {"out_valid": 1, "illegal": 0, "result": result % 2**32}


def fields(immediate, funct12, funct3):
    return {"in_valid": 1, "immediate": immediate, "funct12": funct12, "funct3": funct3}


def legal(rng):
    binary = [(i, funct7 << 5 | rng.getrandbits(5), funct3) for i, funct7, funct3 in BINARY]
    yield fields(*rng.choice([*binary, *UNARY]))


def near_misses():
    """Every encoding that is one bit away from an instruction."""
    for i, funct12, funct3 in [*((i, f7 << 5, f3) for i, f7, f3 in BINARY), *UNARY]:
        for bit in range(16):
            word = (i << 15 | funct12 << 3 | funct3) ^ 1 << bit
            yield fields(word >> 15, word >> 3 & 0xFFF, word & 7)


def edges():
    for funct12, funct3 in ((0x600, 1), (0x601, 1), (0x287, 5)):
        for rs1 in (0, *(1 << bit for bit in range(32))):
            yield fields(1, funct12, funct3) | {"rs1": rs1}
    yield fields(1, 0x602, 1) | {"rs1": 2**32 - 1}
    for bit in range(32):
        yield fields(0, 0x0A0, 4 + bit % 4) | {"rs1": 0x5A5A5A5A, "rs2": 0x5A5A5A5A ^ 1 << bit}


test_rv_bitmanip = Problem(
    spec=SPEC,
    bench=Clocked(
        execute,
        latency=(1, 3),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        cases=[*near_misses(), *edges()],
        assume=True,
        stimulus=legal,
    ),
    topics=["riscv", "bits"],
    free={"value = '1;": "the result of an illegal instruction is ignored"},
)
