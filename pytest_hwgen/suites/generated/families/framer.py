"""Transmitters that turn a request into a frame of a drawn format, under back-pressure."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from random import Random

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.frames import Check, Escape
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec, hexa

_SLOTS = 4


@dataclass(frozen=True)
class _Format:
    width: int
    sync: int
    filler: int
    """What the line shows between frames."""
    padding: int
    fields: list[str]
    header: dict[str, int]
    """The parts of the header symbol and their widths, from the top down."""
    high_first: bool
    check: Check
    escape: Escape | None
    gap: int
    overlaps: bool
    """A request may be taken along with the previous frame's final symbol."""


def draft(dice: Dice, level: Level) -> Draft:
    f = _draw(dice, level)
    pins = [pin_in("send request"), pin_out("accept can_send")]
    pins += [pin_in("tag channel", f.header["tag"]), pin_in("size len", 2)]
    pins += [pin_in("body message", _SLOTS * f.width)]
    pins += [pin_out("valid tx_valid"), pin_in("ready tx_ready")]
    pins += [pin_out("data tx_data symbol", f.width), pin_out("last tx_last eof")]

    def request(rng: Random) -> dict[str, int]:
        special = [f.sync, f.escape.symbol] if f.escape else []
        symbols = [*special, *(rng.getrandbits(f.width) for _ in range(6))]
        return {"body": sum(rng.choice(symbols) << n * f.width for n in range(_SLOTS))}

    stimulus = drifting({"send": (0.2, 0.9), "ready": (0.4, 0.8, 1)}, request)
    bench = Clocked(partial(_Model, f), latency=0, stimulus=stimulus, idle={"send": 0})
    return Draft("framer packet_tx frame_builder", "protocol", pins, _spec(f), bench, _rtl(f))


def _draw(dice: Dice, level: Level) -> _Format:
    width, hard = dice.between(6, 7), level is Level.HARD
    numbered = hard or dice.chance(0.2 + 0.5 * level)
    header = [("size", 2), ("tag", width - 2 - 2 * numbered), *[("number", 2)] * numbered]
    extras = dice.some(["PAD", "ROUTE"], min(level, dice.between(1, 2)))
    fields = ["SYNC", *dice.shuffled(["HEADER", *["ROUTE"] * ("ROUTE" in extras)]), "PAYLOAD"]
    fields += [*["PAD"] * ("PAD" in extras), *["CHECK"] * (level > Level.EASY or dice.chance())]
    fields += ["STOP"] * (fields[-1] == "PAYLOAD" or dice.chance(0.3))
    sync, filler, padding = dice.some(range(2**width), 3)
    gap = dice.pick([0, 0, 1, 2, 3]) * (level > Level.EASY)
    return _Format(
        width,
        sync,
        filler,
        padding,
        fields,
        header=dict(dice.shuffled(header)),
        high_first=dice.chance(),
        check=Check.drawn(dice, width, level),
        escape=Escape.drawn(dice, width, sync) if hard else None,
        gap=gap,
        overlaps=not gap and level > Level.EASY,
    )


