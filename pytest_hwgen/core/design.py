"""Verilog that has been checked, in the one form that every tool reads."""

import itertools
from dataclasses import dataclass

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.ports import Port


@dataclass(frozen=True)
class Interface:
    """What an answer has to fit."""

    top: str
    ports: tuple[Port, ...]
    header: str
    """From `module` to the semicolon after the ports. It completes a reply that is only a body."""
    given: str = ""
    """Modules that the answer may instantiate without repeating them."""
    parameters: tuple[tuple[str, str], ...] = ()
    """Names and numbers that replace the defaults of those parameters that the top module has."""
    exact_widths: bool = True
    """False where the model is not shown the header, and so the testbench alone can judge them."""
    original: str = ""
    """The name of a module that the prompt shows, but that the answer must not instantiate."""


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
    """The offsets in `source` of each module's name, declared or used, and of paths' heads."""
    needs_own_simulation: bool = False
    """It declares names outside its modules, so it can't be compiled beside another design."""
    needs_netlist: bool = False
    """Icarus would compile it and then get it wrong, so its netlist is the one to simulate."""
    parameters: tuple[str, ...] = ()
    """The parameters in the top module's header that an instance can override."""

    @property
    def key(self) -> str:
        return digest(self.top, self.source)

    def prefixed(self, prefix: str) -> str:
        """The source with every module renamed, so that it clashes with no other."""
        bounds = (0, *self.module_names, len(self.source))
        return prefix.join(self.source[a:b] for a, b in itertools.pairwise(bounds))
