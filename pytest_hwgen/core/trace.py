"""What a design's ports did in a simulation that it passed."""

from dataclasses import dataclass

from pytest_hwgen.core.verdict import Verdict


@dataclass(frozen=True)
class Trace:
    """Unsigned port values, one for each cycle.

    A cycle starts just after a rising clock edge, when the inputs change. The clock falls in the
    middle, and outputs are read just before the next rising edge. Before cycle 0 the clock is low.
    Without a clock, a cycle is one input vector.

    A bench's stimulus depends only on the outputs that it reads. So a netlist that repeats those
    outputs under these inputs passes the bench.
    """

    clock: str | None
    inputs: dict[str, list[int]]
    """Every input but the clock."""
    outputs: dict[str, list[int | None]]
    """None where the bench did not read the port."""
    workload: tuple[int, int]
    """The first cycle over which power is measured, and the one after the last.

    Every design of a problem does the same work in the same number of cycles here.
    """


@dataclass(frozen=True)
class SimulationResult:
    verdict: Verdict
    trace: Trace | None = None
    verilator: str = ""
    """Verilator's version, if it was tried on the design."""
