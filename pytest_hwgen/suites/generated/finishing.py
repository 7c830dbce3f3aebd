"""Makes a `Problem` of a draft, with drawn port names, wording, and clock and reset conventions."""

import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.benches.stream import Stream
from pytest_hwgen.benches.wiring import Reset, ResetKind
from pytest_hwgen.core.digest import digest
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.prompts import header
from pytest_hwgen.suites.generated import rtl
from pytest_hwgen.suites.generated.dice import Dice
from pytest_hwgen.suites.generated.draft import Draft, Level, Pin, pin_in, pin_out

Names = Mapping[str, str]
"""For each port's name in the draft, its name in the problem."""

_AFFIXES = (("{}", "{}"), ("{}", "{}"), ("{}_i", "{}_o"), ("i_{}", "o_{}"))
_RESETS = {False: "rst reset", True: "rst_n resetn reset_n nrst"}
_RESET_KINDS: tuple[ResetKind, ...] = ("either", "synchronous", "asynchronous")
_HANDSHAKE = ("in_valid", "in_ready", "out_valid", "out_ready")
_SIDES = (("in", "out"), ("s", "m"), ("req", "rsp"), ("up", "down"))
_SIGNALS = (("valid", "ready"), ("vld", "rdy"), ("tvalid", "tready"))
_WORD = re.compile(r"(?<![\w'$])[a-z]\w*")


class GeneratedProblem(Problem):
    @property
    def model_key(self) -> str:
        """The same each time that the problem is made, so that the search prepares it once."""
        return digest(self.bench_key, self.version, _generator_version())


@functools.cache
def _generator_version() -> str:
    return digest([path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))])


def finished(draft: Draft, dice: Dice, name: str, family: str, level: Level) -> Problem:
    body = rtl.laid_out(draft.body)
    reset = Reset("rst", active_low=dice.chance(), kind=dice.pick(_RESET_KINDS))
    pins = _with_wiring(draft, dice, reset)
    names = _names(pins, dice, body)
    ports = [replace(pin.port, name=names[pin.port.name]) for pin in pins]
    top = header(dice.pick(draft.titles.split()), ports)
    spec = dice.worded("\n\n".join(filter(None, draft.spec)))
    problem = GeneratedProblem(
        re.sub(r"`[^`]*`", lambda code: _renamed(code[0], names), spec),
        _rewired(draft.bench, names, reset),
        id=name,
        difficulty=level.name.lower(),
        topics=[draft.topic],
        designs={"baseline": f"{top}\n{_renamed(_with_reset(body, reset), names)}\nendmodule\n"},
    )
    problem.family = problem.category = family
    return problem


def _with_wiring(draft: Draft, dice: Dice, reset: Reset) -> list[Pin]:
    if not isinstance(draft.bench, Clocked | Stream):
        return list(draft.pins)
    reset_name = dice.pick(_RESETS[reset.active_low].split())
    wiring = [pin_in("clk clock"), _only(pin_in("rst"), reset_name)]
    if isinstance(draft.bench, Clocked):
        return [*wiring, *draft.pins]
    (source, sink), (valid, ready) = dice.pick(_SIDES), dice.pick(_SIGNALS)
    return [
        *wiring,
        _only(pin_in("in_valid"), f"{source}_{valid}"),
        _only(pin_out("in_ready"), f"{source}_{ready}"),
        *(pin for pin in draft.pins if pin.port.direction == "input"),
        _only(pin_out("out_valid"), f"{sink}_{valid}"),
        _only(pin_in("out_ready"), f"{sink}_{ready}"),
        *(pin for pin in draft.pins if pin.port.direction == "output"),
    ]


def _only(pin: Pin, name: str) -> Pin:
    return replace(pin, choices=(name,))


def _names(pins: list[Pin], dice: Dice, body: str) -> Names:
    """No port gets a name that the baseline uses for something else."""
    affixes = dict(zip(("input", "output"), dice.pick(_AFFIXES), strict=True))
    taken, names = set(_WORD.findall(body)), {}
    for pin in pins:
        own = pin.port.name
        choices = [affixes[pin.port.direction].format(choice) for choice in pin.choices]
        names[own] = dice.pick([c for c in choices if c == own or c not in taken] or [own])
        taken.add(names[own])
    return names


def _renamed(code: str, names: Names) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), code)


def _with_reset(body: str, reset: Reset) -> str:
    if reset.kind == "asynchronous":
        edge = "negedge" if reset.active_low else "posedge"
        body = re.sub(r"(?<=posedge clk)(?=\) begin\s+if \(rst\))", f" or {edge} rst", body)
    return body.replace("if (rst)", "if (!rst)") if reset.active_low else body


def _rewired(bench: ModelBench, names: Names, reset: Reset) -> ModelBench:
    def keyed(values: Mapping[str, int]) -> dict[str, int]:
        return {names[name]: value for name, value in values.items()}

    model, own_stimulus = bench.python, bench.stimulus
    assert isinstance(model, functools.partial)
    drafted = {new: old for old, new in names.items()}

    def call(function: Any, values: Mapping[str, int]) -> dict[str, int]:
        return keyed(function(**{drafted[name]: value for name, value in values.items()}))

    class Model:
        def __init__(self) -> None:
            self._inner = model()

        def step(self, /, **values: int) -> dict[str, int]:
            return call(self._inner.step, values)

    def stimulus(rng: Random) -> Iterator[dict[str, int]]:
        assert own_stimulus
        return map(keyed, own_stimulus(rng))

    changes: dict[str, Any] = {
        "model": Model if isinstance(model.func, type) else lambda **values: call(model, values),
        "stimulus": own_stimulus and stimulus,
        "assume": True,
    }
    if isinstance(bench, Clocked | Stream):
        changes |= {"clock": names["clk"], "reset": replace(reset, name=names["rst"])}
    if isinstance(bench, Clocked):
        changes |= {"after_reset": keyed(bench.after_reset), "idle": keyed(bench.idle)}
    if isinstance(bench, Stream):
        changes |= {role: names[role] for role in _HANDSHAKE}
    return replace(bench, **changes)
