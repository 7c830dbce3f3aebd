"""Small queues with drawn policies on order, overflow, merging, cancelling and expiry."""

from dataclasses import dataclass
from functools import partial

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec, hexa

_ORDERS = {
    "oldest": "the oldest entry",
    "newest": "the newest entry",
    "highest": "the entry with the highest key, and the oldest of those",
    "lowest": "the entry with the lowest key, and the newest of those",
}
_OVERFLOWS = {
    "refuse": "the new entry is discarded",
    "oldest": "the oldest entry is removed, and then the new one is added",
    "newest": "the newest entry is removed, and then the new one is added",
}
_MERGES = {
    "replace": "that entry's value becomes `value`",
    "or": "`value` is ORed into that entry's value",
    "larger": "that entry's value becomes the larger of itself and `value`",
}


@dataclass(frozen=True)
class _Queue:
    depth: int
    width: int
    key_width: int
    order: str
    overflow: str
    merge: str
    lifetime: int
    steps: list[str]
    """What happens after the pop, in order."""
    empty_value: int
    marks: tuple[int, int]
    """The levels at which the warning goes off and on."""


def draft(dice: Dice, level: Level) -> Draft:
    q = _draw(dice, level)
    keyed, cancels = bool(q.key_width), "cancel" in q.steps
    pins = [pin_in("push put enqueue"), *[pin_in("key tag", q.key_width)] * keyed]
    pins += [pin_in("value push_data wdata", q.width), pin_in("pop take dequeue")]
    pins += [pin_in("cancel revoke"), pin_in("cancel_key", q.key_width)] * cancels
    pins += [pin_in("tick")] * bool(q.lifetime) + [pin_in("flush purge")] * ("flush" in q.steps)
    pins += [pin_out("head front rdata", q.width), *[pin_out("head_key", q.key_width)] * keyed]
    pins += [pin_out("level count used", rtl.width_of(q.depth))]
    pins += [pin_out("lost overflow dropped"), pin_out("warning throttle")]
    odds = {"push": (0.3, 0.7, 0.95), "pop": (0.05, 0.2, 0.7)}
    odds |= {name: (0, 0.03, 0.2) for name in ("cancel", "flush") if name in q.steps}
    odds |= {"tick": (0, 0.2, 0.6)} if q.lifetime else {}
    idle = dict.fromkeys(odds, 0)
    bench = Clocked(partial(_Model, q), latency=0, stimulus=drifting(odds), idle=idle)
    return Draft("event_queue holding_buffer mailbox", "memory", pins, _spec(q), bench, _rtl(q))


def _draw(dice: Dice, level: Level) -> _Queue:
    easy, depth = level is Level.EASY, dice.between(3, 5 - (level > Level.EASY))
    extras = dice.some(["merge", "cancel", "expire"], (0, 1, 3)[level])
    keyed = "merge" in extras or "cancel" in extras
    order = dice.pick(list(_ORDERS)[: 2 if easy else 4] if easy or keyed else ["highest", "lowest"])
    steps = ["push", *(name for name in extras if name != "merge")]
    width, on = dice.between(5, 8) if easy else dice.between(3, 5), dice.between(2, depth)
    return _Queue(
        depth,
        width,
        key_width=0 if easy else 3 if "merge" in extras else dice.between(2, 3),
        order=order,
        overflow=dice.pick(list(_OVERFLOWS)),
        merge=dice.pick(list(_MERGES)) * ("merge" in extras),
        lifetime=dice.between(2, 4) * ("expire" in extras),
        steps=dice.shuffled(steps + ["flush"] * (level is not Level.HARD and dice.chance())),
        empty_value=dice.bits(width),
        marks=(dice.between(0, on - 1), on),
    )


