"""The golden model: executes one instruction at a time."""

from typing import NamedTuple

MASK = 0xFFFFFFFF
MSTATUS, MIE, MTVEC, MSCRATCH, MEPC, MCAUSE, MTVAL = 0x300, 0x304, 0x305, 0x340, 0x341, 0x342, 0x343
MINSTRET, INSTRET = 0xB02, 0xC02
WRITABLE = {MSTATUS: 0x88, MIE: 0x800, MTVEC: MASK - 3, MEPC: MASK - 3} | dict.fromkeys(
    (MSCRATCH, MCAUSE, MTVAL, MINSTRET), MASK
)
ECALL, EBREAK, MRET, WFI = 0x73, 0x100073, 0x30200073, 0x10500073
INTERRUPT = 0x8000000B


class Report(NamedTuple):
    pc: int
    trap: int
    rd: int
    value: int


class Trap(Exception):
    """Its arguments are mcause and mtval."""


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits)


class Hart:
    """`fetch(address)` and `access(address, strobe, data or None)` give a word, or None to fail."""

    def __init__(self, fetch, access):
        self.pc, self.x, self.csr = 0, [0] * 32, dict.fromkeys(WRITABLE, 0)
        self.instruction = None
        self._fetch, self._access = fetch, access

    @property
    def interruptible(self):
        return bool(self.csr[MSTATUS] & 8 and self.csr[MIE])

    def trap(self, cause, value):
        pc, self.pc = self.pc, self.csr[MTVEC]
        self.csr |= {MEPC: pc, MCAUSE: cause, MTVAL: value, MSTATUS: (self.csr[MSTATUS] & 8) << 4}
        return Report(pc, 1, 0, cause)

    def step(self):
        pc = self.pc
        self.instruction = word = self._fetch(pc)
        self._next, self._counts = pc + 4 & MASK, True
        try:
            if word is None:
                raise Trap(1, pc)
            value = self._execute(word)
        except Trap as trap:
            return self.trap(*trap.args)
        self.pc = self._next
        self.csr[MINSTRET] = self.csr[MINSTRET] + self._counts & MASK
        rd = 0 if value is None else word >> 7 & 31
        if rd:
            self.x[rd] = value & MASK
        return Report(pc, 0, rd, self.x[rd])

    def _execute(self, word):
        """Returns the value for rd, if there is one."""
        opcode, funct3, funct7 = word & 127, word >> 12 & 7, word >> 25
        a, b, imm = self.x[word >> 15 & 31], self.x[word >> 20 & 31], signed(word >> 20, 12)
        known_funct7 = funct7 == 0 or (funct7 == 32 and funct3 in (0, 5))
        if opcode == 0x13 and (funct3 & 3 != 1 or known_funct7):
            return _compute(funct3, funct3 == 5 and funct7, a, imm & MASK)
        if opcode == 0x33 and known_funct7:
            return _compute(funct3, funct7, a, b)
        if opcode == 0x33 and funct7 == 1:
            return _multiply_or_divide(funct3, a, b)
        if opcode in (0x37, 0x17):
            return (word & 0xFFFFF000) + (self.pc if opcode == 0x17 else 0)
        if opcode == 0x6F:
            offset = word >> 31 << 20 | word & 0xFF000 | word >> 9 & 0x800 | word >> 20 & 0x7FE
            return self._jump(self.pc + signed(offset, 21))
        if opcode == 0x67 and funct3 == 0:
            return self._jump(a + imm & ~1)
        if opcode == 0x63 and funct3 not in (2, 3):
            offset = word >> 31 << 12 | word << 4 & 0x800 | word >> 20 & 0x7E0 | word >> 7 & 30
            if {0: a == b, 4: signed(a) < signed(b), 6: a < b}[funct3 & 6] != funct3 & 1:
                self._jump(self.pc + signed(offset, 13))
            return None
        if opcode == 0x03 and funct3 in (0, 1, 2, 4, 5):
            value = self._memory(a + imm, 1 << (funct3 & 3), None)
            return value if funct3 & 4 else signed(value, 8 << funct3)
        if opcode == 0x23 and funct3 < 3:
            self._memory(a + (imm & ~31 | word >> 7 & 31), 1 << funct3, b)
            return None
        if opcode == 0x73 and funct3 & 3:
            return self._csr(word, funct3, a)
        if word in (ECALL, EBREAK):
            raise Trap(11 if word == ECALL else 3, 0)
        if word == MRET:
            self._next, self.csr[MSTATUS] = self.csr[MEPC], 0x80 | self.csr[MSTATUS] >> 4
        elif word != WFI and not (opcode == 0x0F and funct3 < 2):
            raise Trap(2, word)
        return None

    def _jump(self, target):
        if target & 3:
            raise Trap(0, target & MASK)
        self._next = target & MASK
        return self.pc + 4

    def _memory(self, address, size, data):
        offset, value = address & 3, 0
        lanes = (1 << size) - 1 << offset
        for half in range(1 + (lanes > 15)):
            word = (address & ~3) + 4 * half & MASK
            part = None if data is None else data << 8 * offset >> 32 * half & MASK
            answer = self._access(word, lanes >> 4 * half & 15, part)
            if answer is None:
                raise Trap(5 if data is None else 7, word if half else address & MASK)
            value |= answer << 32 * half
        return value >> 8 * offset & (1 << 8 * size) - 1

    def _csr(self, word, funct3, a):
        number, field = word >> 20, word >> 15 & 31
        writes = funct3 & 3 == 1 or field
        if number == INSTRET and not writes:
            number = MINSTRET
        if number not in WRITABLE:
            raise Trap(2, word)
        old = self.csr[number] | (0x1800 if number == MSTATUS else 0)
        if writes:
            source = field if funct3 & 4 else a
            new = {1: source, 2: old | source, 3: old & ~source}[funct3 & 3]
            self.csr[number] = new & WRITABLE[number]
            self._counts = number != MINSTRET
        return old


def _compute(funct3, alternate, a, b):
    return (
        a - b if alternate else a + b,
        a << (b & 31),
        int(signed(a) < signed(b)),
        int(a < b),
        a ^ b,
        (signed(a) if alternate else a) >> (b & 31),
        a | b,
        a & b,
    )[funct3]


def _multiply_or_divide(funct3, a, b):
    if funct3 < 4:
        return (a * b, signed(a) * signed(b) >> 32, signed(a) * b >> 32, a * b >> 32)[funct3]
    if not funct3 & 1:
        a, b = signed(a), signed(b)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else -1
    return a - quotient * b if funct3 & 2 else quotient
