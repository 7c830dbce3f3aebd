"""The bench for a problem whose author writes the cocotb tests."""

import textwrap
from dataclasses import dataclass


@dataclass(frozen=True)
class Cocotb:
    """Judges by the `@cocotb.test()` functions in the problem's own file.

    Args:
        timing: What the prompt says on clock, reset and timing.
        cpu_s: CPU time for all the tests on one design, in seconds.

    Example:
        Cocotb(timing="`rst_n` is an asynchronous reset, active low.")
    """

    timing: str = ""
    cpu_s: int = 20

    def rules(self) -> str:
        return textwrap.dedent(self.timing).strip()
