import math
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.system import process

LIMITS = process.Limits(cpu_s=1, memory_mb=500, file_mb=1)


def run(*command):
    with process.scratch() as folder:
        return process.run(command, folder, limits=LIMITS)


def test_a_call_returns_its_result_from_a_private_folder():
    assert process.call(math.factorial, 5, limits=LIMITS) == 120
    first, second = (process.call(os.getcwd, limits=LIMITS) for _ in range(2))
    assert first != second
    assert not os.path.exists(first)  # noqa: PTH110


def test_a_call_that_raises_or_dies_is_a_fault_of_the_harness():
    with pytest.raises(HarnessError, match="ValueError"):
        process.call(math.factorial, -1, limits=LIMITS)
    with pytest.raises(process.Crashed):
        process.call(os.abort, limits=LIMITS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "limit"),
    [
        (["sh", "-c", "while :; do :; done"], "CPU time"),
        (["sh", "-c", "(while :; do :; done); exit $?"], "CPU time"),
        (["sh", "-c", "yes > file; exit $?"], "output limit of 1 MB"),
        (["yes"], "output limit of 1 MB"),
        ([sys.executable, "-c", "bytearray(1 << 30)"], "memory limit of 500 MB"),
    ],
)
def test_each_limit_is_named(command, limit):
    with pytest.raises(process.LimitExceeded, match=limit):
        run(*command)


def test_a_program_that_cannot_start_is_told_from_one_that_fails(tmp_path):
    with pytest.raises(HarnessError, match="absent could not be started"):
        run(tmp_path / "absent")
    assert run("sh", "-c", "exit 127").code == 127


def test_a_program_runs_under_exactly_its_limits():
    kinds = "resource.RLIMIT_CPU, resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_CORE"
    program = f"import resource; print(*(resource.getrlimit(kind)[0] for kind in ({kinds})))"
    assert run(sys.executable, "-c", program).output == "1 524288000 1048576 0\n"


@pytest.mark.slow
def test_waiting_uses_no_budget():
    assert run("sleep", "1.5").code == 0


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    "script",
    ["kill -9 $$", "kill -XCPU $$", "sh -c 'kill -9 $$'; exit 1", "sh -c 'kill $$'; exit 1"],
)
def test_a_kill_from_outside_is_not_taken_for_a_runaway(shell, script):
    with pytest.raises(process.Killed):
        run(shell, "-c", script)


@pytest.mark.skipif(not process.sandboxed(), reason="bubblewrap does not work here")
def test_the_sandbox_allows_no_write_outside_the_folder(tmp_path):
    assert run("touch", tmp_path / "outside").code != 0
    assert run("touch", "inside").code == 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_children_have_no_secret_and_leave_nothing_behind(tmp_path, ending):
    program = """
from pytest_hwgen.system import process
with process.scratch() as folder:
    process.run(["sleep", "60"], folder, limits=process.Limits(1))
"""
    environment = os.environ | {"SOME_API_KEY": "hush", "TMPDIR": str(tmp_path)}
    client = psutil.Popen(
        [sys.executable, "-c", program], env=environment, stderr=subprocess.DEVNULL
    )
    while True:
        assert client.poll() is None
        try:
            children = client.children(recursive=True)
            if any(child.name() == "sleep" for child in children):
                break
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.05)
    assert not any("hush" in child.environ().values() for child in children)

    client.send_signal(ending)
    client.wait()
    _, alive = psutil.wait_procs(children, timeout=30)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.iterdir()) == []
