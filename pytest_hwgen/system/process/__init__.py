"""The one place that starts processes.

Every tool that reads a model's text runs under limits on CPU time, memory and output, in a private
folder, with an environment that holds no secret, and inside bubblewrap where that works.
"""

from pytest_hwgen.system.process.blame import confirmed
from pytest_hwgen.system.process.client import Finished, ask, call, run
from pytest_hwgen.system.process.cores import spread, usable_cores
from pytest_hwgen.system.process.folders import scratch
from pytest_hwgen.system.process.limits import Crashed, Killed, LimitExceeded, Limits
from pytest_hwgen.system.process.pool import sandboxed

__all__ = [
    "Crashed",
    "Finished",
    "Killed",
    "LimitExceeded",
    "Limits",
    "ask",
    "call",
    "confirmed",
    "run",
    "sandboxed",
    "scratch",
    "spread",
    "usable_cores",
]
