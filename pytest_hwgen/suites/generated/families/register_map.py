"""Register maps whose fields have side effects: events, counters, locks, shadows and snapshots."""

from dataclasses import dataclass, replace
from functools import partial
from random import Random

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, hexa

_NAMES = {
    "store": "gain speed trim mode",
    "set": "arm claim",
    "toggle": "led phase",
    "once": "fuse owner",
    "pulse": "kick flush",
    "event": "fault wake",
    "sticky": "alarm glitch",
    "counter": "hits drops",
    "shadow": "duty limit",
    "snapshot": "snap saved",
    "constant": "version ident",
}
_DRIVES_A_PORT = ("store", "set", "toggle", "once", "pulse")


@dataclass(frozen=True)
class _Field:
    name: str
    kind: str
    width: int
    start: int
    variant: bool
    """Chooses between two rules, for the kinds that have them."""
    address: int = 0
    low: int = 0
    trigger: int = 0
    """The address whose read takes a snapshot, or whose write commits a shadow."""
    guarded: bool = False


@dataclass(frozen=True)
class _Map:
    fields: list[_Field]
    width: int
    address_width: int
    key: tuple[int, int] | None
    """The address and the value that unlock the guarded fields."""
    has_error: bool

    @property
    def counter(self) -> str:
        return next((field.name for field in self.fields if field.kind == "counter"), "")

    @property
    def addresses(self) -> list[int]:
        return sorted({field.address for field in self.fields})


def draft(dice: Dice, level: Level) -> Draft:
    m = _draw(dice, level)
    pins = [pin_in("write wr_en we"), pin_in("read rd_en re")]
    pins += [pin_in("addr address offset", m.address_width), pin_in("wdata wr_data", m.width)]
    pins += [pin_out("rdata rd_data", m.width)] + [pin_out("error bad_addr")] * m.has_error
    for f in m.fields:
        pins += [pin_out(f.name, f.width)] * (f.kind in (*_DRIVES_A_PORT, "shadow"))
        pins += [pin_in(f"{f.name}_set", f.width)] * (f.kind in ("event", "sticky"))
        pins += [pin_in(f"{f.name}_clear", f.width)] * (f.kind == "set")
        pins += [pin_in(f"{f.name}_inc")] * (f.kind == "counter")
    sparse = [pin.port for pin in pins if pin.port.name.endswith(("_set", "_clear"))]

    def access(rng: Random) -> dict[str, int]:
        bits = rng.getrandbits
        values = {port.name: bits(port.width) & bits(port.width) for port in sparse}
        values["addr"] = rng.choice([*m.addresses, bits(m.address_width)])
        if m.key and rng.random() < 0.2:
            wrong = (1 << rng.randrange(m.width)) * (rng.random() < 0.3)
            values |= {"addr": m.key[0], "wdata": m.key[1] ^ wrong}
        return values

    stimulus = drifting({"write": (0.1, 0.5, 0.8), "read": (0.1, 0.5, 0.8)}, access)
    idle = {"write": 0, "read": 0}
    bench = Clocked(partial(_Model, m), latency=0, stimulus=stimulus, idle=idle)
    return Draft("registers csr_block reg_bank", "bus", pins, _spec(m, dice), bench, _rtl(m))


def _draw(dice: Dice, level: Level) -> _Map:
    width, address_width = dice.pick([8, 8, 10]), 2 + (level > Level.EASY)
    simple = ["set", "toggle", "pulse", "event", "sticky", "constant", "once"]
    kinds = ["store", *dice.some(simple, 3 + level)]
    kinds += dice.some(["counter", "shadow"], level) + ["snapshot"] * (level is Level.HARD)
    counts, free = dice.between(3, 4), dice.shuffled(range(2**address_width))
    address, used, placed = free.pop(), 0, []
    for kind in dice.shuffled(kinds):
        size = counts if kind in ("counter", "snapshot", "constant") else dice.between(2, 4)
        start = dice.bits(size) * (kind in ("store", "toggle", "once", "shadow", "constant"))
        if used + size > width:
            address, used = free.pop(), 0
        name, low = dice.pick(_NAMES[kind].split()), min(used + dice.bits(1), width - size)
        placed.append(_Field(name, kind, size, start, dice.chance(), address, low))
        used = low + size
    key = (free.pop(), dice.bits(width)) if level is Level.HARD else None
    guardable = [field for field in placed if field.kind in ("toggle", "set", "shadow")]
    guarded = [*dice.some(guardable, 1), *(field for field in placed if field.kind == "store")]
    fields = [
        replace(
            field,
            trigger=dice.pick([f.address for f in placed if f.address != field.address] or [0]),
            guarded=bool(key) and field in guarded,
        )
        for field in sorted(placed, key=lambda field: (field.address, field.low))
    ]
    return _Map(fields, width, address_width, key, bool(free) and dice.chance())


