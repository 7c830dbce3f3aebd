from pytest_hwgen import Clocked, Problem

SPEC = """
    Expand a compressed RISC-V instruction (RV32C without floating point) to its 32-bit form.
    `out_valid` is `in_valid`; while it is low the other outputs are ignored. `illegal` is high if
    `parcel` matches no row of the table or breaks its row's condition. `instruction` is then
    ignored.

    Below, p is `parcel`. The registers are r = p[11:7], s = p[6:2], r' = 8 + p[9:7] and
    s' = 8 + p[4:2]. An immediate is given as the bit of it that each of p[12], p[11] ... p[2]
    holds, with `-` for a bit that is no part of it. Its other bits are 0, but a signed one is
    extended from its highest listed bit.

    | Immediate | Signed | p[12] ... p[2] |
    |---|---|---|
    | A | no | 5 4 9 8 7 6 2 3 - - - |
    | B | no | 5 4 3 - - - 2 6 - - - |
    | C | yes | 5 - - - - - 4 3 2 1 0 |
    | D | yes | 11 4 9 8 10 6 7 3 2 1 5 |
    | E | yes | 9 - - - - - 4 6 8 7 5 |
    | F | yes | 17 - - - - - 16 15 14 13 12 |
    | G | yes | 8 4 3 - - - 7 6 2 1 5 |
    | H | no | 5 - - - - - 4 3 2 7 6 |
    | K | no | 5 4 3 2 7 6 - - - - - |

    | p[1:0] | p[15:13] | Selected by | Condition | Expansion |
    |---|---|---|---|---|
    | 0 | 0 | | A is not 0 | addi s', x2, A |
    | 0 | 2 | | | lw s', B(r') |
    | 0 | 6 | | | sw s', B(r') |
    | 1 | 0 | | | addi r, r, C |
    | 1 | 1 | | | jal x1, D |
    | 1 | 2 | | | addi r, x0, C |
    | 1 | 3 | r = 2 | E is not 0 | addi x2, x2, E |
    | 1 | 3 | other r | F is not 0 | lui r, F |
    | 1 | 4 | p[11:10] = 0, 1 | p[12] = 0 | srli, srai r', r', C |
    | 1 | 4 | p[11:10] = 2 | | andi r', r', C |
    | 1 | 4 | p[11:10] = 3; p[6:5] = 0, 1, 2, 3 | p[12] = 0 | sub, xor, or, and r', r', s' |
    | 1 | 5 | | | jal x0, D |
    | 1 | 6, 7 | | | beq, bne r', x0, G |
    | 2 | 0 | | p[12] = 0 | slli r, r, C |
    | 2 | 2 | | r is not 0 | lw r, H(x2) |
    | 2 | 4 | p[12] = 0, s = 0 | r is not 0 | jalr x0, 0(r) |
    | 2 | 4 | p[12] = 0, other s | | add r, x0, s |
    | 2 | 4 | p[12] = 1, s = 0, r = 0 | | ebreak, which is 0x00100073 |
    | 2 | 4 | p[12] = 1, s = 0, other r | | jalr x1, 0(r) |
    | 2 | 4 | p[12] = 1, other s | | add r, r, s |
    | 2 | 6 | | | sw s, K(x2) |

    The 32-bit forms, from bit 31 down, with i for the immediate:

    | Form | Fields | f (3 bits) |
    |---|---|---|
    | op rd, rs1, rs2 | 0, n, 00000, rs2, rs1, f, rd, 0110011 | add, sub 0; xor 4; or 6; and 7 |
    | shift rd, rs1, i | 0, n, 00000, i[4:0], rs1, f, rd, 0010011 | slli 1; srli, srai 5 |
    | op rd, rs1, i | i[11:0], rs1, f, rd, 0010011 | addi 0; andi 7 |
    | lw rd, i(rs1) | i[11:0], rs1, 010, rd, 0000011 | |
    | jalr rd, i(rs1) | i[11:0], rs1, 000, rd, 1100111 | |
    | sw rs2, i(rs1) | i[11:5], rs2, rs1, 010, i[4:0], 0100011 | |
    | branch rs1, rs2, i | i[12], i[10:5], rs2, rs1, f, i[4:1], i[11], 1100011 | beq 0; bne 1 |
    | lui rd, i | i[31:12], rd, 0110111 | |
    | jal rd, i | i[20], i[10:1], i[11], i[19:12], rd, 1101111 | |

    The bit n is 1 for sub and srai, and otherwise 0.
"""

ROWS = [[cell.strip() for cell in line.split("|")[1:-1]] for line in SPEC.splitlines()]
LAYOUTS = {r[0]: (r[1] == "yes", r[2].split()) for r in ROWS if r[1:2] in (["yes"], ["no"])}


def bits(value, high, low):
    return value >> low & (2 << high - low) - 1


