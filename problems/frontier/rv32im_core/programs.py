"""Writes programs. A piece of code is a list of words, and None is one that can't be read."""

import random
from random import choice, getrandbits, randint, randrange

from hart import (
    EBREAK,
    ECALL,
    INSTRET,
    MASK,
    MCAUSE,
    MEPC,
    MIE,
    MINSTRET,
    MRET,
    MSCRATCH,
    MSTATUS,
    MTVAL,
    MTVEC,
    WFI,
    WRITABLE,
)

EXTREMES = (0, 1, 2, MASK, MASK - 1, 1 << 31, (1 << 31) - 1, (1 << 31) + 1, 0xFFFF, 31, 32)
OPCODES = (0x03, 0x0F, 0x13, 0x17, 0x23, 0x33, 0x37, 0x63, 0x67, 0x6F, 0x73)
LOADS, RETURN, FENCE_I = (0, 1, 2, 4, 5), 0x8067, 0x100F


def r_type(funct7, funct3, rd, rs1, rs2, opcode=0x33):
    return funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode


def i_type(opcode, funct3, rd, rs1, imm):
    return (imm & 0xFFF) << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode


def addi(rd, rs1, imm):
    return i_type(0x13, 0, rd, rs1, imm)


def load(funct3, rd, base, offset):
    return i_type(0x03, funct3, rd, base, offset)


def store(funct3, source, base, offset):
    return r_type(offset >> 5 & 127, funct3, offset & 31, base, source, 0x23)


def branch(funct3, rs1, rs2, offset):
    high, low = offset >> 6 & 64 | offset >> 5 & 63, offset & 30 | offset >> 11 & 1
    return r_type(high, funct3, low, rs1, rs2, 0x63)


def jal(rd, offset):
    bits = (offset >> 20 & 1) << 31 | (offset & 0x7FE) << 20 | (offset & 0x800) << 9
    return bits | offset & 0xFF000 | rd << 7 | 0x6F


def jalr(rd, base, offset=0):
    return i_type(0x67, 0, rd, base, offset)


def auipc(rd):
    return rd << 7 | 0x17


def csr(funct3, rd, number, source=0):
    return i_type(0x73, funct3, rd, source, number)


def li(rd, value):
    return [value + 0x800 & 0xFFFFF000 | rd << 7 | 0x37, addi(rd, rd, value)]


