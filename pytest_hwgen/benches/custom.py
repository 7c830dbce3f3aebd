"""The bench for a problem whose author writes the cocotb tests."""

import math
import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Metric

_PATH_LISTS = ("verilog_sources", "includes", "python_search")
_MEASURING = {
    Metric.DELAY: (
        "The score is that period times the number of cycles that the testbench's workload takes, "
        "so more cycles cost as much as a longer period."
    ),
    Metric.POWER: (
        "What counts is the energy for the testbench's workload, so a design saves nothing by "
        "taking more cycles for it."
    ),
}
_SEVERAL_CLOCKS = (
    "If there are several clock inputs, each is timed by itself, and the longest period counts."
)


@dataclass(frozen=True)
class Cocotb:
    """Judges by your own `@cocotb.test()` functions, with the answer as `dut`.

    The arguments from `module` on are those of cocotb-test's `run()`. A relative path starts at
    the problem's folder.

    Args:
        timing: What the prompt says on clock, reset and timing.
        cpu_s: CPU time for all the tests on one design under one seed, in seconds.
        seeds: The number of further seeds under which an answer must pass at the depth `deep`.
        clock: The clock inputs. By default those that clock the baseline's flops.
        reset: The reset inputs. By default those with a name like `rst_n` or `aresetn`. A netlist's
            outputs are not checked until the first reset is over.
        module: The Python modules that hold the tests. By default the problem's own file.
        toplevel: The top module. By default the one that nothing instantiates.
        verilog_sources: The baseline's files, in place of `baseline.sv`.
        parameters: Values for the top module's parameters.
        includes: Folders in which the baseline's `` `include `` files are found.
        defines: Macros for the baseline, each `NAME` or `NAME=value`.
        extra_env: Environment variables for the tests, which see none of yours.
        python_search: Folders in which the tests' modules are found, before the problem's.

    Raises:
        InputError: An argument has the wrong form.

    Example:
        Cocotb("`rst` is synchronous.", module="test_fifo", verilog_sources=["../rtl/fifo.v"])
    """

    timing: str = ""
    cpu_s: int = 20
    _: KW_ONLY
    seeds: int = 3
    clock: str | Sequence[str] | None = None
    reset: str | Sequence[str] | None = None
    module: str | Sequence[str] | None = None
    toplevel: str | None = None
    verilog_sources: Sequence[str | Path] = ()
    parameters: Mapping[str, int | str] = field(default_factory=dict)
    includes: Sequence[str | Path] = ()
    defines: Sequence[str] = ()
    extra_env: Mapping[str, str] = field(default_factory=dict)
    python_search: Sequence[str | Path] = ()

    def __post_init__(self) -> None:
        if isinstance(self.cpu_s, float) and 1 <= self.cpu_s < math.inf:
            object.__setattr__(self, "cpu_s", math.ceil(self.cpu_s))  # `ulimit` takes no fraction
        for name, least in (("cpu_s", 1), ("seeds", 0)):
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise InputError(f"`{name}` is {value!r}. Give a whole number from {least}.")
        for name in (*_PATH_LISTS, "defines"):
            value = getattr(self, name) or ()
            if isinstance(value, Mapping):
                raise InputError(f"`{name}` is a dict. Give a list of strings, as to cocotb-test.")
            items = [value] if isinstance(value, str | os.PathLike) else value
            object.__setattr__(self, name, tuple(map(str, items)))
        for name in ("clock", "reset", "module"):
            if (value := getattr(self, name)) is not None:
                names = value.replace(",", " ").split() if isinstance(value, str) else value
                object.__setattr__(self, name, tuple(names))
        variables = {name: str(value) for name, value in (self.extra_env or {}).items()}
        object.__setattr__(self, "extra_env", variables)

    def rules(self) -> str:
        return textwrap.dedent(self.timing).strip()

    def measuring(self, metric: Metric) -> str:
        """The prompt's words on how a design with a clock is measured."""
        return f"{_MEASURING.get(metric, '')} {_SEVERAL_CLOCKS}".lstrip()