def immediate(name, parcel):
    signed, places = LAYOUTS[name]
    value = sum((parcel >> 12 - n & 1) << int(at) for n, at in enumerate(places) if at != "-")
    return value - ((parcel >> 12 & 1) << int(places[0]) + 1 if signed else 0)


def i_type(rd, rs1, i, f=0, opcode=0x13):
    return bits(i, 11, 0) << 20 | rs1 << 15 | f << 12 | rd << 7 | opcode


def r_type(rd, rs1, rs2, f=0, n=0):
    return i_type(rd, rs1, n << 10 | rs2, f, 0x33)


def store(rs2, rs1, i):
    return i_type(i & 31, rs1, i & ~31 | rs2, 2, 0x23)


def branch(rs1, i, f):
    top = bits(i, 12, 12) << 11 | bits(i, 10, 5) << 5
    return i_type(i & 30 | bits(i, 11, 11), rs1, top, f, 0x63)


def jal(rd, i):
    top = bits(i, 20, 20) << 11 | i & 0x7FE | bits(i, 11, 11)
    return top << 20 | i & 0xFF000 | rd << 7 | 0x6F


def expansion(p):
    """None if the parcel is illegal."""
    r, s, r8, s8, high = (
        bits(p, 11, 7),
        bits(p, 6, 2),
        8 + bits(p, 9, 7),
        8 + bits(p, 4, 2),
        p >> 12 & 1,
    )
    a, b, c, d, e, f, g, h, k = (immediate(name, p) for name in "ABCDEFGHK")
    match p & 3, p >> 13, bits(p, 11, 10):
        case 0, 0, _ if a:
            return i_type(s8, 2, a)
        case 0, 2, _:
            return i_type(s8, r8, b, 2, 0x03)
        case 0, 6, _:
            return store(s8, r8, b)
        case 1, 0 | 2 as kind, _:
            return i_type(r, 0 if kind else r, c)
        case 1, 1 | 5 as kind, _:
            return jal(int(kind == 1), d)
        case 1, 3, _ if r == 2 and e:
            return i_type(2, 2, e)
        case 1, 3, _ if r != 2 and f:
            return bits(f, 31, 12) << 12 | r << 7 | 0x37
        case 1, 4, 0 | 1 as n if not high:
            return i_type(r8, r8, n << 10 | c, 5)
        case 1, 4, 2:
            return i_type(r8, r8, c, 7)
        case 1, 4, 3 if not high:
            return r_type(r8, r8, s8, (0, 4, 6, 7)[s >> 3], s >> 3 == 0)
        case 1, 6 | 7 as kind, _:
            return branch(r8, g, kind - 6)
        case 2, 0, _ if not high:
            return i_type(r, r, c, 1)
        case 2, 2, _ if r:
            return i_type(r, 2, h, 2, 0x03)
        case 2, 4, _ if s:
            return r_type(r, r if high else 0, s)
        case 2, 4, _ if r:
            return i_type(high, r, 0, 0, 0x67)
        case 2, 4, _ if high:
            return 0x00100073
        case 2, 6, _:
            return store(s, 2, k)
    return None


def expand(in_valid, parcel):
    word = expansion(parcel) if in_valid else None
    return {
        "out_valid": in_valid,
        "illegal": word is None if in_valid else None,
        "instruction": word,
    }


def parcels(rng):
    """Register fields of 0 and 2, and their neighbours, are where the special cases lie."""
    r, s = (
        rng.choice([0, 1 << rng.randrange(5), rng.getrandbits(5), rng.getrandbits(5)]) for _ in "rs"
    )
    quadrant, kind = rng.choice(
        [(rng.randrange(4), rng.randrange(8))] * 6 + [(1, 3), (1, 4), (2, 4)]
    )
    r = 2 if (quadrant, kind) == (1, 3) and rng.random() < 0.4 else r
    yield {
        "in_valid": 1,
        "parcel": kind << 13 | rng.getrandbits(1) << 12 | r << 7 | s << 2 | quadrant,
    }


def typical(rng):
    while expansion(parcel := rng.getrandbits(16)) is None:
        pass
    yield {"in_valid": 1, "parcel": parcel}


test_rvc_expander = Problem(
    spec=SPEC,
    bench=Clocked(
        expand,
        latency=(1, 3),
        after_reset={"out_valid": 0},
        idle={"in_valid": 0},
        cases=[
            {"in_valid": 1, "parcel": group | lone}
            for group in (0x0000, 0x6001, 0x6101, 0x4002, 0x8002, 0x9002)
            for lone in (0, *(1 << bit for bit in range(2, 13)))
        ],
        assume=True,
        stimulus=parcels,
        workload=typical,
        cycles=2500,
    ),
    topics=["riscv", "encoding"],
    free={"word = '1;": "the expansion of an illegal parcel is ignored"},
)