def _spec(m: _Map, dice: Dice) -> list[str]:
    def words(f: _Field) -> str:
        name, top = f.name.upper(), 2**f.width - 1
        winner = "If a bit is both set and cleared in one cycle, it ends up "
        winner += "set." if f.variant else "cleared."
        raised = f"Each 1 in `{f.name}_set` sets that bit."
        rule = {
            "store": "A write stores its value.",
            "set": f"Each 1 that is written sets that bit, and each 1 in `{f.name}_clear` clears "
            f"that bit. {winner}",
            "toggle": "Each 1 that is written inverts that bit.",
            "once": "After a reset, only the first write to it"
            + " whose value for this field is not 0" * f.variant
            + " is stored. All others are ignored.",
            "pulse": "After a write it holds the written value for one cycle. After any other "
            "cycle it is 0.",
            "event": f"{raised} Each 1 that is written clears that bit. {winner}",
            "sticky": f"{raised} A read clears all its bits, and writes are ignored. {winner}",
            "counter": f"It goes up by 1 for each cycle with `{f.name}_inc` high, "
            + (f"but stops at {top}." if f.variant else f"and wraps from {top} to 0.")
            + f" A read restarts it: it becomes 1 if `{f.name}_inc` is high in that cycle, and 0 "
            "if not. Writes are ignored.",
            "shadow": f"A write stores its value. The output `{f.name}` is a second register, with "
            f"the same reset value, that takes the value of {name} on each write to address "
            f"{f.trigger}.",
            "snapshot": f"On each read of address {f.trigger}, it takes the value that "
            f"{m.counter.upper()} has in that cycle. Writes are ignored.",
            "constant": "It never changes.",
        }[f.kind]
        shown = f"The output `{f.name}` always shows it." * (f.kind in _DRIVES_A_PORT)
        return f"{name}{' (protected)' * f.guarded}: {rule} {shown}"

    rows = [(f.address, prose.bit_range(f.low, f.width), f.name.upper(), f.start) for f in m.fields]
    key_address, key = m.key or (0, 0)
    other = f", other than {key_address}" * bool(m.key)
    return [
        prose.text(
            f"<<A block of {m.width}-bit control and status registers.|The module is the register",
            "file of a peripheral.>> A cycle with `write` high writes `wdata` to the register at",
            "`addr`, and a cycle with `read` high reads that register. Both may happen in one",
            "cycle. Reading or writing a register reads or writes each of its fields. During a",
            "read, `rdata` is the register's present value, with 0 in all bits that belong to no",
            "field. Without a read, `rdata` is 0. Every change described below is made at the",
            "clock edge that ends the cycle, so it shows from the next cycle on.",
        ),
        prose.table(dice, ["Address", "Position", "Field", "<<Reset value|After reset>>"], rows),
        prose.bullets(map(words, m.fields)),
        prose.text(
            "A write changes a protected field only if the previous write, however long ago, was",
            f"of exactly {prose.hexed(key)} to address {key_address}. Any write counts as the",
            "previous one, whatever its address, and after a reset there is none. Otherwise the",
            "field behaves as if there were no write to it. Protection affects nothing else.",
        )
        * bool(m.key),
        prose.text(
            "An address without fields reads as 0.",
            f"`error` is 1 in a cycle that reads or writes an address without fields{other}, and 0 "
            "in any other cycle." * m.has_error,
        ),
    ]


class _Model:
    def __init__(self, layout: _Map) -> None:
        self.m, self.mapped = layout, layout.addresses + ([layout.key[0]] if layout.key else [])
        self.values = {field.name: field.start for field in layout.fields}
        self.committed = {f.name: f.start for f in layout.fields if f.kind == "shadow"}
        self.blown: set[str] = set()
        self.last_write: tuple[int, int] | None = None

    def step(self, write: int, read: int, addr: int, wdata: int, **wires: int) -> dict[str, int]:
        m, old = self.m, dict(self.values)
        outputs = {f.name: old[f.name] for f in m.fields if f.kind in _DRIVES_A_PORT}
        outputs |= self.committed
        outputs["rdata"] = read * sum(old[f.name] << f.low for f in m.fields if f.address == addr)
        if m.has_error:
            outputs["error"] = (read or write) and addr not in self.mapped
        for f in m.fields:
            writes = write and addr == f.address and (self.last_write == m.key or not f.guarded)
            written = (wdata >> f.low) % (1 << f.width) if writes else None
            self.values[f.name] = self._next(f, written, bool(read and addr == f.address), wires)
            if f.kind == "shadow" and write and addr == f.trigger:
                self.committed[f.name] = old[f.name]
            if f.kind == "snapshot" and read and addr == f.trigger:
                self.values[f.name] = old[m.counter]
        if write:
            self.last_write = addr, wdata
        return outputs

    def _next(self, f: _Field, written: int | None, read: bool, wires: dict[str, int]) -> int:
        value, ones = self.values[f.name], written or 0
        match f.kind:
            case "store" | "shadow" if written is not None:
                return written
            case "once" if written is not None and f.name not in self.blown:
                if written or not f.variant:
                    self.blown.add(f.name)
                    return written
            case "toggle":
                return value ^ ones
            case "pulse":
                return ones
            case "counter":
                total = (0 if read else value) + wires[f"{f.name}_inc"]
                return min(total, (1 << f.width) - 1) if f.variant else total % (1 << f.width)
            case "set" | "event" | "sticky":
                sets = wires.get(f"{f.name}_set", ones)
                clears = -read if f.kind == "sticky" else wires.get(f"{f.name}_clear", ones)
                contested = sets & clears
                return (value | sets) & ~clears | contested * f.variant
        return value


