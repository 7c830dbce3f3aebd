"""State machines that are given in prose: a list of steps, with timeouts, retries and loops."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial

from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.suites.generated import prose, rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, drifting, pin_in, pin_out
from pytest_hwgen.suites.generated.rtl import GAP, Lines, dec

_SETTINGS = (
    ("washer", "a washer", "FILL SOAK HEAT WASH RINSE DRAIN SPIN COOL", "full warm level"),
    ("power_up", "a regulator", "BIAS RAMP TRIM SETTLE CHECK RELEASE TRAIN ARM", "good lock ack"),
    ("press", "a press", "FEED CLAMP ALIGN PRESS DWELL LIFT EJECT WIPE", "seated closed home"),
    ("link_setup", "a serial link", "WAKE DETECT POLL TUNE ALIGN PROBE TEST OPEN", "peer eye echo"),
)
_ARGUMENT_WIDTH = 3

_Inputs = dict[str, int]


@dataclass(frozen=True)
class _Step:
    name: str
    drive: int
    kind: str
    """`fixed`, `argument`, or a way to wait for the sensor: `total`, `run` or `edge`."""
    length: int
    sensor: str
    level: int
    timeout: int = 0
    skips: str = ""
    """The sensor that makes the procedure leave out the next step."""
    back_to: int = 0
    returns: int = 0
    """How often in a run the procedure goes from here to `back_to`."""


@dataclass(frozen=True)
class _Procedure:
    setting: str
    steps: list[_Step]
    width: int
    retries: int
    retry_from: int
    aborts: bool
    pauses: bool

    @property
    def sensors(self) -> list[str]:
        return sorted({name for step in self.steps for name in (step.sensor, step.skips) if name})

    @property
    def has_argument(self) -> bool:
        return any(step.kind == "argument" for step in self.steps)

    @property
    def fails(self) -> bool:
        return any(step.timeout for step in self.steps)


def draft(dice: Dice, level: Level) -> Draft:
    title, setting, names, sensors = dice.pick(_SETTINGS)
    p = _draw(dice, level, setting, names.split(), sensors.split())
    pins = [pin_in("start go launch"), *map(pin_in, p.sensors)]
    pins += [pin_in("duration extra", _ARGUMENT_WIDTH)] * p.has_argument
    pins += [pin_in("abort cancel")] * p.aborts + [pin_in("pause freeze")] * p.pauses
    pins += [pin_out("drive controls actuators", p.width), pin_out("busy running")]
    pins += [pin_out("done finished")] + [pin_out("failed error")] * p.fails
    odds = {"start": (0.2, 0.8), **dict.fromkeys(p.sensors, (0.25, 0.5, 0.75))}
    odds |= {"abort": (0, 0, 0.04)} if p.aborts else {}
    odds |= {"pause": (0, 0.25)} if p.pauses else {}
    bench = Clocked(partial(_Model, p), latency=0, stimulus=drifting(odds))
    return Draft(f"{title} {title}_sequencer", "control", pins, _spec(p), bench, _rtl(p))


def _draw(
    dice: Dice, level: Level, setting: str, names: list[str], sensors: list[str]
) -> _Procedure:
    count, width = dice.between(*((3, 4), (5, 6), (7, 8))[level]), dice.between(4, 5)
    kinds = [dice.pick(["total", "run"]), "fixed", *dice.shuffled(["total", "argument", "edge"])]
    kinds = dice.shuffled([*kinds, "run", "fixed", "total"][:count])
    chosen = sorted(dice.some(range(len(names)), count))
    drives = dice.some(range(1, 2**width - 1), count)
    drives[1] = drives[0] ^ 2**width - 1  # so that no bit is constant
    steps: list[_Step] = []
    for place, drive, kind in zip(chosen, drives, kinds, strict=True):
        waits = kind not in ("fixed", "argument")
        length = dice.between(*{"fixed": (2, 7), "run": (2, 3), "edge": (1, 2)}.get(kind, (1, 3)))
        step = _Step(names[place], drive, kind, length, dice.pick(sensors) * waits, dice.bits(1))
        timed = dice.chance(0.3) or not any(earlier.timeout for earlier in steps)
        if waits and timed and level > Level.EASY:
            step = replace(step, timeout=3 * length + dice.between(2, 5))
        steps.append(step)
    extras = dice.some(["skip", "loop"], (dice.between(0, 1), 1, 2)[level])
    skip, loop = dice.some(range(count - 1), 2)
    if "skip" in extras:
        # The sensor that ends a step has a known value then, and so could decide nothing.
        free = [sensor for sensor in sensors if sensor != steps[skip].sensor]
        steps[skip] = replace(steps[skip], skips=dice.pick(free))
    if "loop" in extras:
        back_to = dice.between(max(loop - 2, 0), loop)
        steps[loop] = replace(steps[loop], back_to=back_to, returns=dice.between(1, 2))
    hard = level is Level.HARD
    retry_from = dice.between(0, next((n for n, step in enumerate(steps) if step.timeout), 0))
    aborts = hard or dice.chance(0.3 + 0.4 * level)
    return _Procedure(setting, steps, width, dice.between(1, 2) * hard, retry_from, aborts, hard)


def _spec(p: _Procedure) -> list[str]:
    def words(number: int, step: _Step) -> str:
        seen, times = f"`{step.sensor}` is {prose.level_word(step.level)}", step.length
        nth = ("first", "second", "third")[min(times, 3) - 1]
        edge = "rising" if step.level else "falling"
        length = {
            "fixed": f"<<lasts|takes>> {times} cycles",
            "argument": f"lasts D + {times} cycles",
            "total": f"ends with its {nth} cycle in which {seen}",
            "run": f"ends with the cycle that makes {times} of its cycles in a row in which {seen}",
            "edge": f"ends with its {nth} cycle that has a {edge} edge of `{step.sensor}`",
        }[step.kind]
        sentences = [f"<<In|During>> {step.name}, `drive` is {step.drive}. The step {length}."]
        if step.timeout:
            sentences.append(
                f"It times out in its cycle number {step.timeout}, unless that ends it."
            )
        if step.skips:
            sentences.append(
                f"If `{step.skips}` is high in the cycle that ends it, {p.steps[number + 1].name} "
                "is left out this time, and the run goes on as if that were not in the list."
            )
        if step.returns:
            sentences.append(
                f"The first {'time' if step.returns == 1 else 'two times'} that it ends in a run, "
                f"the run goes back to the beginning of {p.steps[step.back_to].name} instead of "
                "going on."
            )
        return prose.text(*sentences)

    retried = "timeout" if p.retries == 1 else "two timeouts"
    return [
        prose.text(
            f"<<The module sequences|This is the controller of>> {p.setting}. It is idle after a",
            "reset. If `start` is high in an idle cycle, a run begins: the next cycle is the first",
            f"of {p.steps[0].name}. At other times `start` is ignored. While idle, `busy` and",
            "`drive` are 0, and in every step `busy` is 1.",
            "D is the value of `duration` in the cycle whose `start` began the run."
            * p.has_argument,
            "Unless it says otherwise, each step is followed at once by the next in this list:",
        ),
        prose.numbered(words(number, step) for number, step in enumerate(p.steps)),
        prose.text(
            "Each time that a step begins, it counts its cycles anew, from number 1.",
            "A cycle has a rising edge of an input if that is 1 and was 0 in the clock cycle just "
            "before, whatever the module was doing then. A falling edge is the opposite."
            * any(step.kind == "edge" for step in p.steps),
            "When the run goes on past the end of the list, the module is idle from the next",
            "cycle, and `done` is 1 in that one cycle only. It is 0 at all other times.",
        ),
        prose.text(
            f"After the first {retried} of a run, the next cycle is the first of "
            f"{p.steps[p.retry_from].name}. It is still the same run, so a step that has "
            "gone back as often as it may does not do so again. Any further timeout"
            if p.retries
            else "A timeout",
            "fails the run: from the next cycle the module is idle and `failed` is 1. `failed` is",
            "0 after a reset, and again from the first cycle of the next run.",
            "A cycle that times out does not count as one that ends its step.",
        )
        * p.fails,
        prose.text(
            "If `abort` is high in a cycle of any step, that cycle does not end the step"
            f"{' or time out' * p.fails}, and the module is idle from the next, without `done`"
            f"{' or `failed`' * p.fails}. `abort` is ignored while idle." * p.aborts,
            "A cycle of a step in which `pause` is high and `abort` is low does not count as one "
            "of the step's cycles: it does not end the step, time out, add to a count or break a "
            "row. The outputs are those of the step. `pause` is ignored while idle." * p.pauses,
            "An edge that comes in such a cycle is lost."
            * (p.pauses and any(step.kind == "edge" for step in p.steps)),
        ),
    ]


class _Model:
    """A run is a coroutine, which is sent each cycle that counts."""

    def __init__(self, procedure: _Procedure) -> None:
        self.p, self.drive, self.done, self.failed = procedure, 0, False, False
        self.run: Generator[int, _Inputs, bool] | None = None
        self.before: _Inputs = {}

    def step(self, **inputs: int) -> dict[str, int]:
        busy = self.run is not None
        outputs = {"drive": self.drive * busy, "busy": busy, "done": self.done}
        outputs |= {"failed": self.failed} if self.p.fails else {}
        self.done = False
        if self.run is None:
            if inputs["start"]:
                self.run, self.failed = self._run(inputs.get("duration", 0)), False
                self.drive = next(self.run)
        elif inputs.get("abort"):
            self.run = None
        elif not inputs.get("pause"):
            try:
                self.drive = self.run.send(inputs)
            except StopIteration as end:
                self.run, self.done, self.failed = None, end.value, not end.value
        self.before = inputs
        return outputs

    def _run(self, argument: int) -> Generator[int, _Inputs, bool]:
        place = timeouts = loops = 0
        while place < len(self.p.steps):
            step = self.p.steps[place]
            last = yield from self._stay(step, argument)
            if last is None:
                if (timeouts := timeouts + 1) > self.p.retries:
                    return False
                place = self.p.retry_from
            elif loops < step.returns:
                place, loops = step.back_to, loops + 1
            else:
                place += 1 + last.get(step.skips, 0)
        return True

    def _stay(self, step: _Step, argument: int) -> Generator[int, _Inputs, _Inputs | None]:
        """Gives the inputs of the cycle that ends the step, or None for a timeout."""
        history = ""
        while not step.timeout or len(history) < step.timeout:
            inputs = yield step.drive
            seen = not step.sensor or inputs[step.sensor] == step.level
            if step.kind == "edge":
                seen = seen and self.before[step.sensor] != step.level
            history += "1" if seen else "0"
            counted = history.rpartition("0")[2] if step.kind == "run" else history
            if counted.count("1") == step.length + argument * (step.kind == "argument"):
                return inputs
        return None


def _rtl(p: _Procedure) -> Lines:
    width, constants = rtl.states(["IDLE", *(step.name for step in p.steps)])
    most = 2**_ARGUMENT_WIDTH - 1
    counts = rtl.width_of(max(s.length - 1 + most * (s.kind == "argument") for s in p.steps))
    ages = rtl.width_of(max(step.timeout for step in p.steps) - 1)
    returns = max(step.returns for step in p.steps)
    edges = sorted({step.sensor for step in p.steps if step.kind == "edge"})
    breaks = any(step.kind == "run" for step in p.steps)
    per_run = {"loops_q": rtl.width_of(returns)} if returns else {}
    per_run |= {"retries_q": rtl.width_of(p.retries)} if p.retries else {}
    per_step = {"count_q": counts} | ({"age_q": ages} if p.fails else {})

    def zeroed(group: dict[str, int]) -> Lines:
        return [f"{name} <= {dec(size, 0)};" for name, size in group.items()]

    def decoded(number: int, step: _Step) -> Lines:
        after = [*(later.name for later in p.steps[number + 1 :]), "IDLE"]
        following = f"{step.skips} ? {after[1]} : {after[0]}" if step.skips else after[0]
        if step.returns:
            following = f"looping ? {p.steps[step.back_to].name} : {following}"
        hit = rtl.is_at(step.sensor, step.level)
        if step.kind == "edge":
            hit += f" && {rtl.is_at(f'{step.sensor}_q', 1 - step.level)}"
        goal = dec(counts, step.length - 1)
        if step.kind == "argument":
            goal = "duration_q" + f" + {goal}" * (step.length > 1)
        return [
            f"drive = {dec(p.width, step.drive)};",
            f"hit = {hit};" * bool(step.sensor),
            "consecutive = 1'b1;" * (step.kind == "run"),
            f"goal = {goal};",
            f"expired = age_q == {dec(ages, step.timeout - 1)};" * bool(step.timeout),
            f"following = {following};",
        ]

    looper = next((step.name for step in p.steps if step.returns), "")
    retry = ["retries_q <= retries_q + 1'b1;", f"state_q <= {p.steps[p.retry_from].name};"]
    retrying = [(f"retries_q < {dec(per_run['retries_q'], p.retries)}", retry)] if p.retries else []
    timeout = [zeroed(per_step), rtl.chain([*retrying, ("", "state_q <= IDLE;\nfailed <= 1'b1;")])]
    ending = [
        "state_q <= following;\ndone <= following == IDLE;",
        zeroed(per_step),
        "if (looping) loops_q <= loops_q + 1'b1;" * bool(returns),
    ]
    waiting = [
        "age_q <= age_q + 1'b1;" * p.fails,
        "if (hit) count_q <= count_q + 1'b1;",
        f"else if (consecutive) count_q <= {dec(counts, 0)};" * breaks,
    ]
    starting = [
        f"state_q <= {p.steps[0].name};",
        zeroed(per_step | per_run),
        "failed <= 1'b0;" * p.fails,
    ]
    progress = [("hit && count_q == goal", ending), *[("expired", timeout)] * p.fails]
    cleared = ["done", *["failed"] * p.fails]
    return [
        constants,
        GAP,
        rtl.logic(width, "state_q", "following"),
        [rtl.logic(size, name) for name, size in (per_step | per_run).items()],
        rtl.logic(_ARGUMENT_WIDTH, "duration_q") * p.has_argument,
        rtl.logic(counts, "goal"),
        rtl.logic(1, "hit", *["consecutive"] * breaks, *["expired"] * p.fails),
        [rtl.logic(1, f"{name}_q") for name in edges],
        GAP,
        "assign busy = state_q != IDLE;",
        f"wire looping = state_q == {looper} && loops_q < {dec(rtl.width_of(returns), returns)};"
        * bool(returns),
        rtl.comb(
            [f"drive = {dec(p.width, 0)};", "hit = 1'b1;", f"goal = {dec(counts, 0)};"],
            "following = IDLE;",
            "consecutive = 1'b0;" * breaks,
            "expired = 1'b0;" * p.fails,
            rtl.case("state_q", [(s.name, decoded(n, s)) for n, s in enumerate(p.steps)]),
        ),
        [f"always_ff @(posedge clk) {name}_q <= {name};" for name in edges],
        "always_ff @(posedge clk) if (!busy) duration_q <= duration;" * p.has_argument,
        rtl.registers(
            {"state_q": "IDLE"} | dict.fromkeys(cleared, "'0"),
            "done <= 1'b0;",
            rtl.chain(
                [
                    ("!busy", rtl.when("start", starting)),
                    *[("abort", "state_q <= IDLE;")] * p.aborts,
                    ("!pause" * p.pauses, rtl.chain([*progress, ("", waiting)])),
                ]
            ),
        ),
    ]