def _spec(f: _Format) -> list[str]:
    w, parts = f.width, {"size": "`size`", "tag": "`tag`", "number": "the frame's 2-bit number"}
    order = "from the highest of them down to slot 0" if f.high_first else "from slot 0 upwards"
    numbering = "The first frame after a reset has number 0, and each later one the next, modulo 4."
    fields = {
        "SYNC": f"the symbol {prose.hexed(f.sync)}.",
        "HEADER": "one symbol that holds, from its top bit down, "
        f"{prose.listed(parts[name] for name in f.header)}. {numbering * ('number' in f.header)}",
        "ROUTE": "`tag` as one symbol, extended with zeros. It is left out if `tag` is the same as "
        "in the previous frame. For the first frame after a reset, the previous `tag` counts as 0.",
        "PAYLOAD": f"slots 0 to `size` of `body`, {order}. Slot i is one symbol: the {w} bits "
        f"from bit {w} * i upwards.",
        "PAD": f"the symbol {prose.hexed(f.padding)}, only if PAYLOAD has an odd number of slots.",
        "CHECK": f"one symbol, the check value. {f.check.words()} It covers all the symbols "
        "between SYNC and CHECK.",
        "STOP": f"the symbol {prose.hexed(f.sync)} again.",
    }
    also = ", and also in a cycle in which a frame's final symbol is transferred" * f.overlaps
    unless = ", unless it has just taken a request" * f.overlaps
    return [
        prose.text(
            "<<The module sends frames|A transmitter turns each request into a frame>> of",
            f"{w}-bit symbols. It is idle after a reset. `accept` is 1 while the module is",
            f"idle{also}. Otherwise it is 0. A cycle with both `send` and `accept` high takes a",
            "request: `tag`, `size` and `body` count only in that cycle. The frame's first symbol",
            "is offered in the next cycle.",
        ),
        prose.text(
            "A symbol is offered on `data` with `valid` high, until a cycle with `ready` high",
            "transfers it. The next symbol is offered in the cycle after that. `last` is 1 while",
            "the frame's final symbol is offered, and 0 otherwise. While nothing is offered,",
            f"`valid` is 0 and `data` is {prose.hexed(f.filler)}. After the final transfer,",
            f"{prose.counted(f.gap, 'cycle')} must pass in which nothing is offered or accepted, "
            "whatever `ready` is, and then the module is idle."
            if f.gap
            else f"the module is idle from the next cycle{unless}.",
            "<<A frame consists of|The parts of a frame are, in order>>:",
        ),
        prose.numbered(f"{name}: {fields[name]}" for name in f.fields),
        prose.text(
            f"Except in SYNC{' and STOP' * ('STOP' in f.fields)}, a symbol that is",
            f"{prose.hexed(f.sync)} or {prose.hexed(f.escape.symbol)} is sent as two: first",
            f"{prose.hexed(f.escape.symbol)}, and then the symbol XOR",
            f"{prose.hexed(f.escape.flip)}. If it was the final one, only the second is final.",
            "The parts above, and the check value, are defined before this escaping.",
        )
        if f.escape
        else "",
    ]


