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

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system.process.server import Exit, Job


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
    def __init__(self, tool: str, root: Path) -> None:
        self._tool = tool
        sandbox = [*_bubblewrap(), "--bind", str(root), str(root)] if sandboxed() else []
        start = "from pytest_hwgen.system.process.server import serve; serve()"
        self._process = subprocess.Popen(
            [*sandbox, sys.executable, "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root,
            env=bare_environment(),
            start_new_session=True,  # Ctrl-C reaches the client alone, which then closes the pipe
        )
        self._jobs = cast(IO[bytes], self._process.stdin)
        self._exits = cast(IO[bytes], self._process.stdout)

    def submit(self, job: Job) -> Exit:
        try:
            self._jobs.write(pickle.dumps(job))
            self._jobs.flush()
            return cast(Exit, pickle.load(self._exits))
        except (BrokenPipeError, EOFError) as error:
            raise HarnessError(
                f"The process that runs {self._tool} died. Run `hwgen doctor` to check the tools."
            ) from error

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._jobs.close()
        self._process.wait()
        self._exits.close()


class _Pool:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Start empty. A forked copy of the client must not share its parent's servers."""
        self._lock = threading.Lock()
        self._root: Path | None = None
        self._idle: defaultdict[str, list[_Server]] = defaultdict(list)

    def root(self) -> Path:
        with self._lock:
            if self._root is None:
                self._root = Path(tempfile.mkdtemp(prefix="hwgen-")).resolve()
            return self._root

    @contextlib.contextmanager
    def server(self, tool: str) -> Iterator[_Server]:
        with self._lock:
            idle = self._idle[tool].pop() if self._idle[tool] else None
        server = idle or _Server(tool, self.root())
        try:
            yield server
        except BaseException:
            server.close()
            raise
        with self._lock:
            self._idle[tool].append(server)

    def close(self) -> None:
        for servers in self._idle.values():
            for server in servers:
                server.close()
        if self._root is not None:
            shutil.rmtree(self._root, ignore_errors=True)


pool = _Pool()
atexit.register(pool.close)
os.register_at_fork(after_in_child=pool.forget)