def _rtl(m: _Map) -> Lines:
    declared: list[Lines] = [rtl.logic(1, "unlocked_q") * bool(m.key)]
    starts: dict[str, str] = {}
    updates: list[Lines] = []

    def at(address: int) -> str:
        return f"addr == {rtl.dec(m.address_width, address)}"

    def held(f: _Field) -> str:
        own = f.name if f.kind in _DRIVES_A_PORT else f"{f.name}_q"
        return hexa(f.width, f.start) if f.kind == "constant" else own

    for f in (f for f in m.fields if f.kind != "constant"):
        q, zero, data = held(f), hexa(f.width, 0), rtl.part("wdata", f.low, f.width)
        written = f"write && {at(f.address)}" + " && unlocked_q" * f.guarded
        starts[q] = hexa(f.width, f.start)
        declared.append(rtl.logic(f.width, q) * (q != f.name))
        if f.kind in ("set", "event", "sticky"):
            bus = f"{f.name}_bus"
            bits = f"read && {at(f.address)} ? '1" if f.kind == "sticky" else f"{written} ? {data}"
            declared.append(f"wire [{f.width - 1}:0] {bus} = {bits} : {zero};")
            up, down = (bus, f"{f.name}_clear") if f.kind == "set" else (f"{f.name}_set", bus)
            value = f"({q} & ~{down}) | {up}" if f.variant else f"({q} | {up}) & ~{down}"
            updates.append(f"{q} <= {value};")
        elif f.kind == "once":
            used = f"{f.name}_used_q"
            declared.append(rtl.logic(1, used))
            starts[used] = "1'b0"
            first = f"{written} && !{used}" + f" && {data} != {zero}" * f.variant
            updates.append(rtl.when(first, f"{q} <= {data};", f"{used} <= 1'b1;"))
        elif f.kind == "counter":
            room = f" && {q} != {hexa(f.width, 2**f.width - 1)}" * f.variant
            updates.append(f"if (read && {at(f.address)}) {q} <= {f.width}'({f.name}_inc);")
            updates.append(f"else if ({f.name}_inc{room}) {q} <= {q} + 1'b1;")
        elif f.kind == "snapshot":
            updates.append(f"if (read && {at(f.trigger)}) {q} <= {m.counter}_q;")
        elif f.kind == "pulse":
            updates.append(f"{q} <= {written} ? {data} : {zero};")
        else:
            updates.append(f"if ({written}) {q} <= {f'{q} ^ ' * (f.kind == 'toggle')}{data};")
        if f.kind == "shadow":
            starts[f.name] = starts[q]
            updates.append(f"if (write && {at(f.trigger)}) {f.name} <= {q};")
    if m.key:
        starts["unlocked_q"], key = "1'b0", hexa(m.width, m.key[1])
        updates.append(f"if (write) unlocked_q <= {at(m.key[0])} && wdata == {key};")

    def word(address: int) -> str:
        items, top = [], m.width
        for f in reversed([f for f in m.fields if f.address == address]):
            items += [hexa(top - f.low - f.width, 0)] if top > f.low + f.width else []
            items, top = [*items, held(f)], f.low
        return f"rdata = {rtl.joined(items + [hexa(top, 0)] * (top > 0))};"

    holes = [a for a in range(2**m.address_width) if a not in (*m.addresses, m.key and m.key[0])]
    reading = rtl.case("addr", [(rtl.dec(m.address_width, a), word(a)) for a in m.addresses])
    return [
        declared,
        GAP,
        f"assign error = (read || write) && ({' || '.join(map(at, holes))});" * m.has_error,
        rtl.comb(f"rdata = {hexa(m.width, 0)};", rtl.when("read", reading)),
        rtl.registers(starts, updates),
    ]
