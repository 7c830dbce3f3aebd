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


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""
    """Short enough to feed back to a model. It holds no path of the judging machine."""
    checks_passed: float = 0.0
    """The share of the bench's checks that held."""
    latency: int | None = None
    """In cycles, where the bench measures it."""
    via_netlist: bool = False
    """Icarus could not run the source, so the netlist that Yosys elaborates was judged."""

    @property
    def passed(self) -> bool:
        return self.status is Status.PASS