class Program:
    """`words` is its memory, by address. It is over when it reaches the address `end`."""

    def __init__(self):
        order = random.sample(range(2, 32), 30)
        self.t0, self.t1, self.counter, self.ram, self.io, *self.free = order
        self.hot = self.free[:5]  # most instructions use these, so that they depend on each other
        self.ram_base = getrandbits(30) & ~0xFFF | 0x40000800
        self.handlers = [getrandbits(29) & ~0xFFF | 0x20000000 | 4 * getrandbits(8) for _ in "ab"]
        self.words, self.here, self.end = {}, 0, None
        for address in self.handlers:
            self.words |= {address + 4 * n: word for n, word in enumerate(self._handler())}
        self.emit([csr(2, self.t0, number) for number in WRITABLE])
        self.emit([addi(register, 0, getrandbits(12)) for register in range(1, 32)])
        self.emit(li(self.ram, self.ram_base) + li(self.io, getrandbits(32) & ~3 | 1 << 31))
        self.emit([*li(self.t0, self.handlers[0]), csr(1, 0, MTVEC, self.t0)])

    def _handler(self):
        """Skips an instruction that trapped, and repeats one that was interrupted."""
        t0, t1 = self.t0, self.t1
        reads = [csr(2, t0, choice((MSTATUS, MTVAL, MTVAL))), csr(2, t0, MTVAL)]
        reads += [csr(2, t0, MCAUSE), csr(2, t1, MEPC)]
        return [*reads, branch(4, t0, 0, 12), addi(t1, t1, 4), csr(1, 0, MEPC, t1), MRET]

    def emit(self, code):
        for word in code:
            self.words[self.here] = word
            self.here += 4

    def move_to(self, address):
        self.emit([*li(self.counter, address), jalr(0, self.counter)])
        self.here = address

    def finish(self):
        """The last loop leaves work in flight for the next reset."""
        self.end = self.here + 4
        self.emit(
            [addi(0, 0, 0)] * 2 + [load(2, 1, self.ram, 2), r_type(1, 4, 2, 3, 4), jal(0, -8)]
        )
        return self

    def source(self):
        return choice(self.hot) if random.random() < 0.8 else randrange(32)

    def target(self):
        return choice(self.hot) if random.random() < 0.8 else choice([0, 0, 0, *self.free])

    def compute(self, rd=None, sources=None):
        rd = self.target() if rd is None else rd
        rs1, rs2 = (choice(sources) if sources else self.source() for _ in "ab")
        funct3, kind = randrange(8), random.random()
        funct7 = choice((0, 32)) if funct3 in (0, 5) else 0
        if kind < 0.12:
            return [getrandbits(20) << 12 | rd << 7 | choice((0x37, 0x17))]
        if kind < 0.6:
            return [r_type(funct7, funct3, rd, rs1, rs2)]
        imm = funct7 << 5 | getrandbits(5) if funct3 & 3 == 1 else getrandbits(12)
        return [i_type(0x13, funct3, rd, rs1, imm)]

    def constant(self):
        return li(choice(self.hot), choice(EXTREMES) if getrandbits(1) else getrandbits(32))

    def multiply(self):
        return [r_type(1, randrange(4), self.target(), self.source(), self.source())]

    def divide(self):
        return [r_type(1, randrange(4, 8), self.target(), self.source(), self.source())]

    def access(self, base=None, span=24):
        base = base or (self.io if random.random() < 0.2 else self.ram)
        offset = randrange(-span, span) if random.random() < 0.9 else randrange(-2048, 2044)
        offset &= choice((-1, -4))
        if random.random() < 0.6:
            return [load(choice(LOADS), self.target(), base, offset)]
        return [store(randrange(3), self.source(), base, offset)]

    def accesses(self):
        return [word for _ in range(randint(2, 6)) for word in self.access()]

    def pointer(self):
        """An access whose address comes from a load. Some straddle RAM and I/O."""
        register = choice(self.hot)
        address = choice((1 << 31, self.ram_base, self.ram_base ^ 0x3FFFF000, 0x10000000))
        through = [store(2, register, self.ram, 64), addi(register, self.ram, 0)]
        return [
            *li(register, address),
            *through,
            load(2, register, self.ram, 64),
            *self.access(register, 4),
        ]

    def system(self):
        register, kind = choice(self.hot), randrange(8)
        if kind == 0:
            return [
                *li(register, choice(self.handlers) | getrandbits(2)),
                csr(1, register, MTVEC, register),
            ]
        if kind == 1:
            to_the_end = [auipc(register), addi(register, register, 20 + getrandbits(2))]
            return [
                csr(7, 0, MSTATUS, 8),
                *to_the_end,
                csr(1, 0, MEPC, register),
                MRET,
                *self.access(),
                csr(2, register, MSTATUS),
            ]
        if kind == 2:
            return [choice((WFI, getrandbits(32) & ~0x607F | 0x0F))]
        number = choice((MSTATUS, MIE, MSCRATCH, MEPC, MCAUSE, MTVAL, MINSTRET, MINSTRET, INSTRET))
        change = csr(
            choice((1, 2, 3, 5, 6, 7)), self.target(), number, choice((0, register, self.source()))
        )
        return [change, *choice(([], self.compute())), csr(2, self.target(), number)]

    def enable_interrupts(self):
        register = choice(self.hot)
        return [addi(register, 0, -1), csr(2, 0, MIE, register), csr(6, 0, MSTATUS, 8)]

    def fault(self):
        register = choice(self.hot)
        return choice(
            (
                [ECALL],
                [EBREAK],
                [None],
                [choice(illegal())],
                [choice(illegal())],
                [jal(self.target(), 6)],
                [branch(choice((0, 1, 5, 6)), self.source(), self.source(), -2)],
                [auipc(register), jalr(self.target(), register, choice((10, 11)))],
            )
        )

    def patch(self):
        """Swaps a jump and a computation in each pass, so that any prediction of it goes stale."""
        base, word, flip = random.sample(self.hot, 3)
        forms = jal(0, 8), self.compute()[0]
        code = [*li(flip, forms[0] ^ forms[1]), auipc(base), load(2, word, base, 20)]
        code += [r_type(0, 4, word, word, flip), store(2, word, base, 20), FENCE_I]
        return self.loop([*code, forms[0], *self.compute()], 3)

    def skip(self):
        code, register = self.straight(randint(0, 3)), choice(self.hot)
        distance, kind = 4 * len(code) + 4, random.random()
        if kind < 0.7:
            return [
                branch(choice((0, 1, 4, 5, 6, 7)), self.source(), self.source(), distance),
                *code,
            ]
        if kind < 0.85:
            return [jal(self.target(), distance), *code]
        return [
            auipc(register),
            jalr(self.target(), register, distance + 4 + getrandbits(1)),
            *code,
        ]

    def guarded(self):
        """An access that a load decides on, so that it is likely to be reached speculatively."""
        register, code = choice(self.hot), self.access() + self.access()
        fetch = load(choice(LOADS), register, self.ram, randrange(-24, 24))
        return [fetch, branch(choice((4, 5)), register, 0, 12), *code]

    def calls(self):
        function = [*self.straight(randint(0, 2)), RETURN]
        size = 4 * len(function)
        return [jal(0, size + 4), *function, jal(1, -size), jal(1, -size - 4)]

    def loop(self, body, passes):
        back = branch(1, self.counter, 0, -4 * len(body) - 4)
        return [addi(self.counter, 0, passes), *body, addi(self.counter, self.counter, -1), back]

    def straight(self, pieces):
        weights = {
            self.compute: 36,
            self.constant: 8,
            self.multiply: 7,
            self.divide: 1.5,
            self.access: 14,
            self.accesses: 5,
            self.pointer: 2,
            self.system: 5,
            self.enable_interrupts: 2,
            self.fault: 2.5,
            self.skip: 10,
            self.guarded: 4,
        }
        makers = random.choices(list(weights), list(weights.values()), k=pieces)
        return [word for make in makers for word in make()]


