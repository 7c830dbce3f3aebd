"""Running checksums of a message: a few registers, each fed by the symbol or by another."""

from dataclasses import dataclass
from functools import partial
from random import Random

from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.frames import remainder
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec, hexa


@dataclass(frozen=True)
class _Register:
    name: str
    kind: str
    constant: int
    """The modulus, the polynomial or the rotation."""
    start: int
    source: str
    """`x` for the symbol, or an earlier register, whose new value counts."""
    mask: int


@dataclass(frozen=True)
class _Checksum:
    width: int
    registers: list[_Register]
    lanes: int
    high_first: bool
    twist: int
    """Every third symbol of a message is XORed with this."""
    skipped: int | None


def draft(dice: Dice, level: Level) -> Draft:
    c = _draw(dice, level)
    pins = [pin_in("data word chunk", c.lanes * c.width)]
    pins += [pin_in("keep lanes present", c.lanes)] * (c.lanes > 1) + [pin_in("last eom")]
    pins += [pin_out("digest checksum signature", c.width * len(c.registers))]

    def word(rng: Random) -> dict[str, int]:
        symbols = [c.skipped or 0, *(rng.getrandbits(c.width) for _ in range(7))]
        return {"data": sum(rng.choice(symbols) << n * c.width for n in range(c.lanes))}

    bench = Stream(
        partial(_Model, c),
        max_latency=c.lanes + dice.between(1, 3),
        max_interval=dice.pick([1, c.lanes + 1]),
        stimulus=drifting({"last": (0.05, 0.3)}, word),
    )
    return Draft("checksum_unit hasher signer", "coding", pins, _spec(c), bench, _rtl(c))


def _draw(dice: Dice, level: Level) -> _Checksum:
    width, hard = dice.between(6 - level, 8 - level), level is Level.HARD
    registers: list[_Register] = []
    kinds = dice.shuffled(["modular", "crc", "reflected", "rotate_add", "end_around"])
    for name, kind in zip(("p", "q", "r")[: level + 1], kinds, strict=False):
        constant = {
            "modular": dice.between(2 ** (width - 1) + 1, 2**width - 2),
            "crc": dice.bits(width) | 1,
            "reflected": dice.bits(width) | 2 ** (width - 1),
        }.get(kind, dice.between(1, width - 1))
        source = registers[-1].name if registers and dice.chance(0.6) else "x"
        start = dice.between(0, constant - 1) if kind == "modular" else dice.bits(width)
        registers.append(_Register(name, kind, constant, start, source, dice.bits(width)))
    twist = dice.between(1, 2**width - 1) * (hard or dice.chance(level / 2))
    skipped = dice.bits(width) if hard else None
    return _Checksum(width, registers, (1, 2, 3)[level], dice.chance(), twist, skipped)


def _spec(c: _Checksum) -> list[str]:
    w = c.width

    def words(r: _Register) -> str:
        name, source, taps = r.name.upper(), r.source.upper(), prose.hexed(r.constant)
        shifted = f"{name} is XORed with {source}. Then, {w} times, it is shifted"
        feedback = f"by one bit, with a 0 shifted in, and XORed with {taps} if a 1 was shifted out."
        return {
            "modular": f"{name} becomes ({name} + {source}) modulo {r.constant}.",
            "crc": f"{shifted} left {feedback}",
            "reflected": f"{shifted} right {feedback}",
            "rotate_add": f"{name} is rotated left by {prose.counted(r.constant, 'bit')}, and then "
            f"{source} is added to it, modulo {2**w}.",
            "end_around": f"{source} is added to {name}. If the sum is {2**w} or more, {2**w - 1} "
            "is subtracted from it.",
        }[r.kind]

    order = "from the highest lane down" if c.high_first else "from lane 0 upwards"
    starts = prose.listed(f"{r.name.upper()} is {prose.hexed(r.start)}" for r in c.registers)
    parts = [f"{r.name.upper()} XOR {prose.hexed(r.mask)}" for r in c.registers]
    return [
        prose.text(
            f"<<The module computes a checksum|Keep a running digest>> of messages of {w}-bit",
            "symbols.",
            "Each input brings one symbol on `data`."
            if c.lanes == 1
            else f"Each input brings up to {c.lanes} symbols. Lane i is the {w} bits of `data` "
            f"from bit {w} * i upwards, and holds a symbol only if bit i of `keep` is 1. Any value "
            f"of `keep` can come, even 0. The symbols are taken {order}.",
            "An input with `last` high ends its message, and the next input begins a new one, as",
            "does the first after a reset.",
            ""
            if c.skipped is None
            else f"A symbol that comes as {prose.hexed(c.skipped)} is filler, and no part of the "
            "message: it is treated as if its lane were empty.",
        ),
        prose.text(
            f"The state is {prose.counted(len(c.registers), 'register')} of {w} bits. At the start",
            f"of a message, {starts}. For each symbol of the message in turn, X is that symbol",
            f"XOR {prose.hexed(c.twist)} if it is the 3rd, 6th, 9th and so on of the message, and "
            "the symbol as it is otherwise," * bool(c.twist),
            "and the following is done.",
            "The steps are in order, so each sees the results of those before." * (len(parts) > 1),
        ),
        prose.numbered(map(words, c.registers)),
        prose.text(
            "Each input's result is the state after its own symbols, whether or not it ends the",
            "message: `digest` is",
            f"{parts[0]}." if len(parts) == 1 else f"{prose.listed(parts)}, from the top bit down.",
        ),
    ]


