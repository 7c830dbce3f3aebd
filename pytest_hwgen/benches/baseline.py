"""What stands in place of a Python model where the problem's baseline is the golden model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_hwgen.core.errors import HarnessError


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """Makes the problem's baseline the model of a `Combinational`, `Clocked` or `Stream` bench.

    An answer must give the baseline's outputs: in the same cycle or, in a `Stream`, in the same
    order. Bits that the baseline leaves at X are not checked. After each reset, that includes
    whatever follows from a register that the reset does not set.

    Conditions are Verilog expressions of the ports and parameters. The prompt states them.

    Args:
        assume: A condition that the inputs keep to. It may read the outputs too.
        free: For each output that is not always checked, the condition under which it may have
            any value, or True.
        helpers: Verilog with registers or wires that the conditions read, such as a count of the
            cycles since a start. Reset those registers like the design's own.
        initial_values: For a design without a reset: the baseline's initial values count, so an
            answer needs them too. Otherwise its registers power up as X.

    Example:
        Clocked(Baseline(assume="!(push && full)", free={"data_out": "empty"}))
    """

    assume: str = ""
    free: Mapping[str, str | Literal[True]] = field(default_factory=dict)
    helpers: str = ""
    initial_values: bool = False

    def rules(self) -> str:
        """The prompt's words on the conditions."""
        sentences = [f"You may assume that `{self.assume}` always holds."] if self.assume else []
        for name, condition in self.free.items():
            when = "" if condition is True else f" while `{condition}` holds"
            sentences.append(f"`{name}` may have any value{when}.")
        if self.helpers:
            sentences.append(f"The signals in these conditions are defined by `{self.helpers}`")
        return " ".join(sentences)

    @property
    def golden(self) -> Any:
        """A `search.golden.Golden`, which steps the baseline. A problem's own copy has one."""
        raise HarnessError("A Baseline model works only as part of a Problem.")