def _spec(q: _Queue) -> list[str]:
    new = "`key` and `value`" if q.key_width else "`value`"
    pushed = "If `push` is high,"
    if q.merge:
        pushed = prose.text(
            f"If `push` is high and an entry's key equals `key`, {_MERGES[q.merge]}. That entry",
            f"keeps its place in the order{' and its ticks' * bool(q.lifetime)}, and nothing is",
            "added. If `push` is high and there is no such entry,",
        )
    steps = {
        "push": f"{pushed} a new entry with {new} is added as the newest. But if there are already "
        f"{q.depth} entries at this point, that is an overflow: {_OVERFLOWS[q.overflow]}.",
        "cancel": "If `cancel` is high, every entry whose key is `cancel_key` is removed.",
        "expire": "If `tick` is high, each entry gets one more tick, and those that now have "
        f"{q.lifetime} are removed. A new entry has none.",
        "flush": "If `flush` is high, all entries are removed.",
    }
    return [
        prose.text(
            f"<<A buffer holds|The module is a queue of>> up to {q.depth} entries, and is empty",
            "after a reset.",
            "Each has a key and a value, both unsigned." if q.key_width else "Each is a value.",
            f"Its head is {_ORDERS[q.order]}. <<Old and new refer to|Age goes by>> the order in",
            "which the entries were added.",
        ),
        prose.text(
            "These outputs show the entries at the start of the cycle: `level` is their number,",
            f"and `head` is the head's value, or {prose.hexed(q.empty_value)} if there is none.",
            "`head_key` is its key, or 0 if there is none." * bool(q.key_width),
            "In each cycle the following happens, in this order, and each step sees what those",
            "before it have left. The outcome is the next cycle's entries.",
        ),
        prose.numbered(
            ["If `pop` is high and there is an entry, the head is removed."]
            + [steps[name] for name in q.steps]
        ),
        prose.text(
            "`lost` is 1 in the cycle after an overflow, and 0 otherwise. `warning` is 1 in a",
            f"cycle in which `level` is at least {q.marks[1]}, and 0 in one in which it is",
            f"at most {q.marks[0]}." if q.marks[0] else "0.",
            "In any other cycle it is as in the cycle before." * (q.marks[1] - q.marks[0] > 1),
        ),
    ]


@dataclass(eq=False)
class _Entry:
    key: int
    value: int
    ticks: int = 0


class _Model:
    def __init__(self, queue: _Queue) -> None:
        self.q, self.lost, self.warning = queue, False, False
        self.entries: list[_Entry] = []

    def step(self, pop: int, value: int, key: int = 0, **inputs: int) -> dict[str, int]:
        q, level = self.q, len(self.entries)
        ranked = self.entries if q.order in ("oldest", "highest") else self.entries[::-1]
        sign = {"highest": 1, "lowest": -1}.get(q.order, 0)
        head = max(ranked, key=lambda entry: sign * entry.key, default=_Entry(0, q.empty_value))
        self.warning = level >= q.marks[1] or (self.warning and level > q.marks[0])
        outputs = {"head": head.value, "level": level, "lost": self.lost, "warning": self.warning}
        outputs |= {"head_key": head.key} if q.key_width else {}
        self.lost = False
        if pop and level:
            self.entries.remove(head)
        for name in q.steps:
            if name == "push" and inputs["push"]:
                self._push(key, value)
            elif name == "cancel" and inputs["cancel"]:
                self.entries = [e for e in self.entries if e.key != inputs["cancel_key"]]
            elif name == "expire" and inputs["tick"]:
                older = (_Entry(e.key, e.value, e.ticks + 1) for e in self.entries)
                self.entries = [e for e in older if e.ticks < q.lifetime]
            elif name == "flush" and inputs["flush"]:
                self.entries = []
        return outputs

    def _push(self, key: int, value: int) -> None:
        q = self.q
        if q.merge and (same := next((e for e in self.entries if e.key == key), None)):
            merged = {"replace": value, "or": value | same.value, "larger": max(value, same.value)}
            same.value = merged[q.merge]
            return
        self.entries.append(_Entry(key, value))
        if len(self.entries) > q.depth:
            self.lost = True
            del self.entries[{"refuse": -1, "oldest": 0, "newest": -2}[q.overflow]]


