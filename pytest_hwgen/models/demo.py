"""`demo`: a seeded mix of a problem's own designs and broken edits of them. No language model."""

import random
import re
from collections.abc import Callable, Mapping
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.design import without_comments
from pytest_hwgen.models.base import END_OF_MODULE, Model, ModelOptions

_OPENINGS = (
    "Here is an implementation that meets the specification.",
    "The module below follows the interface that you gave.",
    "This can be written as follows.",
)
_CLOSINGS = ("", "\nThe design is synthesisable.\n", "\nTell me if you would like a testbench.\n")
_NO_CODE = "The specification leaves some cases open. Could you give me a timing diagram?\n"

_ASSIGNMENT = re.compile(
    r"(?:^|\bassign|\belse|\bbegin|[):])[ \t]*(?P<target>\w+)(?:\[[^\]\n]*\])*"
    r"\s*<?=(?!=)\s*(?P<value>[^;#]+);",
    re.MULTILINE,
)
_LOOP_HEADER = re.compile(r"\b(?:for|while|repeat)\s*\(.*")
_OUTPUT = re.compile(r"\boutput\b(?:\s|\b(?:logic|reg|wire|signed)\b|\[[^\]]*\])*(\w+)")
_MUTATIONS = {" + ": " - ", " - ": " + ", " & ": " | ", " | ": " & ", " ^ ": " | ", " == ": " != "}


class Demo(Model):
    def __init__(self, argument: str, options: ModelOptions) -> None:
        self._sampling = options.sampling

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"kind": "demo", "seed": self._sampling.seed}

    def answer(self, question: Question, index: int) -> Answer:
        chance = random.Random(self._sampling.seed_for(question, index))
        # As with a real model, some problems are easy and some nearly out of reach.
        skill = random.Random(f"{self._sampling.seed}/{question.task_id}").uniform(0.1, 0.95)
        names = [*sorted(question.designs), "baseline", question.reference]
        source = question.designs[chance.choice(names)]
        if not source:  # a suite without references
            return Answer(_NO_CODE)
        if chance.random() < skill:
            return Answer(_reply(source, chance))
        mishap = chance.random()
        if mishap < 0.05:
            return Answer(_NO_CODE)
        source = re.sub(r"\n\s*\n(\s*\n)+", "\n\n", without_comments(source))
        if mishap < 0.12:
            cut = source.strip()[: source.strip().find(END_OF_MODULE) * 2 // 3]
            return Answer(f"{chance.choice(_OPENINGS)}\n\n```verilog\n{cut}", Delivery.TRUNCATED)
        (edit,) = chance.choices(list(_EDITS), list(_EDITS.values()))
        return Answer(_reply(edit(source, chance), chance))


def _reply(source: str, chance: random.Random) -> str:
    fence = f"```{chance.choice(('verilog', 'systemverilog'))}\n{source.strip()}\n```\n"
    return f"{chance.choice(_OPENINGS)}\n\n{fence}{chance.choice(_CLOSINGS)}"


def _wrong_logic(source: str, chance: random.Random) -> str:
    # Changing what a loop counts with, or what feeds back on itself, could hang a simulator.
    in_loops = set(re.findall(r"\w+", " ".join(_LOOP_HEADER.findall(source))))
    assignments = [
        match
        for match in _ASSIGNMENT.finditer(source)
        if match["target"] not in in_loops
        and match["target"] not in re.findall(r"\w+", match["value"])
        and "parameter" not in source[source.rfind(";", 0, match.start()) + 1 : match.end()].split()
        and not match["value"].startswith("'{")
        and match["value"].count("(") == match["value"].count(")")
    ]
    if not assignments:
        return _missing_semicolon(source, chance)
    match = chance.choice(assignments)
    value = match["value"]
    mutable = [] if "[" in value else [operator for operator in _MUTATIONS if operator in value]
    if mutable:
        operator = chance.choice(mutable)
        value = value.replace(operator, _MUTATIONS[operator], 1)
    else:
        value = f"~({value})"
    return source[: match.start("value")] + value + source[match.end("value") :]


def _missing_semicolon(source: str, chance: random.Random) -> str:
    position = chance.choice([match.start() for match in re.finditer(";", source)])
    return source[:position] + source[position + 1 :]


def _renamed_output(source: str, chance: random.Random) -> str:
    outputs = _OUTPUT.findall(source)
    if not outputs:
        return _missing_semicolon(source, chance)
    name = chance.choice(outputs)
    return re.sub(rf"\b{name}\b", f"{name}_o", source)


def _ends_the_simulation(source: str, chance: random.Random) -> str:
    return source.replace(END_OF_MODULE, f"  initial #1000 $finish;\n{END_OF_MODULE}")


_EDITS: dict[Callable[[str, random.Random], str], int] = {
    _wrong_logic: 66,
    _missing_semicolon: 20,
    _renamed_output: 10,
    _ends_the_simulation: 4,
}
