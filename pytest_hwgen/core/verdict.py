"""What the judge says of one answer."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PASS = "pass"
    NO_CODE = "no_code"
    TRUNCATED = "truncated"
    COMPILE_ERROR = "compile_error"
    WRONG_INTERFACE = "wrong_interface"
    FORBIDDEN = "forbidden"
    MISMATCH = "mismatch"
    TIMEOUT = "timeout"
    ERROR = "error"  # not the model's fault


class Evidence(StrEnum):
    """What a pass rests on."""

    PROVED = "proved"  # every input was tried, or there is a proof
    SEARCHED = "searched"
    BENCH = "bench"  # no more was possible or asked for


class Depth(StrEnum):
    DEEP = "deep"  # the search follows the bench
    BENCH = "bench"


@dataclass(frozen=True)
class Checking:
    """How answers are checked."""

    depth: Depth = Depth.DEEP
    seed: int = 0
    """Another seed gives other stimulus, but the same workload for power."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""
    """Short enough to feed back to a model. It holds no path of the judging machine."""
    checks_passed: float = 0.0
    """The share of the bench's checks that held."""
    latency: int | None = None
    """In cycles, where the bench measures it."""
    interval: float | None = None
    """For a pass of a shared bench: the mean cycles between the results of back-to-back inputs."""
    via_netlist: bool = False
    """Icarus could not run the source, so the netlist that Yosys elaborates was judged."""
    passed_bench: bool = False
    """The problem's own testbench passed, whatever the search then found."""
    evidence: Evidence | None = None
    """Only for a pass."""
    cycles_checked: int | None = None
    """The cycles or vectors that were compared, where the testbench tells."""
    search_note: str = ""
    """Why the search could do less than usual."""
    agreement: float | None = None
    """For a failure of a shared bench: how far the outputs follow the expected ones, up to 1."""

    @property
    def passed(self) -> bool:
        return self.status is Status.PASS