class _Model:
    """Writes out each frame whole when it is requested."""

    def __init__(self, form: _Format) -> None:
        self.f, self.frames, self.tag, self.resting = form, 0, 0, 0
        self.pending: deque[int] = deque()

    def step(self, send: int, tag: int, size: int, body: int, ready: int) -> dict[str, int]:
        f, pending = self.f, self.pending
        last = len(pending) == 1
        accept = not (pending or self.resting) or (f.overlaps and last and bool(ready))
        data = pending[0] if pending else f.filler
        outputs = {"accept": accept, "valid": bool(pending), "data": data, "last": last}
        self.resting = max(self.resting - 1, 0)
        if pending and ready:
            pending.popleft()
            self.resting = f.gap * last
        if send and accept:
            pending += self._frame(tag, size, body)
            self.frames, self.tag = self.frames + 1, tag
        return outputs

    def _frame(self, tag: int, size: int, body: int) -> list[int]:
        f, values = self.f, {"tag": tag, "size": size, "number": self.frames % 4}
        slots = [body // 2 ** (f.width * n) % 2**f.width for n in range(size + 1)]
        parts = {
            "HEADER": [int("".join(f"{values[name]:0{n}b}" for name, n in f.header.items()), 2)],
            "ROUTE": [tag] * (tag != self.tag),
            "PAYLOAD": slots[::-1] if f.high_first else slots,
            "PAD": [f.padding] * (len(slots) % 2),
        }
        inner = [symbol for name in f.fields for symbol in parts.get(name, [])]
        inner += [f.check.of(inner)] * ("CHECK" in f.fields)
        if f.escape:
            inner = [sent for symbol in inner for sent in f.escape.applied(symbol, f.sync)]
        return [f.sync, *inner, *[f.sync] * ("STOP" in f.fields)]


def _rtl(f: _Format) -> Lines:
    w, has = f.width, f.fields.__contains__
    width, constants = rtl.states(["IDLE", *f.fields])
    symbols = {
        "SYNC": hexa(w, f.sync),
        "HEADER": rtl.joined(f"{name}_q" for name in f.header),
        "ROUTE": f"{w}'(tag_q)",
        "PAYLOAD": f"body_q[slot_q * {w} +: {w}]",
        "PAD": hexa(w, f.padding),
        "CHECK": "check_q",
        "STOP": hexa(w, f.sync),
    }

    def successor(place: int) -> str:
        name = [*f.fields, "IDLE"][place]
        present = {"ROUTE": "new_tag_q", "PAD": "!size_q[0]"}.get(name)
        return f"{present} ? {name} : {successor(place + 1)}" if present else name

    def arm(place: int, name: str) -> Lines:
        following = successor(place + 1)
        if name == "PAYLOAD":
            end = dec(2, 0) if f.high_first else "size_q"
            following = f"slot_q != {end} ? PAYLOAD : {following}"
        return [f"item = {symbols[name]};", f"following = {following};"]

    held = {f"{name}_q": size for name, size in f.header.items()} | {"slot_q": 2}
    taking = ["state_q <= SYNC;", "tag_q <= tag;", "size_q <= size;"]
    taking += [f"slot_q <= {'size' if f.high_first else dec(2, 0)};"]
    moving = ["state_q <= following;"]
    moving += [f"if (state_q == PAYLOAD) slot_q <= slot_q {'-' if f.high_first else '+'} 1'b1;"]
    moving += ["if (last) number_q <= number_q + 1'b1;"] * ("number" in f.header)
    always, idle, data, whole, escaping = [], "state_q == IDLE", "item", "", ""
    if has("CHECK"):
        held["check_q"], start = w, hexa(w, f.check.start)
        moving.append(f"check_q <= state_q == SYNC ? {start} : folded(check_q, item);")
    if has("ROUTE"):
        held["new_tag_q"] = 1
        taking.append("new_tag_q <= tag != tag_q;")
    if f.gap:
        held["gap_q"] = gap = rtl.width_of(f.gap)
        idle += f" && gap_q == {dec(gap, 0)}"
        always.append(f"if (gap_q != {dec(gap, 0)}) gap_q <= gap_q - 1'b1;")
        moving.append(f"if (last) gap_q <= {dec(gap, f.gap)};")
    if f.escape:
        inner = "valid && state_q != SYNC" + " && state_q != STOP" * has("STOP")
        reserved = f"item == {hexa(w, f.sync)} || item == {hexa(w, f.escape.symbol)}"
        escaping = f"wire escaping = !escaped_q && {inner} && ({reserved});"
        held["escaped_q"], whole = 1, " && !escaping"
        always.append("if (ready) escaped_q <= escaping;")
        data = f"escaping ? {hexa(w, f.escape.symbol)} : "
        data += f"escaped_q ? item ^ {hexa(w, f.escape.flip)} : item"
    lasting = ["number_q", "gap_q", "escaped_q", *["tag_q"] * has("ROUTE")]
    arms = [(name, arm(place, name)) for place, name in enumerate(f.fields)]
    otherwise = ("default", [f"item = {hexa(w, f.filler)};", "following = IDLE;"])
    return [
        constants,
        GAP,
        [rtl.logic(width, "state_q", "following"), rtl.logic(w, "item")],
        [rtl.logic(size, name) for name, size in (held | {"body_q": _SLOTS * w}).items()],
        f.check.function() if has("CHECK") else "",
        rtl.comb(rtl.case("state_q", [*arms, otherwise])),
        escaping,
        "assign valid = state_q != IDLE;",
        f"assign data = {data};",
        f"assign last = state_q == {f.fields[-1]}{whole};",
        f"assign accept = {idle}{' || (last && ready)' * f.overlaps};",
        GAP,
        "always_ff @(posedge clk) if (accept) body_q <= body;",
        rtl.registers(
            {"state_q": "IDLE"} | {name: "'0" for name in lasting if name in held},
            always,
            rtl.when(f"ready{whole}", moving),
            rtl.when("send && accept", taking),
        ),
    ]
