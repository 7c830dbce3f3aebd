"""Runs the user's own command line, with the user's own environment and no sandbox."""

import contextlib
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, cast

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system.process.limits import LimitExceeded

_ERROR_BYTES = 8000
_POLL_S = 0.05

# Nothing is ever written to the lifeline. It reads as closed once we are gone, however we died,
# and the watcher then ends the whole process group.
_WATCHED = """
(read -r _ </dev/fd/"$2"; kill -KILL 0) >/dev/null 2>&1 &
/bin/sh -c "$1"
status=$?
{ kill $!; wait; } 2>/dev/null
exit $status
"""


@dataclass(frozen=True)
class Completed:
    code: int
    output: str
    errors: str
    """The end of standard error."""


class Shell:
    """Runs commands from any number of threads, until it is closed."""

    def __init__(self, *, wall_s: float, output_mb: int) -> None:
        self._wall_s = wall_s
        self._output_mb = output_mb
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def run(self, command: str, stdin: str, environment: Mapping[str, str]) -> Completed:
        """Raises `LimitExceeded`. Whatever the command leaves running is ended with it."""
        with contextlib.ExitStack() as stack:
            # A file, unlike a pipe, can't block on a command that never reads it.
            given = stack.enter_context(tempfile.TemporaryFile())
            given.write(stdin.encode())
            given.seek(0)
            lifeline, held = os.pipe()
            stack.callback(os.close, lifeline)
            stack.callback(os.close, held)
            with self._lock:
                if self._closed:
                    raise HarnessError("The run was stopped.")
                process = subprocess.Popen(
                    ["/bin/sh", "-c", _WATCHED, "sh", command, str(lifeline)],
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env={**os.environ, **environment},
                    pass_fds=[lifeline],
                    start_new_session=True,
                )
                self._running.add(process)
            stack.enter_context(process)
            stack.callback(self._end, process)
            return self._collect(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            running = list(self._running)
        for process in running:
            self._end(process)

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            if process in self._running:
                self._running.remove(process)
                # macOS refuses to signal a group that holds only zombies.
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _collect(self, process: subprocess.Popen[bytes]) -> Completed:
        deadline = time.monotonic() + self._wall_s
        output, errors = bytearray(), bytearray()
        with selectors.DefaultSelector() as pipes:
            pipes.register(cast(IO[bytes], process.stdout), selectors.EVENT_READ, output)
            pipes.register(cast(IO[bytes], process.stderr), selectors.EVENT_READ, errors)
            while pipes.get_map():
                # The pipes stay open for as long as anything that the command left behind lives.
                exited = process.poll() is not None
                ready = pipes.select(_POLL_S)
                if exited:
                    self._end(process)
                    if not ready:
                        break
                for pipe, _ in ready:
                    if chunk := os.read(pipe.fd, 1 << 16):
                        pipe.data.extend(chunk)
                    else:
                        pipes.unregister(pipe.fileobj)
                del errors[:-_ERROR_BYTES]
                if len(output) > self._output_mb << 20:
                    raise LimitExceeded(f"output limit of {self._output_mb} MB")
                if time.monotonic() > deadline:
                    raise LimitExceeded(f"time limit of {self._wall_s:g} s")
        return Completed(
            process.wait(), output.decode("utf-8-sig", "replace"), errors.decode(errors="replace")
        )
