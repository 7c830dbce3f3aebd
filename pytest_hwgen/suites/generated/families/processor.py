"""Tiny processors that execute a stream of instructions, with flags, conditions and undo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import Lines, dec, hexa

_REGISTERS = 4
_WORDS = {
    "LOAD": "R is B.",
    "ADD": "R is A + B. C becomes 1 if that sum is {size} or more, and 0 if not.",
    "SUB": "R is A - B. C becomes 1 if B is greater than A, and 0 if not.",
    "XOR": "R is A XOR B.",
    "BIC": "R is A AND (NOT B).",
    "ROT": "R is B rotated left by {k} bits.",
    "MAX": "R is the larger of A and B.",
    "ADC": "R is A + B + C. C becomes 1 if that sum is {size} or more, and 0 if not.",
    "RRC": "R is B shifted right by one bit, with C shifted in. C becomes bit 0 of B.",
    "AVG": "R is (A + B) / 2, rounded up.",
    "SAT": "R is A + B, but at most {top}. C becomes 1 if the sum is above {top}, and 0 if not.",
    "SEL": "R is B if C is 1, and NOT A if it is 0.",
    "SMIN": "R is the smaller of A and B, taken as two's complement numbers.",
    "SWAP": "R is B. If B comes from a register, that register gets A.",
    "SKIP": "R is A. If A is less than B, the next instruction is skipped.",
    "UNDO": "R is the saved value. It is written to the saved register, in place of `dst`.",
}
_CONDITIONS = {
    "c": "C is 1",
    "nc": "C is 0",
    "z": "Z is 1",
    "nz": "Z is 0",
    "c_nz": "C is 1 and Z is 0",
    "c_eq_z": "C equals Z",
}


@dataclass(frozen=True)
class _Processor:
    width: int
    operations: list[str]
    """By opcode."""
    starts: list[int]
    rotation: int
    conditions: list[str]
    """By their code. The empty one always holds."""


def draft(dice: Dice, level: Level) -> Draft:
    p = _draw(dice, level)
    pins = [pin_in("opcode op funct", rtl.width_of(len(p.operations) - 1))]
    pins += [pin_in("dst rd", 2), pin_in("src rs", 2), pin_in("direct use_imm")]
    pins += [pin_in("imm literal", p.width)] + [pin_in("cond predicate", 2)] * bool(p.conditions)
    pins += [pin_out("result answer", p.width), pin_out("carry c_flag")]
    pins += [pin_out("executed retired")] * bool(p.conditions)
    bench = Stream(
        partial(_Model, p), max_latency=dice.between(2, 4), max_interval=dice.between(1, 2)
    )
    return Draft("tiny_core execute_unit engine", "processor", pins, _spec(p, dice), bench, _rtl(p))


def _draw(dice: Dice, level: Level) -> _Processor:
    names, width = list(_WORDS), dice.between(5, 8 - level)
    operations = ["LOAD", dice.pick(["ADD", "SUB"])]
    if level is Level.HARD:
        operations += ["SWAP", "SKIP", "UNDO", *dice.some(names[7:13], 3)]
    else:
        operations += dice.some(names[3 : (7, 14)[level]], (2, 6)[level])
    conditions = ["", *dice.some(_CONDITIONS, 3)] if level > Level.EASY else []
    starts = [dice.bits(width) for _ in range(_REGISTERS)]
    rotation = dice.between(2, width - 1)
    return _Processor(width, dice.shuffled(operations), starts, rotation, dice.shuffled(conditions))


def _spec(p: _Processor, dice: Dice) -> list[str]:
    size, flags = 2**p.width, "flags C and Z, which are" if p.conditions else "a flag C, which is"
    rows = [
        (code, name, _WORDS[name].format(size=size, top=size - 1, k=p.rotation))
        for code, name in enumerate(p.operations)
    ]
    conditions = (
        f"{code}: {_CONDITIONS.get(name, 'always')}" for code, name in enumerate(p.conditions)
    )
    return [
        prose.text(
            "<<A tiny processor executes one instruction for each input.|Each input is an",
            f"instruction for a small execution unit.>> It has {_REGISTERS} registers of {p.width}",
            f"bits, numbered from 0, which hold {prose.listed(p.starts)} after a reset. It also",
            f"has {flags} 0 after a reset. Each instruction sees all the effects of "
            "those before it.",
        ),
        prose.text(
            "A is the value of register `dst`. B is `imm` if `direct` is high, and the value of",
            "register `src` if not. Both are unsigned, unless a row says otherwise. An instruction",
            f"computes R, modulo {size}, and writes it to register `dst`. C changes only where a",
            "row says so.",
            "Z becomes 1 if R is 0, and 0 if not." * bool(p.conditions),
        ),
        prose.table(dice, ["`opcode`", "Name", "<<Effect|What it does>>"], rows),
        "The instruction's `result` is R, and its `carry` is C after it.",
        prose.text(
            "An instruction is executed only if the condition that `cond` selects holds before it:",
            f"{'; '.join(conditions)}.",
            "An instruction that is skipped is not executed either, whatever its condition, and "
            "it uses up the skip." * ("SKIP" in p.operations),
            "`executed` is 1 for an instruction that is executed. Any other changes no register or",
            "flag, its `result` is A, and its `carry` is C.",
        )
        * bool(p.conditions),
        prose.text(
            "Every executed instruction except UNDO makes its `dst` the saved register, and its A",
            "the saved value. Nothing else changes these two. After a reset they are register 0",
            "and the value 0.",
        )
        * ("UNDO" in p.operations),
    ]


class _Model:
    def __init__(self, processor: _Processor) -> None:
        self.p, self.registers = processor, list(processor.starts)
        self.c, self.z, self.skip, self.remembered = 0, False, False, (0, 0)

    def step(
        self, opcode: int, dst: int, src: int, direct: int, imm: int, cond: int = 0
    ) -> dict[str, int]:
        p, c, z = self.p, bool(self.c), self.z
        name, a, b = (
            p.operations[opcode],
            self.registers[dst],
            imm if direct else self.registers[src],
        )
        holds = {"c": c, "nc": not c, "z": z, "nz": not z, "c_nz": c > z, "c_eq_z": c == z}
        executed = not self.skip and (not p.conditions or holds.get(p.conditions[cond], True))
        self.skip, result = executed and name == "SKIP" and a < b, a
        if executed:
            if name == "UNDO":
                dst, result = self.remembered
            else:
                self.remembered, (result, self.c) = (dst, a), self._compute(name, a, b)
            if name == "SWAP" and not direct:
                self.registers[src] = a
            self.registers[dst] = result = result % (1 << p.width)
            self.z = result == 0
        return {"result": result, "carry": self.c} | (
            {"executed": executed} if p.conditions else {}
        )

    def _compute(self, name: str, a: int, b: int) -> tuple[int, int]:
        """R and C."""
        size, c = 1 << self.p.width, self.c
        formulas: dict[str, Callable[[], tuple[int, int]]] = {
            "ADD": lambda: (a + b, a + b >= size),
            "SUB": lambda: (a - b, b > a),
            "XOR": lambda: (a ^ b, c),
            "BIC": lambda: (a - (a & b), c),
            "ROT": lambda: (sum(divmod(b << self.p.rotation, size)), c),
            "MAX": lambda: (max(a, b), c),
            "ADC": lambda: (a + b + c, a + b + c >= size),
            "RRC": lambda: divmod(c * size + b, 2),
            "AVG": lambda: (-(-(a + b) // 2), c),
            "SAT": lambda: (min(a + b, size - 1), a + b >= size),
            "SEL": lambda: (b if c else size - 1 - a, c),
            "SMIN": lambda: (min(a, b, key=lambda n: (n + size // 2) % size), c),
            "SKIP": lambda: (a, c),
        }
        return formulas[name]() if name in formulas else (b, c)


def _rtl(p: _Processor) -> Lines:
    w, has, guarded = p.width, p.operations.__contains__, bool(p.conditions)
    _, constants = rtl.states(p.operations)
    rotated = [rtl.part("b", 0, w - p.rotation), rtl.part("b", w - p.rotation, p.rotation)]
    effects = {
        "LOAD": "r = b;",
        "ADD": "{c, r} = sum;",
        "SUB": "{c, r} = {1'b0, a} - {1'b0, b};",
        "XOR": "r = a ^ b;",
        "BIC": "r = a & ~b;",
        "ROT": f"r = {rtl.joined(rotated)};",
        "MAX": "r = a > b ? a : b;",
        "ADC": f"{{c, r}} = sum + {w + 1}'(c_q);",
        "RRC": "{r, c} = {c_q, b};",
        "AVG": f"r = sum[{w}:1] + {w}'(sum[0]);",
        "SAT": f"{{c, r}} = sum[{w}] ? '1 : sum;",
        "SEL": "r = c_q ? b : ~a;",
        "SMIN": "r = $signed(a) < $signed(b) ? a : b;",
        "SWAP": "r = b;",
        "SKIP": "r = a;",
        "UNDO": "r = undo_value_q;",
    }
    tests = {
        "": "1'b1",
        "c": "c_q",
        "nc": "!c_q",
        "z": "z_q",
        "nz": "!z_q",
        "c_nz": "c_q && !z_q",
        "c_eq_z": "c_q == z_q",
    }
    held = {"c_q": 1} | ({"z_q": 1} if guarded else {}) | ({"skip_q": 1} if has("SKIP") else {})
    held |= {"undo_place_q": 2, "undo_value_q": w} if has("UNDO") else {}
    holds = rtl.joined(tests[name] for name in reversed(p.conditions)) if guarded else ""
    target = "target" if has("UNDO") else "dst"
    writing = [
        f"if (opcode == SWAP && !direct) file_q[src * {w} +: {w}] <= a;" * has("SWAP"),
        f"file_q[{target} * {w} +: {w}] <= r;",
        "c_q <= c;",
        "z_q <= r == '0;" * guarded,
        rtl.when("opcode != UNDO", "undo_place_q <= dst;\nundo_value_q <= a;" * has("UNDO")),
    ]
    results = {"result": "r", "carry": "c"}
    if guarded:
        results = {"result": "live ? r : a", "carry": "live ? c : c_q", "executed": "live"}
    first = rtl.joined(hexa(w, start) for start in reversed(p.starts))
    return [
        constants,
        rtl.GAP,
        [rtl.logic(size, name) for name, size in ({"file_q": _REGISTERS * w} | held).items()],
        [rtl.logic(w, "r"), rtl.logic(1, "c"), rtl.GAP],
        f"wire [{w - 1}:0] a = file_q[dst * {w} +: {w}];",
        f"wire [{w - 1}:0] b = direct ? imm : file_q[src * {w} +: {w}];",
        f"wire [{w}:0] sum = {{1'b0, a}} + {{1'b0, b}};"
        * any(map(has, ("ADD", "ADC", "AVG", "SAT"))),
        f"wire [3:0] holds = {holds};\nwire live = holds[cond]{' && !skip_q' * has('SKIP')};"
        * guarded,
        "wire [1:0] target = opcode == UNDO ? undo_place_q : dst;" * has("UNDO"),
        rtl.comb(
            "c = c_q;", rtl.case("opcode", [(n, effects[n]) for n in p.operations], otherwise=False)
        ),
        rtl.output_stage(
            results,
            {"file_q": first} | {name: dec(size, 0) for name, size in held.items()},
            "skip_q <= live && opcode == SKIP && a < b;" * has("SKIP"),
            rtl.when("live" * guarded, writing),
        ),
    ]
