"""Timers and pulse generators: a prescaler, a counter, and outputs that act on its events."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec


@dataclass(frozen=True)
class _Channel:
    start: int
    actions: dict[str, str]
    """For some events, `set`, `clear` or `toggle`. The first event that happens counts."""


@dataclass(frozen=True)
class _Timer:
    width: int
    shape: str
    """`up`, `down` or `triangle`."""
    top: int | None
    """None if it is programmed."""
    ticks: int
    cycles: int
    """The prescaler gives so many ticks in so many cycles."""
    mark: int
    channels: list[_Channel]
    periods: int
    """It stops after so many, or never for 0."""
    restarts: bool
    captures: bool
    dead_time: int


def draft(dice: Dice, level: Level) -> Draft:
    t = _draw(dice, level)
    pins = [pin_in("start trigger"), pin_in("enable run gate"), pin_in("compare duty", t.width)]
    pins += [pin_in("period reload", t.width)] * (t.top is None)
    pins += [pin_in("probe sense"), pin_in("ack")] * t.captures
    pins += [pin_out("count counter", t.width), pin_out("running active")]
    pins += [pin_out("wave pwm pins", len(t.channels))]
    pins += [pin_out("stamp captured", t.width), pin_out("fresh pending")] * t.captures
    pins += [pin_out("high_side"), pin_out("low_side")] * bool(t.dead_time)

    def stimulus(rng: Random) -> Iterator[dict[str, int]]:
        starts, enabled = rng.choice([0.01, 0.01, 0.2]), rng.choice([0.7, 1])
        top = rng.getrandbits(rng.randint(2, t.width)) if t.top is None else t.top
        settings = {"compare": rng.randint(0, top), **({"period": top} if t.top is None else {})}
        for cycle in range(rng.randint(8, 80)):
            start = rng.random() < (starts if cycle else 0.5)
            yield {"start": start, "enable": rng.random() < enabled} | (
                settings if rng.random() < 0.9 else {}
            )

    bench = Clocked(partial(_Model, t), latency=0, stimulus=stimulus)
    return Draft("timer pulse_timer wave_gen", "timer", pins, _spec(t, dice), bench, _rtl(t))


def _draw(dice: Dice, level: Level) -> _Timer:
    easy, hard, width = level is Level.EASY, level is Level.HARD, dice.between(4, 5)
    shape = "triangle" if hard else dice.pick(["up", "down", *["triangle"] * level])
    top = dice.between(2 ** (width - 1) + 1, 2**width - 2) if easy else None
    cycles = dice.between(1, 3) if easy else dice.between(2, 7)
    ticks = 1 if easy else dice.between(cycles // 3 or 1, cycles - 1)
    events = ["end", "mark", *(["rise", "fall"] if shape == "triangle" else ["match"])]
    channels: list[_Channel] = []
    for _ in range(dice.between(1, 2) + (level > Level.EASY)):
        kinds = dice.shuffled(["set", "clear", "toggle"])[: dice.between(2, 3)]
        chosen = dice.shuffled(events)
        if not channels:  # so that `compare` matters
            chosen = dice.shuffled([events[-1], *dice.some(events[:-1], len(kinds) - 1)])
        channels.append(_Channel(dice.bits(1), dict(zip(chosen, kinds, strict=False))))
    return _Timer(
        width,
        shape,
        top,
        ticks,
        cycles,
        mark=dice.between(1, (top or 6) - 1),
        channels=channels,
        periods=dice.between(0 if easy else 2, 2 if easy else 3),
        restarts=dice.chance(),
        captures=hard or dice.chance(level / 2),
        dead_time=dice.between(1, 3) * hard,
    )


def _spec(t: _Timer, dice: Dice) -> list[str]:
    sequence = {
        "up": "0, 1 and so on up to TOP",
        "down": "TOP, TOP - 1 and so on down to 0",
        "triangle": "0, 1 and so on up to TOP, which is the rising part, and then TOP - 1 and so "
        "on down to 0, which is the falling part. So a period both begins and ends with 0. If "
        "TOP is 0, it has only one value, in the rising part",
    }[t.shape]
    events = {
        "end": "end of period",
        "mark": f"`count` = {t.mark}",
        "match": "`count` = CMP",
        "rise": "`count` = CMP in the rising part",
        "fall": "`count` = CMP in the falling part",
    }
    rows = [
        (bit, c.start, ", else ".join(f"{kind} on {events[e]}" for e, kind in c.actions.items()))
        for bit, c in enumerate(t.channels)
    ]
    if t.cycles == 1:
        prescaler = "Each working cycle is a tick."
    elif t.ticks == 1:
        prescaler = prose.text(
            "Counting working cycles from 1 since the last start, each whose number is a multiple",
            f"of {t.cycles} is a tick.",
        )
    else:
        prescaler = prose.text(
            "Counting working cycles from 1 since the last start, number n is a tick if",
            f"floor({t.ticks} * n / {t.cycles}) is greater than floor({t.ticks} * (n - 1) "
            f"/ {t.cycles}).",
        )
    return [
        prose.text(
            "<<The module is a timer that shapes waveforms.|A timer drives some output pins.>> All",
            "outputs come from registers: what happens in a cycle shows from the next. After a",
            "reset it is stopped, with `running` and `count` at 0. A cycle with `start` high is a",
            "start, even if the timer is running."
            if t.restarts
            else "start if the timer is stopped. While it runs, `start` is ignored.",
            "A start makes it run, and begins a first period. A working cycle is one in which",
            "`running` and `enable` are high and that is no start.",
            prescaler,
        ),
        prose.text(
            f"In a period, `count` goes through {sequence}. It has the first value once the period",
            "has begun, and each tick moves it on by one value. A tick on the last value is the",
            "end of the period, and begins the next one.",
            f"But the end of period number {t.periods} since the start begins none: the timer "
            "stops, and `count` keeps its value." * bool(t.periods),
            f"TOP is {t.top}. CMP is the value that `compare` had"
            if t.top
            else "TOP and CMP are the values that `period` and `compare` had",
            "in the cycle that began the period.",
        ),
        prose.text(
            "The bits of `wave` change only on a tick, by the first action in their row whose",
            "event happens. An event is judged before the tick moves `count` on.",
        ),
        prose.table(dice, ["Bit", "After reset", "<<Actions|On a tick>>"], rows),
        prose.text(
            "A cycle in which `probe` is 1 and was 0 in the cycle before is an edge, whether or",
            "not the timer runs. For the first cycle after a reset, it counts as 0 before. If",
            "`fresh` is 0 or `ack` is 1, an edge copies that cycle's `count` to `stamp` and sets",
            "`fresh`. Any other edge is ignored. `ack` without an edge clears `fresh`. Both",
            "`stamp` and `fresh` are 0 after a reset.",
        )
        * t.captures,
        prose.text(
            f"`high_side` is 1 if `wave[0]` has been 1 for {t.dead_time + 1} cycles in a row, the",
            "present one included, and 0 if not. So it falls in the same cycle as `wave[0]`.",
            "`low_side` is the same for `wave[0]` at 0. The",
            "first cycle after a reset is the earliest that can be part of such a row.",
        )
        * bool(t.dead_time),
    ]


class _Model:
    """Lists all the values of a period when it begins."""

    def __init__(self, timer: _Timer) -> None:
        self.t, self.running, self.worked, self.ended, self.cmp = timer, False, 0, 0, 0
        self.values, self.wave = [(0, "rise")], [c.start for c in timer.channels]
        self.probe = self.stamp = self.fresh = 0
        self.recent: list[int] = []

    def step(self, start: int, enable: int, compare: int, **inputs: int) -> dict[str, int]:
        t, (count, part) = self.t, self.values[0]
        wave = sum(value << bit for bit, value in enumerate(self.wave))
        outputs = {"count": count, "running": self.running, "wave": wave}
        if t.dead_time:
            self.recent = [*self.recent[-t.dead_time :], self.wave[0]]
            outputs["high_side"] = self.recent == [1] * (t.dead_time + 1)
            outputs["low_side"] = self.recent == [0] * (t.dead_time + 1)
        if t.captures:
            outputs |= {"stamp": self.stamp, "fresh": self.fresh}
            self.fresh = self.fresh and not inputs["ack"]
            if inputs["probe"] > self.probe and not self.fresh:
                self.stamp, self.fresh = count, 1
            self.probe = inputs["probe"]
        if start and (t.restarts or not self.running):
            self.running, self.worked, self.ended = True, 0, 0
            self._begin(t.top or inputs["period"], compare)
        elif self.running and enable:
            self.worked += 1
            if t.ticks * self.worked // t.cycles > t.ticks * (self.worked - 1) // t.cycles:
                last = len(self.values) == 1
                self._act({"end": last, "mark": count == t.mark, part: count == self.cmp})
                self.ended += last
                if not last:
                    del self.values[0]
                elif self.ended == t.periods:
                    self.running = False
                else:
                    self._begin(t.top or inputs["period"], compare)
        return outputs

    def _begin(self, top: int, compare: int) -> None:
        self.cmp, upwards = compare, range(top + 1)
        self.values = {
            "up": [(n, "match") for n in upwards],
            "down": [(n, "match") for n in reversed(upwards)],
            "triangle": [(n, "rise") for n in upwards] + [(n, "fall") for n in upwards[-2::-1]],
        }[self.t.shape]

    def _act(self, events: dict[str, bool]) -> None:
        for bit, channel in enumerate(self.t.channels):
            kind = next((kind for name, kind in channel.actions.items() if events.get(name)), "")
            old = self.wave[bit]
            self.wave[bit] = {"set": 1, "clear": 0, "toggle": 1 - old, "": old}[kind]


def _rtl(t: _Timer) -> Lines:
    w, zero, triangle = t.width, dec(t.width, 0), t.shape == "triangle"
    keeps_top = t.top is None and t.shape != "down"
    top = "top_q" if t.top is None else dec(w, t.top)
    held = {"compare_q": w} | ({"top_q": w} if keeps_top else {})
    held |= {"falling_q": 1} if triangle else {}
    at_end = {
        "up": f"count == {top}",
        "down": f"count == {zero}",
        "triangle": f"count == {zero} && (falling_q || top_q == {zero})",
    }[t.shape]
    wires = [
        f"wire starting = start{' && !running' * (not t.restarts)};",
        f"wire working = running && enable{' && !start' * t.restarts};",
        f"wire at_end = {at_end};",
    ]
    starting, always = ["running <= 1'b1;"], list[Lines]()
    if t.cycles > 1:
        held["phase_q"] = size = rtl.width_of(t.cycles - 1)
        rest = dec(size, t.cycles - t.ticks)
        wires.append(f"wire tick = working && phase_q >= {rest};")
        starting.append("phase_q <= '0;")
        always.append(
            f"if (working) phase_q <= tick ? phase_q - {rest} : phase_q + {dec(size, t.ticks)};"
        )
    else:
        wires.append("wire tick = working;")
    stopping = "at_end" * bool(t.periods)
    if t.periods > 1:
        held["ended_q"] = size = rtl.width_of(t.periods - 1)
        stopping += f" && ended_q == {dec(size, t.periods - 1)}"
        starting.append("ended_q <= '0;")
        always.append("if (tick && at_end) ended_q <= ended_q + 1'b1;")
    if t.periods:
        wires.append(f"wire stopping = {stopping};")
        always.append("if (tick && stopping) running <= 1'b0;")
    beginning = [
        f"count <= {zero if t.shape != 'down' else 'period' if t.top is None else top};",
        "compare_q <= compare;",
        "top_q <= period;" * keeps_top,
        "falling_q <= 1'b0;" * triangle,
    ]
    up, down = "count <= count + 1'b1;", "count <= count - 1'b1;"
    turning = rtl.chain([("falling_q || count == top_q", [down, "falling_q <= 1'b1;"]), ("", up)])
    moving = {"up": up, "down": down, "triangle": turning}[t.shape]
    begins = f"starting || (tick && at_end{' && !stopping' * bool(t.periods)})"
    events = {
        "end": "at_end",
        "mark": f"count == {dec(w, t.mark)}",
        "match": "count == compare_q",
        "rise": "count == compare_q && !falling_q",
        "fall": "count == compare_q && falling_q",
    }
    actions = []
    for bit, channel in enumerate(t.channels):
        pin = f"wave[{bit}]" if len(t.channels) > 1 else "wave"
        values = {"set": "1'b1", "clear": "1'b0", "toggle": f"!{pin}"}
        actions.append(
            rtl.chain((events[e], f"{pin} <= {values[k]};") for e, k in channel.actions.items())
        )
    if t.captures:
        held["probe_q"] = 1
        capture = ("probe && !probe_q && (ack || !fresh)", "stamp <= count;\nfresh <= 1'b1;")
        always += ["probe_q <= probe;", rtl.chain([capture, ("ack", "fresh <= 1'b0;")])]
    for name, level in {"high": 1, "low": 0}.items() if t.dead_time else ():
        held[f"{name}_q"], now = t.dead_time, rtl.is_at("wave[0]", level)
        wires.append(f"assign {name}_side = {now} && (&{name}_q);")
        older = [rtl.part(f"{name}_q", 0, t.dead_time - 1)] * (t.dead_time > 1)
        always.append(f"{name}_q <= {rtl.joined([*older, now])};")
    cleared = ["running", "count", *["stamp", "fresh", "probe_q"] * t.captures]
    cleared += ["high_q", "low_q"] * bool(t.dead_time)
    first = dec(len(t.channels), sum(c.start << bit for bit, c in enumerate(t.channels)))
    return [
        [rtl.logic(size, name) for name, size in held.items()],
        GAP,
        wires,
        rtl.registers(
            {"wave": first} | dict.fromkeys(cleared, "'0"),
            always,
            rtl.when("starting", starting),
            rtl.chain([(begins, beginning), ("tick && !at_end", moving)]),
            rtl.when("tick", actions),
        ),
    ]
