"""For hwgen new --from: works out a problem whose golden model is an existing design."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_hwgen import judge, verilog
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.benches.wiring import Wiring
from pytest_hwgen.core.design import Design, Header, Interface, described
from pytest_hwgen.core.errors import HwgenError, InputError
from pytest_hwgen.core.verdict import Verdict
from pytest_hwgen.judge.deep import netlist_of
from pytest_hwgen.netlist import Refused
from pytest_hwgen.problem.arguments import UNWRITTEN
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.parameters import ParameterSet, as_verilog
from pytest_hwgen.problem.sources import joined
from pytest_hwgen.problem.structure import wiring_of
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=60)
_ADVICE = "edit the design, or check the list of files, --top, -I, -D and -G"
_NUMBER = r"-?[\d_]*(?:'[sS]?[bodhBODH]?[\da-fA-F_]+)?"


@dataclass(frozen=True)
class Draft:
    top: str
    source: str
    wiring: Wiring
    sets: tuple[ParameterSet, ...]

    def fault(self) -> str:
        """Why the baseline does not pass its own bench, if it does not."""
        clock, reset = self.wiring.clock, self.wiring.reset
        bench = (
            Clocked(Baseline(), clock=clock, reset=reset) if clock else Combinational(Baseline())
        )
        problem = Problem(
            "", bench, parameters=self.sets or None, id="draft", designs={"baseline": self.source}
        )
        try:
            return judge.fault(problem)
        except HwgenError as error:
            return str(error).removeprefix("draft: ")

    def summary(self) -> str:
        parts = [f"clock {self.wiring.clock}" if self.wiring.clock else "combinational"]
        if reset := self.wiring.reset:
            kind = "partly asynchronous" if reset.kind == "either" else reset.kind
            parts.append(
                f"{kind} reset {reset.name}, active {'low' if reset.active_low else 'high'}"
            )
        elif self.wiring.clock:
            parts.append("no reset")
        if any(self.sets):
            parts.append(
                "tested with " + ", and with ".join(map(described, map(as_verilog, self.sets)))
            )
        return f"{self.top}: {'; '.join(parts)}."

    def test_file(self, name: str) -> str:
        bench, names = "Combinational(Baseline())", "Combinational, Problem"
        if self.wiring.clock:
            reset, names = "None", "Clocked, Problem"
            if found := self.wiring.reset:
                low = ", active_low=True" * found.active_low
                reset, names = f'Reset("{found.name}"{low}, kind="{found.kind}")', f"{names}, Reset"
            arguments = ["Baseline()", f'clock="{self.wiring.clock}"', f"reset={reset}"]
            bench = "Clocked(\n" + "".join(f"        {each},\n" for each in arguments) + "    )"
        sets = "".join(f"        {json.dumps(each)},\n" for each in self.sets)
        parameters = f"    parameters=[\n{sets}    ],\n" if self.sets else ""
        return (
            f"from pytest_hwgen import Baseline, {names}\n\n"
            f'test_{name} = Problem(\n    spec="""\n    {UNWRITTEN.format(self.top)}\n    """,\n'
            f"    bench={bench},\n{parameters})\n"
        )


def draft(
    files: Sequence[Path],
    top: str | None,
    includes: Sequence[Path],
    defines: Sequence[str],
    first: ParameterSet,
) -> Draft:
    """Raises `InputError` for a design that no shared bench can take."""
    from pytest_hwgen.verilog.excerpt import excerpt  # imports pyslang

    text = joined(list(dict.fromkeys(files)), includes, ["SYNTHESIS", *defines])
    source, fault = process.call(excerpt, text, top, limits=_LIMITS)
    if fault:
        raise InputError(f"{fault} ({_ADVICE})")
    design = _read(source, top, first)
    header = verilog.read_header(source, "", design, design.top)
    if strangers := first.keys() - header.values.keys():
        raise InputError(f"{design.top} has no parameter {min(strangers)} for -G to set.")
    interface = Interface(design.top, design.ports, header.text, parameters=as_verilog(first))
    if isinstance(refused := verilog.check_reply(source, interface), Verdict):
        raise _quoting(source, refused.message)
    try:
        if any(port.direction == "inout" for port in design.ports):
            raise Refused("it has an inout port")
        wiring = wiring_of(netlist_of(design))
    except Refused as refusal:
        raise InputError(
            f"{design.top} can't be its own model, since {refusal}. Use a Cocotb bench."
        ) from refusal
    alone = Draft(design.top, source, wiring, (first,) if header.settable else ())
    if alone.fault():
        return alone
    choices = _choices(header, design)

    def works(changes: ParameterSet) -> bool:
        return not replace(alone, sets=({**first, **changes},)).fault()

    second = {name: values[1] for name, values in choices.items()}
    if second and not works(second):  # then one at a time
        second = {}
        for name, values in choices.items():
            tries = (second | {name: value} for value in values[1:])
            second = next(filter(works, tries), second)
    usual = {name: choices[name][0] for name in second}
    return replace(alone, sets=({**usual, **first}, {**first, **second})) if second else alone


def _read(source: str, top: str | None, parameters: ParameterSet) -> Design:
    try:
        return verilog.read_design(source, top, origin="", parameters=as_verilog(parameters))
    except InputError as error:
        raise _quoting(source, str(error).lstrip(": ")) from error


def _quoting(source: str, message: str) -> InputError:
    """Shows the line in place of its number, which is that of no file of the user's."""
    if found := re.match(r"line (\d+): (.*?)\.?$", message):
        line = source.split("\n")[int(found[1]) - 1].strip()
        message = f"{found[2]}, in the line: {line}"
    return InputError(f"{message} ({_ADVICE})")


def _choices(header: Header, design: Design) -> dict[str, list[int | str]]:
    """For each parameter whose default is a plain number: its value, then others that may do."""
    choices: dict[str, list[int | str]] = {}
    for name, value in header.values.items():
        line = re.search(rf"^  parameter (.*)\b{name}(?: = {_NUMBER})?,?$", header.text, re.M)
        if not (line and isinstance(value, int)) or "=" in line[1]:
            continue
        if value in (0, 1):
            is_size = value and re.search(rf"\b{name} - 1\b", design.source)
            others = [2 if is_size else 1 - value]
        elif value & value - 1:
            others = [value - 1, value + 1]
        else:
            others = sorted([value // 2, 2 * value], reverse=value <= 8)
        # Without a type, a parameter takes the width and the sign of its value.
        sized = not line[1] and re.search(r"\d*'[sS]?", line[0])
        choices[name] = [f"{sized[0]}d{n}" if sized else n for n in (value, *others)]
    return choices