class _Model:
    def __init__(self, checksum: _Checksum) -> None:
        self.c = checksum
        self._begin()

    def _begin(self) -> None:
        self.values, self.length = {r.name: r.start for r in self.c.registers}, 0

    def step(self, data: int, last: int, keep: int = 1) -> dict[str, int]:
        c, size, digest = self.c, 1 << self.c.width, 0
        symbols = [data // size**lane % size for lane in range(c.lanes) if keep >> lane & 1]
        for symbol in reversed(symbols) if c.high_first else symbols:
            if symbol != c.skipped:
                self.length += 1
                self.values["x"] = symbol if self.length % 3 else symbol ^ c.twist
                for r in c.registers:
                    self.values[r.name] = self._next(r, self.values[r.name], self.values[r.source])
        for r in c.registers:
            digest = digest * size + (self.values[r.name] ^ r.mask)
        if last:
            self._begin()
        return {"digest": digest}

    def _next(self, r: _Register, value: int, added: int) -> int:
        width, size = self.c.width, 1 << self.c.width

        def mirrored(number: int) -> int:
            return int(f"{number:0{width}b}"[::-1], 2)

        match r.kind:
            case "modular":
                return (value + added) % r.constant
            case "crc":
                return remainder((value ^ added) * size, size + r.constant)
            case "reflected":
                divisor = size + mirrored(r.constant)
                return mirrored(remainder(mirrored(value ^ added) * size, divisor))
            case "rotate_add":
                return (sum(divmod(value << r.constant, size)) + added) % size
        return value + added - (size - 1) * (value + added >= size)


def _rtl(c: _Checksum) -> Lines:
    w, vector = c.width, f"logic [{c.width - 1}:0]"

    def function(r: _Register) -> Lines:
        name, taps = f"next_{r.name}", hexa(w, r.constant)
        total = [rtl.logic(w + 1, "total"), "total = {1'b0, old} + {1'b0, added};"]
        shifts = f"{vector} crc;\ncrc = old ^ added;\nfor (int i = 0; i < {w}; i++) crc ="
        modulus = dec(w + 1, r.constant)
        rotated = rtl.joined(
            [rtl.part("old", 0, w - r.constant), rtl.part("old", w - r.constant, r.constant)]
        )
        bodies: dict[str, Lines] = {
            "modular": [
                total,
                f"for (int i = 0; i < 2; i++) if (total >= {modulus}) total = total - {modulus};",
                f"{name} = total[{w - 1}:0];",
            ],
            "crc": f"{shifts} (crc << 1) ^ (crc[{w - 1}] ? {taps} : '0);\n{name} = crc;",
            "reflected": f"{shifts} (crc >> 1) ^ (crc[0] ? {taps} : '0);\n{name} = crc;",
            "rotate_add": f"{name} = {rotated} + added;",
            "end_around": [total, f"{name} = total[{w - 1}:0] + {w}'(total[{w}]);"],
        }
        heading = f"{vector} {name}(input {vector} old, input {vector} added)"
        return rtl.function(heading, bodies[r.kind])

    starts = {r.name: hexa(w, r.start) for r in c.registers}
    starts |= {"phase": dec(2, 0)} if c.twist else {}
    twisted = f"phase_d == 2'd2 ? item ^ {hexa(w, c.twist)} : item"
    sources = {"x": "twisted" if c.twist else "item"} | {name: f"{name}_d" for name in starts}
    absorbing = [
        f"twisted = {twisted};" * bool(c.twist),
        rtl.when(
            " && ".join(
                ["keep[i]"] * (c.lanes > 1)
                + ([] if c.skipped is None else [f"item != {hexa(w, c.skipped)}"])
            ),
            "phase_d = phase_d == 2'd2 ? 2'd0 : phase_d + 1'b1;" * bool(c.twist),
            [f"{r.name}_d = next_{r.name}({r.name}_d, {sources[r.source]});" for r in c.registers],
        ),
    ]
    order = f"i = {c.lanes - 1}; i >= 0; i--" if c.high_first else f"i = 0; i < {c.lanes}; i++"
    loop = [f"for (int {order}) begin", f"item = data[i * {w} +: {w}];", absorbing, "end"]
    return [
        [rtl.logic(w, f"{r.name}_q", f"{r.name}_d") for r in c.registers],
        rtl.logic(2, "phase_q", "phase_d") * bool(c.twist),
        rtl.logic(w, "item", *["twisted"] * bool(c.twist)),
        GAP,
        map(function, c.registers),
        rtl.comb(
            [f"{name}_d = {name}_q;" for name in starts],
            loop if c.lanes > 1 else ["item = data;", absorbing],
        ),
        rtl.output_stage(
            {"digest": rtl.joined(f"{r.name}_d ^ {hexa(w, r.mask)}" for r in c.registers)},
            {f"{name}_q": start for name, start in starts.items()},
            [f"{name}_q <= last ? {start} : {name}_d;" for name, start in starts.items()],
        ),
    ]
