"""Where a public suite's reference or testbench does more than its prompts ask for.

A problem without an entry is compared with its reference on all inputs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_hwgen.benches.stimulus import Stimulus
from pytest_hwgen.benches.wiring import ResetKind, Wiring


@dataclass(frozen=True)
class Erratum:
    why: str = ""
    """A clause in lower case, without a full stop."""
    broken: bool = False
    """The testbench fails answers that follow the prompt."""
    compared: bool = True
    """If not, the prompt leaves too much open for any difference to refute an answer."""
    power_up: Literal["stated", "unstated"] | None = None
    """What the prompt says of the reference's initial values. Only stated ones are checked."""
    measured: bool = True
    """The reference can be synthesised."""
    repair: tuple[str, str] | None = None
    """A pattern in the checked reference and its replacement, which lets Yosys read that."""
    reset: ResetKind | None = "either"
    """None for the kind that the reference has."""
    wiring: Wiring | None = None
    """In place of the clock and reset that the reference's netlist shows."""
    cycles: int = 1000
    """The longest run without a reset that is simulated."""

    stimulus: Stimulus | None = None

    # As in `Baseline`.
    assume: str = ""
    free: Mapping[str, str | Literal[True]] = field(default_factory=dict)
    helpers: str = ""

    view: str = ""
    """Verilog round both designs that takes out timing which the prompt leaves open.

    It may read `helpers`. Where it names `dut_PORT`, the design is connected to that and not to
    the port.
    """

    # As in `Clocked`, for a prompt that leaves the latency open.
    model: Callable[..., Any] | None = None
    latency: tuple[int, int] | None = None
    after_reset: Mapping[str, int] = field(default_factory=dict)


def register(declaration: str, value: str, clock: str = "posedge clk") -> str:
    """For `helpers` or `view`: a register that `rst_n` clears."""
    name = declaration.split()[-1]
    return (
        f"reg {declaration};\nalways @({clock} or negedge rst_n)\n"
        f"  if (!rst_n) {name} <= 0; else {name} <= {value};\n"
    )


def below(limit: int, *ports: str) -> Stimulus:
    """For an `assume` that few random inputs would meet."""
    return lambda rng: [{port: rng.randrange(limit) for port in ports}]
