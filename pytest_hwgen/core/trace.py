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
class Recording:
    """The ports under an author's own cocotb tests, which may change any input at any time.

    A step is a set of inputs that change together. One moment can have several steps: a clock
    edge, and then what the tests drive in answer to it.
    """

    ports: tuple[str, ...]
    changes: bytes
    """Lines, compressed by zlib. Each is a port's index and its new bits, or `#` and a time in ps.

    A time ends a step. The step's inputs come before it, and the outputs after the moment's last.
    """
    reads: dict[str, list[int] | None]
    """For each output, the number of steps before each read. None if it was watched throughout."""
    workloads: list[tuple[int, int]]
    """The first step of each marked stretch, and the one after its last."""
    results: int
    """The number of results that those stretches yield."""
    clocks: tuple[str, ...] = ()
    resets: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()
    """The outputs that may depend on initial values."""


@dataclass(frozen=True)
class SimulationResult:
    verdict: Verdict
    trace: Trace | Recording | None = None
    verilator: str = ""
    """Verilator's version, if it was tried on the design."""
