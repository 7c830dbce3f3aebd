"""Refuses whatever reaches outside the design or controls the simulation.

The rules read syntax, not the elaborated design. A generate branch that slang skips may be the one
that Icarus takes, where the two disagree on a constant or a testbench sets a parameter.
"""

import re
from typing import NoReturn

from pyslang.parsing import Token
from pyslang.syntax import SyntaxKind as Kind

from pytest_hwgen.verilog.drivers import NAMES, check_drivers
from pytest_hwgen.verilog.halts import HALTS
from pytest_hwgen.verilog.layout import Word
from pytest_hwgen.verilog.reach import DesignUnit
from pytest_hwgen.verilog.slang import refuse

_PURE_FUNCTIONS = re.compile(
    r"\$(?:signed|unsigned|clog2|bits|size|left|right|low|high|increment|dimensions"
    r"|unpacked_dimensions|countones|countbits|onehot0?|isunknown|cast|unit"
    r"|rtoi|itor|realtobits|bitstoreal|shortrealtobits|bitstoshortreal"
    r"|ceil|floor|ln|log10|exp|sqrt|pow|hypot|atan2|a?(?:sin|cos|tan)h?|)"
)
_KEYWORDS = {
    "force": "overrides a signal's drivers",
    "release": "overrides a signal's drivers",
    "bind": "puts code into another module",
    "program": "ends the simulation when it finishes",
    "randcase": "draws on random numbers that all designs share",
    "randsequence": "draws on random numbers that all designs share",
    '"DPI"': "calls foreign code",
    '"DPI-C"': "calls foreign code",
}
# Icarus has a preprocessor of its own, which could see a directive or a comment in these.
_AMBIGUOUS = re.compile(r'\\.*(?:[`"\\]|//|/\*|\(\*)|".*[`\n]|"""', re.S)


def enforce(units: list[DesignUnit], original: str) -> None:
    """Raises `Rejected` at the first broken rule. No unit may instantiate `original`."""
    shared = {name for unit in units if not unit.is_module for name in unit.declared}
    for unit in units:
        for name in unit.instantiated:
            if name.valueText == original:
                refuse(f"the task forbids instantiating `{original}`. Write the logic anew.", name)
        _check_words(unit)
        for creation in unit.find(Kind.ConstructorName):
            if creation.parent.kind is not Kind.NewArrayExpression:
                refuse("an object belongs in a testbench. Use only static functions.", creation)
        for handle in unit.find(Kind.VirtualInterfaceType):
            refuse("a virtual interface belongs in a testbench.", handle)
        for head in path_heads(unit):
            if head.valueText not in unit.declared and head.valueText not in shared:
                refuse(f"`{head.valueText}.` names something outside this module.", head)
    check_drivers(units)


def path_heads(unit: DesignUnit) -> list[Token]:
    """The first name of each dotted path, such as `u` in `u.sum`."""
    return [
        path.left.getFirstToken()
        for path in unit.find(Kind.ScopedName)
        if path.separator.rawText == "." and path.left.kind in NAMES
    ]


def refuse_system_call(word: Word) -> NoReturn:
    refuse(f"{word.text} reaches outside the design or controls the simulation.", word.token)


def _check_words(unit: DesignUnit) -> None:
    for word in unit.words:
        text = word.text
        # A halt is refused after elaboration, which shows whether it can run.
        if text[0] == "$" and not _PURE_FUNCTIONS.fullmatch(text) and text not in HALTS:
            refuse_system_call(word)
        if text.removeprefix("\\") == "randomize" and "randomize" not in unit.declared:
            refuse("`randomize` draws on random numbers that all designs share.", word.token)
        if text in _KEYWORDS:
            refuse(f"`{text}` {_KEYWORDS[text]}.", word.token)
        if text[0] in '\\"' and _AMBIGUOUS.match(text):
            refuse("tools disagree on where this name or string ends.", word.token)
