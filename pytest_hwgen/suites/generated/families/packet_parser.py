"""Parsers for a drawn frame format, with optional fields, filters, checks and escaping."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.frames import Check, Escape
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec, hexa

_Outputs = dict[str, int]

_QUIET = {"deliver": 0, "payload": 0, "last": 0, "status": 0}
_FAULTS = {
    "ADDRESS": "the frame is for another station",
    "TRAILER": "TRAILER is wrong",
    "CHECK": "CHECK differs from the check value",
    "NUMBER": "the frame's number is not the expected one",
}


@dataclass(frozen=True)
class _Format:
    width: int
    sync: int
    fields: list[str]
    """Those after the sync symbol, in order."""
    length_low: int
    length_width: int
    bias: int
    """The payload has this many symbols more than the length says."""
    option_bit: int
    address: int
    trailer: int
    check: Check
    covers_header: bool
    escape: Escape | None
    codes: dict[str, int]
    """The status of each outcome. The first that applies counts."""


def draft(dice: Dice, level: Level) -> Draft:
    f = _draw(dice, level)
    pins = [pin_in("valid rx_valid strobe"), pin_in("data rx_data symbol", f.width)]
    pins += [pin_out("deliver payload_valid"), pin_out("payload content", f.width)]
    pins += [pin_out("last payload_last"), pin_out("status verdict outcome", 3)]
    bench = Clocked(
        partial(_Model, f),
        latency=(1, dice.between(1, 3)),
        after_reset=_QUIET,
        stimulus=partial(_traffic, f),
        idle={"valid": 0},
    )
    return Draft("frame_parser deframer packet_rx", "protocol", pins, _spec(f), bench, _rtl(f))


def _draw(dice: Dice, level: Level) -> _Format:
    width, hard = dice.between(6, 8), level is Level.HARD
    extras = dice.some(["ADDRESS", "TRAILER", "OPTION"], (dice.between(0, 1), 2, 2)[level])
    header = dice.shuffled(["LENGTH", *["ADDRESS"] * ("ADDRESS" in extras), *["NUMBER"] * hard])
    if "OPTION" in extras:
        header.insert(dice.between(header.index("LENGTH") + 1, len(header)), "OPTION")
    fields = [*header, "PAYLOAD", *dice.shuffled(["CHECK", *["TRAILER"] * ("TRAILER" in extras)])]
    length_width = dice.between(2, 3)
    low = dice.between(0, width - length_width)
    outcomes = [*["CUT"] * hard, *dice.shuffled(n for n in fields if n in _FAULTS), "GOOD"]
    sync, address, trailer = dice.some(range(2**width), 3)
    return _Format(
        width,
        sync,
        fields,
        low,
        length_width,
        bias=1 if level is Level.EASY else dice.bits(1),
        option_bit=dice.pick([bit for bit in range(width) if not low <= bit < low + length_width]),
        address=address,
        trailer=trailer,
        check=Check.drawn(dice, width, level),
        covers_header=dice.chance(0.7),
        escape=Escape.drawn(dice, width, sync) if hard else None,
        codes=dict(zip(outcomes, dice.shuffled(range(1, 8)), strict=False)),
    )


def _traffic(f: _Format, rng: Random) -> Iterator[dict[str, int]]:
    """Frames, some of them damaged, with gaps and stray symbols."""

    def mostly(value: int) -> int:
        return value ^ (1 << rng.randrange(f.width)) * (rng.random() < 0.15)

    def noise() -> int:
        special = [f.sync, f.escape.symbol if f.escape else f.trailer]
        return rng.choice(special) if rng.random() < 0.15 else rng.getrandbits(f.width)

    length = noise()
    parts = {
        "LENGTH": [length],
        "ADDRESS": [mostly(f.address)],
        "NUMBER": [rng.getrandbits(f.width)],
        "OPTION": [noise()] * (length >> f.option_bit & 1),
        "PAYLOAD": [noise() for _ in range((length >> f.length_low) % 2**f.length_width + f.bias)],
        "TRAILER": [mostly(f.trailer)],
    }
    end = f.fields.index("PAYLOAD")
    covered = f.fields[0 if f.covers_header else end : end + 1]
    parts["CHECK"] = [mostly(f.check.of(symbol for name in covered for symbol in parts[name]))]
    body = [symbol for name in f.fields for symbol in parts[name]]
    if f.escape:
        body = [sent for symbol in body for sent in f.escape.applied(symbol, f.sync)]
        if rng.random() < 0.2:
            body[rng.randrange(len(body)) :] = [f.escape.symbol] * rng.randrange(3)
    stray = [f.sync ^ 1 << rng.randrange(f.width), noise()][: rng.choice([0, 0, 1, 2])]
    for symbol in [*stray, f.sync, *body]:
        while rng.random() < 0.1:
            yield {"valid": 0, "data": noise()}
        yield {"valid": 1, "data": symbol}


def _spec(f: _Format) -> list[str]:
    length, has = prose.bit_range(f.length_low, f.length_width), f.fields.__contains__
    parts = {
        "LENGTH": f"one symbol. N is the number in its {length}{', plus 1' * f.bias}.",
        "ADDRESS": f"one symbol. Unless it is {prose.hexed(f.address)}, the frame is for another "
        "station. Such a frame is still followed to its end.",
        "NUMBER": "one symbol, whose bits 1:0 are the frame's number. The expected number is 0 "
        "after a reset, and goes up by 1, modulo 4, with each frame whose `status` is "
        f"{f.codes['GOOD']}.",
        "OPTION": f"one symbol, which is there only if bit {f.option_bit} of LENGTH is 1. It is "
        "the frame's key. Without it the key is 0.",
        "PAYLOAD": "N symbols." + " There may be none." * (not f.bias),
        "CHECK": "one symbol.",
        "TRAILER": f"one symbol, which is wrong unless it is {prose.hexed(f.trailer)}.",
    }
    covered = "after SYNC up to the end of PAYLOAD" if f.covers_header else "of PAYLOAD"
    outcomes = [f"{code} if {_FAULTS[name]}" for name, code in f.codes.items() if name in _FAULTS]
    mine = ", unless the frame is for another station" * has("ADDRESS")
    return [
        prose.text(
            "<<The module parses frames|A receiver takes frames apart. They are made>> of",
            f"{f.width}-bit symbols. Each cycle with `valid` high brings one symbol on `data`, and",
            "other cycles change nothing. After a reset, and after each frame, symbols are ignored",
            f"until one is SYNC, {prose.hexed(f.sync)}. That begins a frame, whose other parts",
            "are, in this order:",
        ),
        prose.numbered(f"{name}: {parts[name]}" for name in f.fields),
        prose.text(
            f"Within a frame, an incoming {prose.hexed(f.escape.symbol)} is an escape, and is no",
            "symbol of any part. The next incoming symbol, even another of that value, is XORed",
            f"with {prose.hexed(f.escape.flip)} and taken as the frame's next symbol. But an",
            "incoming SYNC within a frame, even straight after an escape, always cuts that frame",
            f"off and begins a new one. Its only output is `status` = {f.codes['CUT']}. Everything",
            "else about a frame's parts refers to the symbols after escapes have been undone.",
        )
        if f.escape
        else "Within a frame, the value of SYNC has no special meaning.",
        f"{f.check.words()} It covers the symbols {covered}.",
        prose.text(
            "The outputs for a cycle's inputs are 0, except as follows. For a symbol of",
            f"PAYLOAD{mine}, `deliver` is 1, `payload` is that",
            f"symbol{' XOR the key' * has('OPTION')}, and `last` says whether it is the last of",
            "PAYLOAD.",
            "The check covers PAYLOAD as it is before that XOR." * has("OPTION"),
            f"For the frame's final symbol, `status` is {'; else '.join(outcomes)}; else",
            f"{f.codes['GOOD']}.",
        ),
    ]


class _Model:
    """A frame is a coroutine, which is sent its symbols."""

    def __init__(self, form: _Format) -> None:
        self.f, self.expected, self.escaped = form, 0, False
        self.frame: Generator[_Outputs, int, int] | None = None

    def step(self, valid: int, data: int) -> _Outputs:
        f = self.f
        if valid and data == f.sync and (f.escape or not self.frame):
            status = f.codes["CUT"] if self.frame else 0
            self.frame, self.escaped = self._frame(), False
            return _QUIET | next(self.frame) | {"status": status}
        if not (valid and self.frame):
            return _QUIET
        if f.escape and self.escaped:
            data, self.escaped = data ^ f.escape.flip, False
        elif f.escape and data == f.escape.symbol:
            self.escaped = True
            return _QUIET
        try:
            return _QUIET | self.frame.send(data)
        except StopIteration as end:
            self.frame = None
            return _QUIET | {"status": end.value}

    def _frame(self) -> Generator[_Outputs, int, int]:
        f, shown, covered = self.f, _Outputs(), list[int]()
        got = {"ADDRESS": f.address, "TRAILER": f.trailer, "NUMBER": self.expected, "OPTION": 0}
        for name in f.fields:
            if name == "PAYLOAD":
                count = (got["LENGTH"] >> f.length_low) % (1 << f.length_width) + f.bias
                covered = covered if f.covers_header else []
                for left in reversed(range(count)):
                    covered.append((yield shown))
                    if got["ADDRESS"] == f.address:
                        clear = covered[-1] ^ got["OPTION"]
                        shown = {"deliver": 1, "payload": clear, "last": not left}
                check = f.check.of(covered)
            elif name != "OPTION" or got["LENGTH"] >> f.option_bit & 1:
                got[name], shown = (yield shown), {}
                covered.append(got[name])
        wrong = {
            "ADDRESS": got["ADDRESS"] != f.address,
            "TRAILER": got["TRAILER"] != f.trailer,
            "NUMBER": got["NUMBER"] % 4 != self.expected,
            "CHECK": got["CHECK"] != check,
        }
        self.expected = (self.expected + (not any(wrong.values()))) % 4
        return next((code for name, code in f.codes.items() if wrong.get(name)), f.codes["GOOD"])


def _rtl(f: _Format) -> Lines:
    w, has, item = f.width, f.fields.__contains__, "item" if f.escape else "data"
    width, constants = rtl.states(["HUNT", *f.fields])
    tests = {
        "ADDRESS": f"{item} != {hexa(w, f.address)}",
        "TRAILER": f"{item} != {hexa(w, f.trailer)}",
        "NUMBER": f"{item}[1:0] != expected_q",
        "CHECK": f"{item} != check_q",
    }
    flags = {name: f"bad_{name.lower()}_q" for name in f.fields[:-1] if name in tests}
    length = rtl.part(item, f.length_low, f.length_width)
    keeps_option = has("OPTION") and f.fields[f.fields.index("OPTION") - 1] != "LENGTH"
    held = {"check_q": w, "left_q": f.length_width} | dict.fromkeys(flags.values(), 1)
    held |= ({"key_q": w} if has("OPTION") else {}) | ({"option_q": 1} if keeps_option else {})
    held |= {"expected_q": 2, "escaped_q": 1} if f.escape else {}

    def successor(place: int, from_length: bool) -> str:
        name = f.fields[place]
        if name == "OPTION":
            present = f"{item}[{f.option_bit}]" if from_length else "option_q"
        elif name == "PAYLOAD" and not f.bias:
            present = f"{length if from_length else 'left_q'} != {dec(f.length_width, 0)}"
        else:
            return name
        return f"{present} ? {name} : {successor(place + 1, from_length)}"

    def outcome(name: str) -> tuple[str, Lines]:
        counts = "expected_q <= expected_q + 1'b1;" * (name == "GOOD" and has("NUMBER"))
        return flags.get(name, tests.get(name, "")), [f"status <= {dec(3, f.codes[name])};", counts]

    def arm(place: int, name: str) -> Lines:
        if name == f.fields[-1]:
            return ["state_q <= HUNT;", rtl.chain(outcome(n) for n in f.codes if n != "CUT")]
        covered = name == "PAYLOAD" or (f.covers_header and place < f.fields.index("PAYLOAD"))
        lines: list[Lines] = [f"check_q <= folded(check_q, {item});" * covered]
        onwards = f"state_q <= {successor(place + 1, name == 'LENGTH')};"
        if name == "PAYLOAD":
            delivery = f"payload <= {item}{' ^ key_q' * has('OPTION')};"
            mine = f"!{flags['ADDRESS']}" if has("ADDRESS") else ""
            lines.append(rtl.when(mine, "deliver <= 1'b1;", delivery, "last <= at_end;"))
            return [lines, "left_q <= left_q - 1'b1;", f"if (at_end) {onwards}"]
        if name == "LENGTH":
            lines += [f"left_q <= {length};", f"option_q <= {item}[{f.option_bit}];" * keeps_option]
        lines.append(f"key_q <= {item};" * (name == "OPTION"))
        return [lines, f"{flags[name]} <= {tests[name]};" if name in flags else "", onwards]

    sync = f"data == {hexa(w, f.sync)}"
    beginning = [f"state_q <= {f.fields[0]};", f"check_q <= {hexa(w, f.check.start)};"]
    beginning.append("key_q <= '0;" * has("OPTION"))
    parsing = rtl.case("state_q", [(name, arm(n, name)) for n, name in enumerate(f.fields)])
    wires = [f"wire at_end = left_q == {dec(f.length_width, 1 - f.bias)};"]
    taking = [rtl.chain([(f"state_q == HUNT && {sync}", beginning), ("", parsing)])]
    if f.escape:
        flipped = f"data ^ {hexa(w, f.escape.flip)}"
        wires.append(f"wire escaping = !escaped_q && data == {hexa(w, f.escape.symbol)};")
        wires.append(f"wire [{w - 1}:0] item = escaped_q ? {flipped} : data;")
        beginning.append(f"if (state_q != HUNT) status <= {dec(3, f.codes['CUT'])};")
        taking = ["escaped_q <= escaping;", rtl.chain([(sync, beginning), ("!escaping", parsing)])]
    return [
        constants,
        GAP,
        rtl.logic(width, "state_q"),
        [rtl.logic(size, name) for name, size in held.items()],
        wires,
        f.check.function(),
        rtl.registers(
            {"state_q": "HUNT"} | dict.fromkeys([*_QUIET, *["expected_q"] * has("NUMBER")], "'0"),
            [f"{name} <= '0;" for name in _QUIET],
            rtl.when("valid", taking),
        ),
    ]
