"""Starts servers in the sandbox, one for each tool and busy thread."""

import atexit
import contextlib
import functools
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from pytest_hwgen.system.process.limits import Killed
from pytest_hwgen.system.process.server import Exit, Job

# Its input ends when we do, however that is: a forked worker runs no exit handler, and a killed
# process can't. A tool that is still being stopped may write a file after the first try.
_JANITOR = 'read -r _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }'


def sandboxed() -> bool:
    """Whether children run inside bubblewrap: no network, and no writes but to their folders."""
    return bool(_bubblewrap())


@functools.cache
def _bubblewrap() -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        return []
    prefix = [program, "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # It is often installed but not permitted, as in containers.
    with pool.no_fork():
        trial = subprocess.run(
            [*prefix, "true"], capture_output=True, env=bare_environment(), check=False
        )
    return prefix if trial.returncode == 0 else []


def bare_environment() -> dict[str, str]:
    """The search paths and nothing else of the user's, so no API key."""
    passed_on = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
    return {name: os.environ[name] for name in passed_on if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


class _Server:
    def __init__(self, tool: str, process: subprocess.Popen[bytes]) -> None:
        self._tool = tool
        self.process = process

    def submit(self, job: Job) -> Exit:
        jobs, exits, errors = _pipes(self.process)
        try:
            jobs.write(pickle.dumps(job))
            jobs.flush()
            return cast(Exit, pickle.load(exits))
        except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Killed(
                f"The process that runs {self._tool} died{f' ({said})' if said else ''}. "
                "Run `hwgen doctor` to check the tools."
            ) from error


class _Pool:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._root: Path | None = None
        self._idle: defaultdict[str, list[_Server]] = defaultdict(list)
        self._children: list[subprocess.Popen[bytes]] = []
        os.register_at_fork(
            before=lambda: self._lock.acquire(),
            after_in_parent=lambda: self._lock.release(),
            after_in_child=self._forget,
        )
        atexit.register(self._close)

    def no_fork(self) -> contextlib.AbstractContextManager[object]:
        """Held while a child starts. A fork at that moment would keep the child's pipes open."""
        return self._lock

    def root(self) -> Path:
        """The folder that holds this process's scratch folders."""
        with self._lock:
            if self._root is None:
                root = Path(tempfile.mkdtemp(prefix="hwgen-")).resolve()
                self._start(["/bin/sh", "-c", _JANITOR, str(root)], Path("/"))
                self._root = root
            return self._root

    @contextlib.contextmanager
    def server(self, tool: str) -> Iterator[_Server]:
        server = self._take(tool)
        try:
            yield server
        except BaseException:
            self._stop(server.process)
            raise
        with self._lock:
            self._idle[tool].append(server)

    def _take(self, tool: str) -> _Server:
        with self._lock:
            while self._idle[tool]:
                server = self._idle[tool].pop()
                if server.process.poll() is None:
                    return server
                self._stop(server.process)
            root = self.root()
            sandbox = [*_bubblewrap(), "--bind", str(root), str(root)] if sandboxed() else []
            start = "from pytest_hwgen.system.process.server import serve; serve()"
            return _Server(tool, self._start([*sandbox, sys.executable, "-c", start], root))

    def _start(self, command: list[str], folder: Path) -> subprocess.Popen[bytes]:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=bare_environment(),
                start_new_session=True,  # Ctrl-C reaches us alone, and we then close the pipe
            )
        except OSError as error:
            raise Killed(
                f"No process can be started: {error.strerror}. Check `ulimit -a` and free memory."
            ) from error
        self._children.append(process)
        return process

    def _stop(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            self._children.remove(process)
            for pipe in _pipes(process):
                with contextlib.suppress(BrokenPipeError):
                    pipe.close()
        process.wait()

    def _forget(self) -> None:
        """A forked copy starts its own children. Its parent's must still see their input end."""
        for process in self._children:
            _disconnect(process)
        self._lock = threading.RLock()
        self._root, self._idle, self._children = None, defaultdict(list), []

    def _close(self) -> None:
        with self._lock:
            for process in reversed(self._children):  # the janitor was the first
                _disconnect(process)
                process.wait()
            if self._root is not None:
                shutil.rmtree(self._root, ignore_errors=True)  # in case the janitor was killed


def _pipes(process: subprocess.Popen[bytes]) -> list[IO[bytes]]:
    return cast(list[IO[bytes]], [process.stdin, process.stdout, process.stderr])


def _disconnect(process: subprocess.Popen[bytes]) -> None:
    """Ends the pipes without `close`, which waits for any thread that is using them."""
    with open(os.devnull, "r+b") as null:  # noqa: PTH123
        for pipe in _pipes(process):
            os.dup2(null.fileno(), pipe.fileno(), inheritable=False)


pool = _Pool()