def illegal():
    """A near miss of each legal form."""
    rd, rs1, rs2 = (randrange(1, 32) for _ in "abc")
    wrong = [(0x67, randrange(1, 8)), (0x63, 2), (0x63, 3), (0x03, 3), (0x03, 6), (0x03, 7)]
    wrong += [(0x23, 3), (0x23, randrange(4, 8)), (0x0F, 2), (0x0F, randrange(3, 8)), (0x73, 4)]
    words = [r_type(0, funct3, rd, rs1, rs2, opcode) for opcode, funct3 in wrong]
    words += [r_type(32, funct3, rd, rs1, rs2) for funct3 in (1, 2, 3, 4, 6, 7)]
    words += [r_type(funct7, randrange(8), rd, rs1, rs2) for funct7 in (2, 3, 33, 64)]
    words += [r_type(f7, f3, rd, rs1, rs2, 0x13) for f7, f3 in ((32, 1), (1, 1), (1, 5), (33, 5))]
    words += [word | 1 << choice((7, 11, 15, 19)) for word in (ECALL, EBREAK, MRET, WFI)]
    words += [csr(2, rd, number) for number in (0x301, 0x344, 0xB00, 0xB03, 0xC03, 0x740)]
    words += [csr(1, rd, INSTRET), csr(6, rd, INSTRET, rs1), 0, MASK, 0x10200073]
    others = [op ^ 1 << bit for op in OPCODES for bit in range(7) if op ^ 1 << bit not in OPCODES]
    return words + [r_type(0, 0, rd, rs1, rs2, opcode) for opcode in random.sample(others, 8)]


