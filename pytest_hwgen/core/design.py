"""A checked design, in the one form that every tool reads, and the interface that it must fit."""

import itertools
import re
from dataclasses import dataclass, field

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.ports import Port

Parameters = tuple[tuple[str, str], ...]
"""The name of each parameter that is set, and its value as Verilog text."""


def described(parameters: Parameters) -> str:
    return ", ".join(f"{name}={value}" for name, value in parameters) or "the default parameters"


def without_comments(source: str) -> str:
    """A rough cut, which takes `//` in a string for a comment. Never for what is judged."""
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", source, flags=re.DOTALL)


@dataclass(frozen=True)
class Header:
    """A module's header with its parameters, as a prompt shows it."""

    text: str
    declarations: str = ""
    """The packages and other declarations outside the module that it uses."""
    settable: tuple[str, ...] = ()
    """The parameters that an instance can override."""
    values: dict[str, int | str] = field(default_factory=dict)
    """The value of each settable parameter that is not a type, at one parameter set."""


@dataclass(frozen=True)
class Interface:
    """The top module's name and ports, and what else a problem sets for its answers."""

    top: str
    ports: tuple[Port, ...]
    header: str
    """From `module` to the semicolon after the ports. It completes a reply that is only a body."""
    given: str = ""
    """Modules that the answer may instantiate without repeating them."""
    parameters: Parameters = ()
    """The parameters that the testbench sets, if the top module has them."""
    exact_widths: bool = True
    """Whether port widths are checked. They aren't where the prompt doesn't show the header."""
    original: str = ""
    """The name of a module that the prompt shows, but that the answer must not instantiate."""
    settable: tuple[str, ...] = ()
    """Parameters that the top module must have, and that an instance must be able to override."""
    others: tuple["Interface", ...] = ()
    """The interface at each further parameter set of the problem."""
    files: tuple[str, ...] = ()
    """The answer is these files of a project, and `given` the rest, which it can't replace.

    The top module may be in either, and may have any ports.
    """


@dataclass(frozen=True)
class Design:
    """Preprocessed, self-contained source with nothing but what the top module reaches.

    It has no comments, attributes, delays, assertions or printing, and cannot reach outside itself.
    Answers that differ only in those, or in white space, give equal designs.
    """

    top: str
    source: str
    ports: tuple[Port, ...]
    module_names: tuple[int, ...] = ()
    """Offsets in `source` of module names, and of the first name in each hierarchical path."""
    needs_own_simulation: bool = False
    """It declares names outside its modules, so it can't be compiled beside another design."""
    needs_netlist: bool = False
    """Icarus would compile the source but simulate it wrongly, so its netlist is simulated."""
    parameters: tuple[str, ...] = ()
    """The parameters in the top module's header that an instance can override."""
    others: tuple["Design", ...] = ()
    """The design at each further parameter set. Each has its set's values as its defaults."""

    @property
    def key(self) -> str:
        """A hash that identifies the design in caches."""
        return digest(self.top, self.source)

    def prefixed(self, prefix: str) -> str:
        """The source with every module renamed, so that it clashes with no other."""
        bounds = (0, *self.module_names, len(self.source))
        return prefix.join(self.source[a:b] for a, b in itertools.pairwise(bounds))


BLACK_BOX_PIN = "black_box_pin"
"""The one port of a black box's stub. Each connection to the box has an instance of that stub."""

KNOWN_GOOD = Design(
    "inverter",
    "module inverter(input a, output y); assign y = !a; endmodule",
    (Port("a", "input", 1), Port("y", "output", 1)),
    (len("module "),),
)
"""A tool that fails on this is broken, so its failure on an answer is not the answer's fault."""
