"""Finds the states of the machine in which a tool's result says nothing about a design.

A tiny design can survive a low `ulimit` or a nearly full disk, so these are checked directly.
"""

import os
import resource
from pathlib import Path

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system.process.limits import Limits

_MIN_FREE_BYTES = 1 << 20
_MIN_FREE_FILES = 16


def unwritable(cause: str | None) -> HarnessError:
    """The error for a temporary file that can't be written. It names no path, as it is shared."""
    return HarnessError(
        f"The temporary folder can't be written: {cause}. "
        "Free some space, raise `ulimit -f`, or set TMPDIR to another folder."
    )


def require_space(folder: Path) -> None:
    """Icarus and ABC ignore a failed write, so on a full disk even their success is unsound."""
    disk = os.statvfs(folder)
    # A file system that has no fixed number of blocks or files reports none at all.
    if (disk.f_blocks and disk.f_bavail * disk.f_frsize < _MIN_FREE_BYTES) or (
        disk.f_files and disk.f_favail < _MIN_FREE_FILES
    ):
        raise unwritable("its disk is full")


def require_limits(limits: Limits, used_cpu_s: float = 0.0) -> None:
    """For a tool that failed: raises if the user's `ulimit` gave it less than its own limits."""
    for kind, option, what, needed_mb in (
        (resource.RLIMIT_FSIZE, "-f", "file size", limits.file_mb),
        (resource.RLIMIT_AS, "-v", "memory", limits.memory_mb),
        (resource.RLIMIT_DATA, "-d", "memory", limits.memory_mb),
    ):
        if _allowed(kind, needed_mb << 20) < needed_mb << 20:
            raise HarnessError(
                f"A tool failed, and `ulimit {option}` allows it less than its {what} limit of "
                f"{needed_mb} MB. Raise `ulimit {option}`."
            )
    allowed_s = _allowed(resource.RLIMIT_CPU, limits.cpu_s)
    if allowed_s < limits.cpu_s and used_cpu_s > 0.8 * allowed_s:
        raise HarnessError(
            f"`ulimit -t` stopped a tool after {allowed_s} of its {limits.cpu_s} CPU-seconds. "
            "Raise `ulimit -t`."
        )


def _allowed(kind: int, wanted: int) -> int:
    """A child raises its limit to what it wants, unless the hard limit is lower."""
    soft, hard = resource.getrlimit(kind)
    return wanted if hard == resource.RLIM_INFINITY or hard >= wanted else soft