def _rtl(q: _Queue) -> Lines:
    n, count = q.depth, rtl.width_of(q.depth)
    widths = {"values": q.width, "keys": q.key_width}
    widths["ticks"] = rtl.width_of(q.lifetime - 1) * bool(q.lifetime)
    widths = {name: width for name, width in widths.items() if width}
    each = f"for (int i = 0; i < {n}; i++)"

    def slot(name: str, place: str, suffix: str = "_d") -> str:
        return f"{name}{suffix}[{place} * {widths[name]} +: {widths[name]}]"

    def closed(place: str) -> Lines:
        """The entries above one place move down over it."""
        moves = [f"{slot(name, 'j')} = {slot(name, '(j + 1)')};" for name in widths]
        moving = rtl.when(f"j >= {place}" * (place != "0"), moves)
        return [f"for (int j = 0; j < {n - 1}; j++) begin", moving, "end", "fill = fill - 1'b1;"]

    def removing(condition: str, otherwise: str = "") -> Lines:
        branches = [(f"i < fill && {condition}", closed("i")), *[("", otherwise)] * bool(otherwise)]
        return [f"for (int i = {n - 1}; i >= 0; i--) begin", rtl.chain(branches), "end"]

    full = f"fill == {dec(count, n)}"
    news = {"values": "value", "keys": "key", "ticks": "'0"}
    adding = [
        f"lost_d = {full};",
        {
            "refuse": "",
            "oldest": rtl.when("lost_d", closed("0")),
            "newest": "if (lost_d) fill = fill - 1'b1;",
        }[q.overflow],
        [f"{each} begin", rtl.when("i == fill", [f"{slot(x, 'i')} = {news[x]};" for x in widths])],
        "end",
        f"{'if (!lost_d) ' * (q.overflow == 'refuse')}fill = fill + 1'b1;",
    ]
    steps: dict[str, Lines] = {"push": rtl.when("push", adding), "flush": "if (flush) fill = '0;"}
    if q.merge:
        own = slot("values", "i")
        update = {
            "replace": f"{own} = value;",
            "or": f"{own} = {own} | value;",
            "larger": f"if (value > {own}) {own} = value;",
        }[q.merge]
        same = f"push && i < fill && {slot('keys', 'i')} == key"
        merging = [f"{each} begin", rtl.when(same, "merged = 1'b1;", update), "end"]
        steps["push"] = ["merged = 1'b0;", merging, rtl.when("push && !merged", adding)]
    if "cancel" in q.steps:
        steps["cancel"] = rtl.when("cancel", removing(f"{slot('keys', 'i')} == cancel_key"))
    if q.lifetime:
        ticks, due = slot("ticks", "i"), dec(widths["ticks"], q.lifetime - 1)
        steps["expire"] = rtl.when(
            "tick", removing(f"{ticks} == {due}", f"{ticks} = {ticks} + 1'b1;")
        )
    key = slot("keys", "i", "_q") if q.key_width else ""
    better = {
        "oldest": " && i == 0",
        "newest": "",
        "highest": f" && (i == 0 || {key} > head_key)",
        "lowest": f" && (i == 0 || {key} <= head_key)",
    }[q.order]
    taking = [f"place = {count}'(i);", f"head = {slot('values', 'i', '_q')};"]
    off, on = q.marks
    stays = f" || (warned_q && level > {dec(count, off)})" * (on - off > 1)
    return [
        "// The entries stand side by side from slot 0, oldest first.",
        [rtl.logic(n * width, f"{name}_q", f"{name}_d") for name, width in widths.items()],
        rtl.logic(count, "fill", "place"),
        rtl.logic(1, "lost_d", *["merged"] * bool(q.merge), *["warned_q"] * bool(stays)),
        GAP,
        f"assign warning = level >= {dec(count, on)}{stays};",
        rtl.comb(
            ["place = '0;", f"head = {hexa(q.width, q.empty_value)};"],
            "head_key = '0;" * bool(key),
            f"{each} begin",
            rtl.when(f"i < level{better}", taking, f"head_key = {key};" * bool(key)),
            "end",
        ),
        rtl.comb(
            [f"{name}_d = {name}_q;" for name in widths],
            ["fill = level;", "lost_d = 1'b0;"],
            rtl.when("pop && level != '0", closed("place")),
            [steps[name] for name in q.steps],
        ),
        rtl.registers({"level": "'0", "lost": "1'b0"}, "level <= fill;", "lost <= lost_d;"),
        "always_ff @(posedge clk) begin",
        [f"{name}_q <= {name}_d;" for name in widths],
        "warned_q <= warning;" * bool(stays),
        "end",
    ]
