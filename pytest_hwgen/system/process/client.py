"""Hands a job to a server, and says how it ended."""

import logging
import os
import pickle
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.system.process import machine
from pytest_hwgen.system.process.folders import keep, scratch
from pytest_hwgen.system.process.limits import Crashed, Killed, LimitExceeded, Limits, OutOfTime
from pytest_hwgen.system.process.pool import bare_environment, pool
from pytest_hwgen.system.process.server import (
    LAUNCHER,
    OUTPUT_FILE,
    RESULT_FILE,
    Call,
    Job,
    Program,
)

T = TypeVar("T")

_OUTPUT_BYTES = 1 << 20
_OUT_OF_MEMORY = re.compile(r"bad_alloc|out of memory|Cannot allocate memory|MemoryError")
_DISK_FULL = re.compile(r"No space left on device|Disk quota exceeded")
_SIGNALS_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# How a shell, make and g++ report that a child of theirs got one of those.
_CHILD_KILLED = re.compile(r"(^|: +\d+ |\] |fatal error: )(Killed|Terminated|Hangup)\b", re.M)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finished:
    code: int
    """Negative for a signal."""
    output: str
    """The last megabyte of standard output and standard error."""
    cpu_s: float


def call(function: Callable[..., T], *arguments: Any, limits: Limits) -> T:
    """Run a module-level function in a fresh limited child, inside an empty private folder.

    The function's module is imported once, before the fork. A `HwgenError` that the function
    raises is raised here. So are `LimitExceeded` and `Crashed`.
    """
    with scratch() as folder:
        finished = _submit(Job(Call(function, arguments), folder, limits))
        if finished.code != 0 or not (folder / RESULT_FILE).exists():
            raise Crashed(finished.output[-4000:].strip() or f"exit status {finished.code}")
        result = pickle.loads((folder / RESULT_FILE).read_bytes())
        if isinstance(result, HwgenError):
            raise result
    return cast(T, result)


def run(
    command: Sequence[str | Path],
    folder: Path,
    *,
    limits: Limits,
    environment: Mapping[str, str] | None = None,
) -> Finished:
    """Run a program in a folder from `scratch()`. Raises `LimitExceeded`."""
    program = Program([str(word) for word in command], dict(environment or {}))
    finished = _submit(Job(program, folder, limits))
    if finished.code in (126, 127) and finished.output.startswith(LAUNCHER):
        cause = finished.output.strip().rpartition(": ")[2]
        raise HarnessError(
            f"{Path(command[0]).name} could not be started: {cause}. "
            "Run `hwgen doctor` to check the tools."
        )
    return finished


def ask(program: str, option: str) -> str:
    """What a program prints of itself, such as its version. That needs no server or sandbox."""
    try:
        with pool.no_fork():
            return subprocess.run(
                [program, option],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=bare_environment(),
                errors="replace",
                check=False,
            ).stdout
    except OSError as error:
        raise InputError(f"{program} can't be run: {error.strerror}. Install it again.") from error


def _submit(job: Job) -> Finished:
    tool = job.work.function.__module__ if isinstance(job.work, Call) else "programs"
    machine.require_space(job.folder)
    (job.folder / OUTPUT_FILE).write_bytes(b"")  # here, where a failure can be reported
    try:
        with pool.server(tool) as server:
            ended = server.submit(job)
    except Killed:
        machine.require_limits(job.limits)
        raise
    _log.debug("%s: exit status %d after %.3f CPU-seconds", job.work, ended.code, ended.cpu_s)
    with (job.folder / OUTPUT_FILE).open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _OUTPUT_BYTES))
        finished = Finished(ended.code, file.read().decode(errors="replace"), ended.cpu_s)
    machine.require_space(job.folder)
    if ended.stuck:
        raise HarnessError(f"A tool made no progress for {job.limits.wall_s:.0f} s. Run again.")
    if finished.code != 0:
        keep(job.folder, str(job.work))
        machine.require_limits(job.limits, finished.cpu_s)
        _raise_if_cut_short(finished, job)
    return finished


def _raise_if_cut_short(finished: Finished, job: Job) -> None:
    limits, killed_by, last_output = job.limits, -finished.code, finished.output[-2000:]
    # The shell inside iverilog reports a signal as 128 + its number. But so many errors give that
    # status too, so it counts only if the limit was in reach.
    reported = finished.code - 128
    if killed_by == signal.SIGPROF or finished.cpu_s >= limits.cpu_s * (
        0.5 if signal.SIGXCPU in (killed_by, reported) else 1
    ):
        raise OutOfTime("CPU time limit")
    if killed_by == signal.SIGXFSZ or (
        reported == signal.SIGXFSZ
        and any(path.stat().st_size >= limits.file_mb << 20 for path in job.folder.iterdir())
    ):
        raise LimitExceeded(f"output limit of {limits.file_mb} MB")
    if full := _DISK_FULL.search(last_output):
        raise machine.unwritable(full[0])
    if _OUT_OF_MEMORY.search(last_output):
        raise LimitExceeded(f"memory limit of {limits.memory_mb} MB")
    if killed_by in (*_SIGNALS_FROM_OUTSIDE, signal.SIGXCPU):
        raise Killed(f"A tool was killed by {signal.Signals(killed_by).name}. Run again.")
    if isinstance(job.work, Program) and _CHILD_KILLED.search(last_output):
        raise Killed(f"A part of {Path(job.work.command[0]).name} was killed. Run again.")
