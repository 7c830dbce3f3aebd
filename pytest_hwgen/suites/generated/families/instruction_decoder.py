"""Decoders for a drawn instruction set, with scattered opcodes, immediates and reserved forms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from random import Random

from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import Lines, dec

_MNEMONICS = (
    "ADD SUB AND ORR XOR SHL SHR MUL MOV CMP TST LDW STW LDB STB JMP BEQ BNE BLT CALL RET PUSH POP "
    "NEG ROL SWAP TRAP WAIT CLZ MAC"
)
_RESERVED = {
    "d=0": "Illegal if field d is 0.",
    "d=s": "Illegal if fields d and s are equal.",
    "i=0": "Illegal if field i is 0.",
    "user": "Illegal if `user` is high.",
}
_REGISTER, _IMMEDIATE, _OPERATION = 3, 12, 5


@dataclass(frozen=True)
class _Instruction:
    name: str
    code: int
    pattern: str
    """From the top bit down: 0, 1, `-`, or the letter of a field."""
    signed: bool
    scale: int
    order: list[int]
    """For each bit of the immediate, from the top down, its place in the instruction."""
    implied: dict[str, int]
    """Registers that have no field."""
    reserved: str = ""
    zero_is_top: bool = False
    alias: int | None = None
    """The operation if both registers are the same."""


@dataclass(frozen=True)
class _Set:
    width: int
    instructions: list[_Instruction]


def draft(dice: Dice, level: Level) -> Draft:
    s = _draw(dice, level)
    pins = [pin_in("instr insn word", s.width)]
    pins += [pin_in("user unprivileged")] * any(i.reserved == "user" for i in s.instructions)
    pins += [pin_out("illegal undefined"), pin_out("op operation uop", _OPERATION)]
    pins += [pin_out("rd dest", _REGISTER), pin_out("rs source", _REGISTER)]
    pins += [pin_out("imm immediate", _IMMEDIATE)]

    def program(rng: Random) -> Iterator[dict[str, int]]:
        ones = rng.choice([0.1, 0.5, 0.5, 0.9])
        pattern = rng.choice(s.instructions).pattern
        word = int("".join(c if c in "01" else "01"[rng.random() < ones] for c in pattern), 2)
        yield {"instr": word ^ (1 << rng.randrange(s.width)) * (rng.random() < 0.25)}

    bench = Combinational(partial(_decoded, s), stimulus=program)
    return Draft("decoder insn_decode", "processor", pins, _spec(s, dice), bench, _rtl(s))


def _draw(dice: Dice, level: Level) -> _Set:
    width = dice.between(*((13, 14), (14, 15), (16, 16))[level])
    wanted = dice.between(*((5, 7), (10, 13), (18, 22))[level])
    patterns = _split(["-"] * width, range(3) if dice.chance() else range(width - 3, width))
    while len(patterns) < wanted + 1 + level:
        parent = dice.pick([p for p in patterns if p.count("-") > width - 6])
        free = [place for place, c in enumerate(parent) if c == "-"]
        patterns.remove(parent)
        patterns += _split(parent, dice.some(free[:2] + free[-2:], dice.between(1, 2)))
    names, codes = dice.shuffled(_MNEMONICS.split()), dice.shuffled(range(1, 2**_OPERATION))
    shapes = dice.shuffled(["ds", "dsi", "dsi", "di", "di", "si", "i"])
    instructions = []
    for number, pattern in enumerate(dice.some(patterns, wanted)):
        plain = _instruction(dice, level, names.pop(), codes.pop(), pattern, shapes[number % 7])
        instructions.append(_with_quirk(dice, level, plain))
    return _Set(width, instructions)


def _split(pattern: list[str], places: Iterable[int]) -> list[list[str]]:
    patterns = [pattern]
    for place in places:
        patterns = [[*p[:place], bit, *p[place + 1 :]] for p in patterns for bit in "01"]
    return patterns


def _instruction(
    dice: Dice, level: Level, name: str, code: int, pattern: list[str], shape: str
) -> _Instruction:
    free, pattern = [place for place, c in enumerate(pattern) if c == "-"], list(pattern)
    registers = [[letter] * _REGISTER for letter in shape if letter != "i"]
    spare = len(free) - _REGISTER * len(registers)
    size = min(spare - dice.between(0, 1), 9) if "i" in shape else 0
    size = size if size > 1 else 0
    cut = dice.between(0, size) * (level > Level.EASY)
    unused = [dice.pick("-0" if level else "-")] * (spare - size)
    runs = dice.shuffled([*registers, ["i"] * cut, ["i"] * (size - cut), unused])
    for place, letter in zip(free, (letter for run in runs for letter in run), strict=True):
        pattern[place] = letter
    order = [len(pattern) - 1 - place for place, c in enumerate(pattern) if c == "i"]
    if level is Level.HARD and size > 3 and dice.chance():
        first, second = sorted(dice.some(range(1, size), 2))
        order = order[second:] + order[first:second] + order[:first]
    implied = {r: dice.between(1, 7) for r in "ds" if r not in shape and dice.chance(level / 3)}
    scale = dice.pick([0, 0, 1, 2])
    return _Instruction(name, code, "".join(pattern), dice.chance(), scale, order, implied)


def _with_quirk(dice: Dice, level: Level, i: _Instruction) -> _Instruction:
    both = "d" in i.pattern and "s" in i.pattern
    quirks = ["d=0"] * ("d" in i.pattern) + ["d=s"] * both + ["i=0"] * bool(i.order)
    if level is Level.HARD:
        quirks += ["user", *["alias"] * both, *["top"] * (bool(i.order) and not i.signed)]
    quirk = dice.pick(quirks) if quirks and dice.chance(0.35 * level) else ""
    if quirk == "alias":
        return replace(i, alias=dice.pick([c for c in range(1, 2**_OPERATION) if c != i.code]))
    return replace(i, zero_is_top=True) if quirk == "top" else replace(i, reserved=quirk)


def _spec(s: _Set, dice: Dice) -> list[str]:
    def row(i: _Instruction) -> list[object]:
        extension = "sign-extended" if i.signed else "zero-extended"
        immediate = extension + f", times {2**i.scale}" * bool(i.scale)
        notes = prose.text(
            *(f"`r{letter}` is {value}." for letter, value in i.implied.items()),
            f"From its top bit down, field i is bits {', '.join(map(str, i.order))} of `instr`."
            * (i.order != sorted(i.order, reverse=True)),
            _RESERVED.get(i.reserved, ""),
            f"A field i of 0 stands for {2 ** len(i.order)}, before any scaling." * i.zero_is_top,
            f"`op` is {i.alias} if fields d and s are equal." * bool(i.alias),
        )
        return [i.name, i.pattern, i.code, immediate if i.order else "none", notes]

    head = ["<<Name|Mnemonic>>", "<<Pattern|Encoding>>", "`op`", "Immediate", "Notes"]
    rows = [row(i) for i in s.instructions]
    columns = len(head) - (not any(cells[-1] for cells in rows))
    return [
        prose.text(
            f"<<Decode the {s.width}-bit instruction `instr` of a small processor.|The module is",
            f"the decoder of a processor with {s.width}-bit instructions.>> Each pattern below",
            "gives the bits of `instr` from the most significant down. A 0 or 1 must match, and a",
            "- is ignored. The bits marked d, s and i, each read from left to right, make the",
            "fields d, s and i.",
        ),
        prose.table(dice, head[:columns], [cells[:columns] for cells in rows]),
        prose.text(
            "For a legal instruction, `illegal` is 0, `op` is as in its row, `rd` is field d, and",
            f"`rs` is field s. `imm` is field i, extended to {_IMMEDIATE} bits and scaled as its",
            "row says. An output whose field is missing is 0.",
            "A row's notes override all this." * (columns == len(head)),
            "An instruction that matches no row is illegal. For any illegal instruction, `illegal`",
            "is 1 and all other outputs are 0.",
        ),
    ]


def _decoded(s: _Set, instr: int, user: int = 0) -> dict[str, int]:
    illegal, bits = {"illegal": 1, "op": 0, "rd": 0, "rs": 0, "imm": 0}, f"{instr:0{s.width}b}"
    for i in s.instructions:
        if all(c == bit for c, bit in zip(i.pattern, bits, strict=True) if c in "01"):
            break
    else:
        return illegal
    rd, rs = (
        int("0" + "".join(bit for c, bit in zip(i.pattern, bits, strict=True) if c == letter), 2)
        for letter in "ds"
    )
    digits = "".join(bits[-1 - place] for place in i.order) or "0"
    imm = int(digits, 2) - (i.signed and digits[0] == "1") * 2 ** len(digits)
    if {"d=0": rd == 0, "d=s": rd == rs, "i=0": imm == 0, "user": user}.get(i.reserved):
        return illegal
    return {
        "illegal": 0,
        "op": i.alias if i.alias and rd == rs else i.code,
        "rd": i.implied.get("d", rd),
        "rs": i.implied.get("s", rs),
        "imm": (imm or i.zero_is_top * 2 ** len(digits)) * 2**i.scale,
    }


def _rtl(s: _Set) -> Lines:
    def selected(places: list[int]) -> list[str]:
        runs = [list(run) for _, run in groupby(enumerate(places), key=sum)]
        return [rtl.part("instr", run[-1][1], len(run)) for run in runs]

    def arm(i: _Instruction) -> tuple[str, Lines]:
        places = {r: [s.width - 1 - n for n, c in enumerate(i.pattern) if c == r] for r in "ds"}
        fields = {r: rtl.joined(selected(bits)) for r, bits in places.items() if bits}
        size, operation = len(i.order), dec(_OPERATION, i.code)
        if i.alias:
            operation = f"{fields['d']} == {fields['s']} ? {dec(_OPERATION, i.alias)} : {operation}"
        lines = ["illegal = 1'b0;", f"op = {operation};"]
        lines += [f"r{r} = {value};" for r, value in fields.items()]
        lines += [f"r{r} = {dec(_REGISTER, value)};" for r, value in i.implied.items()]
        raw = rtl.joined(selected(i.order)) if size else ""
        if size:
            items = [f"{raw} == {dec(size, 0)}"] * i.zero_is_top + selected(i.order)
            above = _IMMEDIATE - size - i.scale - i.zero_is_top
            fill = f"{{{above}{{instr[{i.order[0]}]}}}}" if i.signed else dec(above, 0)
            items = [fill] * (above > 0) + items + [dec(i.scale, 0)] * (i.scale > 0)
            lines.append(f"imm = {rtl.joined(items)};")
        legal = {
            "d=0": f"{fields.get('d')} != {dec(_REGISTER, 0)}",
            "d=s": f"{fields.get('d')} != {fields.get('s')}",
            "i=0": f"{raw} != {dec(size, 0)}",
            "user": "!user",
        }.get(i.reserved, "")
        mask = "".join(c if c in "01" else "?" for c in i.pattern)
        return f"{s.width}'b{mask}", [f"// {i.name}", rtl.when(legal, lines)]

    return rtl.comb(
        "illegal = 1'b1;",
        [f"{name} = '0;" for name in ("op", "rd", "rs", "imm")],
        rtl.case("instr", map(arm, s.instructions), "casez"),
    )
