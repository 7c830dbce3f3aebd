"""A small process that starts one limited child for each job on its standard input.

Forking gives each call a tool in a clean state, without the cost of importing it again. The end of
standard input means that the client is gone, however it died, and so ends the running job too.
"""

import contextlib
import errno
import gc
import os
import pickle
import resource
import select
import shlex
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_hwgen.core.errors import HarnessError, HwgenError
from pytest_hwgen.system.process.limits import Limits

OUTPUT_FILE = ".output"
RESULT_FILE = ".result"
LAUNCHER = "hwgen-launcher"
"""The output of a program that could not be started begins with this."""


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"


@dataclass(frozen=True)
class Program:
    command: list[str]
    environment: dict[str, str]

    def __str__(self) -> str:
        return shlex.join(self.command)


@dataclass(frozen=True)
class Job:
    work: Call | Program
    folder: Path
    limits: Limits

    @property
    def private_places(self) -> dict[str, str]:
        return {"HOME": str(self.folder), "TMPDIR": ".", "TMP": "."}


@dataclass(frozen=True)
class Exit:
    code: int
    """Negative for a signal."""
    cpu_s: float
    stuck: bool


def serve() -> None:
    environment = dict(os.environ)
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
        except EOFError:
            os._exit(0)  # the client waits for this, and unloading the tools takes a while
        ended = _supervise(job, environment)
        if ended is None:
            os._exit(0)
        pickle.dump(ended, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _supervise(job: Job, environment: dict[str, str]) -> Exit | None:
    ended, running = os.pipe()  # reads as closed once the child and its children have exited
    os.set_inheritable(running, True)
    output = os.open(job.folder / OUTPUT_FILE, os.O_WRONLY | os.O_APPEND)
    if isinstance(job.work, Call):
        child = _fork(job, job.work, output)
    else:
        child = _spawn(job, job.work, output, environment)
    os.close(output)
    os.close(running)
    ready, _, _ = select.select([ended, sys.stdin], [], [], job.limits.wall_s)
    os.close(ended)
    if ended not in ready:
        os.kill(child, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
    _, status, usage = os.wait4(child, 0)
    if sys.stdin in ready:
        return None
    return Exit(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, not ready)


def _spawn(job: Job, program: Program, output: int, environment: dict[str, str]) -> int:
    """A shell sets the limits. Forking Python for that would cost as much as a short simulation."""
    limits = job.limits
    # A limit above the host's own is refused, as in `_confine`.
    script = (
        f"{{ ulimit -t {limits.cpu_s + 1}; ulimit -S -t {limits.cpu_s}; ulimit -c 0;"
        f" ulimit -v {limits.memory_mb << 10}; ulimit -f {limits.file_mb << 11}; }} 2>/dev/null;"
        ' cd "$HOME" || exit 126; exec "$@"'
    )
    return os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", script, LAUNCHER, *program.command],
        environment | program.environment | job.private_places,
        file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, output, 1),
            (os.POSIX_SPAWN_DUP2, output, 2),
        ],
        setpgroup=0,
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],  # which Python ignores
    )


def _fork(job: Job, call: Call, output: int) -> int:
    gc.freeze()  # or a collection in the child would copy every page of the tool
    child = os.fork()
    if child == 0:
        try:
            _confine(job, output)
            (job.folder / RESULT_FILE).write_bytes(pickle.dumps(_result(call)))
            os._exit(0)
        except BaseException as error:
            os.write(2, f"{error!r}\n".encode())
        finally:
            os._exit(1)
    gc.unfreeze()
    return child


def _confine(job: Job, output: int) -> None:
    os.setpgid(0, 0)
    os.chdir(job.folder)
    os.environ.update(job.private_places)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    limits = job.limits
    for kind, soft, hard in (
        (resource.RLIMIT_CPU, limits.cpu_s, limits.cpu_s + 1),
        (resource.RLIMIT_AS, limits.memory_mb << 20, limits.memory_mb << 20),
        (resource.RLIMIT_FSIZE, limits.file_mb << 20, limits.file_mb << 20),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        # Refused where the host's own limit is lower, and for address space on macOS.
        with contextlib.suppress(ValueError):
            resource.setrlimit(kind, (soft, hard))


def _result(call: Call) -> object:
    try:
        return call.function(*call.arguments)
    except HwgenError as error:
        return error
    except MemoryError:
        os.write(2, b"out of memory\n")
        os._exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        # The message ends up in reports that get shared, so it names no folder.
        frames = traceback.extract_tb(error.__traceback__)[1:]
        places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-4:])
        return HarnessError(f"{call.function.__name__} raised {error!r} ({places})")