def mixed(pieces):
    """Anything, with failing words among the data, and code at both ends of the address space."""
    program = Program()
    program.words |= {program.ram_base + 4 * n: None for n in random.sample(range(-6, 6), 1)}
    program.emit(program.enable_interrupts())
    far = getrandbits(26) << 2 | 0x4000
    for place in (far, far ^ 0xFFFFFFFC & ~0x2000):
        for _ in range(pieces // 20):
            program.emit(program.straight(7))
            loop = program.loop(program.straight(3), randint(2, 4))
            program.emit(choice((loop, loop, program.calls(), program.patch())))
        program.move_to(place & ~0x2000)
    program.emit(program.straight(10))
    return program.finish()


def corners():
    """Each illegal form, extreme operands, and the longest jumps."""
    program = Program()
    a, b, result = program.hot[:3]
    pairs = [(1 << 31, MASK), (getrandbits(31), 0), (-getrandbits(31), 0), (MASK, MASK), (7, -2)]
    for x, y in [*pairs, (-getrandbits(31), getrandbits(9)), (getrandbits(32), 1 << 31)]:
        program.emit(li(a, x) + li(b, y) + [r_type(1, n, result, a, b) for n in range(8)])
        for funct3 in (0, 1, 4, 5, 6, 7):
            program.emit([branch(funct3, a, b, 8), r_type(0, 2 + funct3 % 2, result, a, b)])
    program.emit(illegal())
    program.move_to(0x08000000)
    for offset in (0xAAAAC, -0x55550, 0x55554, -0xFFFFC, 0xAAC, 0x554, -0xFF8):
        program.emit([jal(result, offset) if abs(offset) > 4096 else branch(0, 0, 0, offset)])
        program.here += offset - 4
    return program.finish()


def behind_loads():
    """Instructions in which one source waits for a load, and the other is x0 or any register."""
    program = Program()
    late, other, result = program.hot[:3]
    zero, word = 0x400, 0x404  # offsets in RAM
    program.words[program.ram_base + zero] = 0

    def after_load(offset, code):
        """A write to x0 is in flight too, and must reach no operand."""
        discard = choice((load(2, 0, program.ram, word), addi(0, late, -1), addi(0, other, -1)))
        program.emit([load(2, late, program.ram, offset), discard, *code])

    operations = [(0, n) for n in range(8)] + [(32, 0), (32, 5)] + [(1, n) for n in range(4)]
    for pair in ((0, late), (late, 0), (other, late), (late, other), (late, late)):
        program.emit(li(other, getrandbits(32)))
        for funct7, funct3 in [*operations, (1, choice((4, 5))), (1, choice((6, 7)))]:
            after_load(word + 4 * randrange(64), [r_type(funct7, funct3, result, *pair)])
        # Only a comparison with 0 tells x0 from a small number.
        for funct3 in (0, 1, 4, 5, 6, 7):
            for offset in (zero, word + 4 * randrange(64)) if 0 in pair else (word,):
                after_load(offset, [branch(funct3, *pair, 8), addi(result, result, 1)])
        if 0 in pair:
            for funct3 in (2, 3):
                after_load(zero, [r_type(0, funct3, result, *pair)])
    for funct3 in range(3):
        after_load(zero, [r_type(0, 0, late, late, program.ram), store(funct3, 0, late, 0)])
        after_load(word, [store(funct3, late, 0, -4)])
    return program.finish()


def timed():
    """Returns a program, and its floors: (name, first address, visit, last address, cycles)."""
    program, floors = Program(), []
    hot, ram, loaded = program.hot, program.ram, program.free[5:11]

    def section(name, code, cycles):
        program.emit([addi(0, 0, 0)] * 8)
        start = program.here - 4
        program.emit(code)
        floors.append((name, start, 1, program.here - 4, cycles))

    def computation():
        return program.compute(choice(hot), hot)

    code = []
    for _ in range(20):
        code += [r_type(1, randrange(4), loaded[0], choice(hot), loaded[0])]
        code += computation() + computation()
    code += [r_type(1, n % 4, loaded[n % 3], loaded[n % 3], hot[0]) for n in range(30)]
    section("dependent computations and multiplications", code, len(code))

    code, quiet = [], 0
    bases = hot[:2]  # no load has a part in an address
    program.emit([addi(base, ram, 0) for base in bases])
    for n in range(200):
        if quiet >= 7:
            code += [store(2, choice(bases), choice(bases), 4 * randrange(8))]
        elif n % 32 < 22 and random.random() < 0.5:
            code += [load(choice(LOADS), choice(loaded), choice(bases), 4 * randrange(8))]
        elif random.random() < 0.3:
            code += [addi(choice(bases), choice(bases), 4)]
        else:
            code += program.compute(choice(loaded), loaded)
        quiet = 0 if code[-1] & 127 in (0x03, 0x23) else quiet + 1
    section("loads, stores, and computations on what was loaded", code, len(code))

    program.emit([store(2, ram, ram, 64), addi(hot[0], ram, 0)])
    section("a chain of dependent loads", [load(2, hot[0], hot[0], 64)] * 20, 20 * 6)
    code = [r_type(1, 4 + n % 4, hot[n % 2], hot[2], hot[1 - n % 2]) for n in range(6)]
    section("divisions", code, 6 * 36)
    code = [word for _ in range(10) for word in (jal(0, 8), 0, branch(0, 0, 0, 8), 0)]
    section("jumps and branches that are new", [*code, addi(0, 0, 0)], 20 * 7 + 1)

    # One function, called from three places, with jumps that follow each other directly.
    body = [jal(0, 12), *computation(), RETURN, jal(1, -8), jal(1, -12), branch(1, 0, 0, 8)]
    body += [*computation(), branch(0, 0, 0, 8), 0, jal(1, -32)]
    # Each load decides a branch. The words are all positive.
    value, total, pointer = loaded[:3]
    program.words |= {program.ram_base + 0x400 + 4 * n: getrandbits(30) for n in range(70)}
    program.emit([addi(pointer, ram, 0x400)])
    scan = [load(2, value, pointer, 0), branch(5, value, 0, 8), 0, addi(pointer, pointer, 8)]
    scan += [load(2, value, pointer, -4), r_type(0, 0, total, total, value), addi(value, value, 1)]
    scan += [branch(0, value, 0, 8), *computation()]
    loops = [("calls", body, 15), ("two instructions", [], 2), ("branches on loads", scan, 10)]
    for name, code, length in loops:
        program.move_to(program.here + 0x400 & ~0xFF)
        program.emit(program.loop(code, 32))
        last = program.here - 4
        floors.append((f"a hot loop of {name}", last, 8, last, 23 * length))
    return program.finish(), floors
