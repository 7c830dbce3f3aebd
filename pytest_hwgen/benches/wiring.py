"""Which of a design's ports are its clock, reset and handshake.

Scripts and the search know those ports only by their roles, and a reset is 1 while it is asserted.
Only the simulation's harness, the search's reading of a netlist, and messages use the real names.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from pytest_hwgen.core.errors import InputError

# No port can have such a name.
CLOCK, RESET = "$clock", "$reset"
IN_VALID, IN_READY, OUT_VALID, OUT_READY = "$in_valid", "$in_ready", "$out_valid", "$out_ready"
HANDSHAKE_INPUTS = (IN_VALID, OUT_READY)
HANDSHAKE_OUTPUTS = (IN_READY, OUT_VALID)

ResetKind = Literal["either", "synchronous", "asynchronous"]


@dataclass(frozen=True)
class Reset:
    """The reset port of a `Clocked` or `Stream` bench.

    Args:
        name: The port's name.
        active_low: The design is reset while the port is 0.
        kind: With "asynchronous" the clock stops during a reset, so a synchronous one fails. With
            "synchronous" the port also pulses between clock edges, so an asynchronous one fails.
            With "either" the prompt asks for a synchronous reset, and both pass.

    Raises:
        InputError: `kind` is none of those.

    Example:
        Clocked(Counter, clock="clk_i", reset=Reset("rst_ni", active_low=True, kind="asynchronous"))
    """

    name: str
    _: KW_ONLY
    active_low: bool = False
    kind: ResetKind = "either"

    def __post_init__(self) -> None:
        if self.kind not in get_args(ResetKind):
            kinds = ", ".join(map(repr, get_args(ResetKind)))
            raise InputError(f"A Reset can't be of kind {self.kind!r}. Give one of {kinds}.")


@dataclass(frozen=True)
class Wiring:
    names: tuple[tuple[str, str], ...] = ()
    """Each role that a port has, and that port's name."""
    reset: Reset | None = None

    @classmethod
    def of(cls, clock: str, reset: Reset | str | None, *handshake: tuple[str, str]) -> "Wiring":
        reset = Reset(reset) if isinstance(reset, str) else reset
        resets = [(RESET, reset.name)] if reset else []
        return cls(((CLOCK, clock), *resets, *handshake), reset)

    @property
    def clock(self) -> str | None:
        return dict(self.names).get(CLOCK)

    @property
    def lacks_reset(self) -> bool:
        """Scripts then have a reset that reaches no port. To the search it is a new power-up."""
        return self.clock is not None and self.reset is None

    @property
    def active_low(self) -> bool:
        return self.reset is not None and self.reset.active_low

    @property
    def stops_clock(self) -> bool:
        """Whether a cycle with a reset ends without a rising edge."""
        return self.reset is not None and self.reset.kind == "asynchronous"

    @property
    def glitches(self) -> bool:
        """Whether the reset is asserted for a moment in every cycle, while the clock is high."""
        return self.reset is not None and self.reset.kind == "synchronous"

    def role(self, name: str) -> str:
        """What a script calls the port."""
        return next((role for role, declared in self.names if declared == name), name)

    def name(self, role: str) -> str:
        """What the design calls the port."""
        return dict(self.names).get(role, role)

    def level(self, role: str, value: int) -> int:
        """The port's value, for a script's."""
        return value ^ (role == RESET and self.active_low)

    def rules(self) -> str:
        """The prompt's words on clock and reset."""
        timing = (
            f"Inputs change just after the rising edge of `{self.clock}`, and outputs are read "
            "just before the next one."
        )
        if self.reset is None:
            return f"{timing} There is no reset. Registers without initial values power up unknown."
        level = "low" if self.active_low else "high"
        kind = "an asynchronous" if self.stops_clock else "a synchronous"
        return (
            f"{timing} `{self.reset.name}` is {kind} reset, active {level}. It can come at any "
            f"time and may last only one cycle{self._demand(', and ')}. Outputs are ignored while "
            f"it is {level}. Registers power up unknown."
        )

    def reminder(self) -> str:
        """For the end of a failure's message, since the wrong kind of reset shows only later."""
        demand = self._demand(f" (`{self.name(RESET)}` is the reset, and ")
        return demand and f"{demand})"

    def _demand(self, opening: str) -> str:
        if self.stops_clock:
            return f"{opening}it must act without a clock edge"
        return f"{opening}its pulses between clock edges must do nothing" if self.glitches else ""
