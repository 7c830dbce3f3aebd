"""Times work that is done in other processes. Linux only."""

import contextlib
import ctypes
import os
import resource
import subprocess
import tempfile
import time

PR_SET_CHILD_SUBREAPER = 36


def timed(work, *arguments) -> tuple[float, float]:
    """Seconds by the clock, and CPU-seconds."""
    # Bubblewrap leaves its sandbox an orphan, whose CPU time is counted only if we adopt it.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)

    def cpu_s():
        with contextlib.suppress(ChildProcessError):
            while os.wait():
                pass
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime + time.process_time()

    cpu_before, started = cpu_s(), time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started, cpu_s() - cpu_before


def cold(command, **environment) -> tuple[float, float]:
    """Times a command in an empty folder, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {"HWGEN_CACHE": f"{folder}/cache"} | environment
        return timed(
            lambda: subprocess.run(
                command, cwd=folder, env=settings, stdout=subprocess.DEVNULL, check=True
            )
        )
