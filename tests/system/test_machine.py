"""Odd machines and odd callers. Each test runs in a Python of its own."""

import logging
import os
import subprocess
import sys

import pytest
from processes import eventually

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system import cache, process

slow = pytest.mark.slow

PRELUDE = """
import os, sys, threading, time, multiprocessing
from pytest_hwgen import HwgenError
from pytest_hwgen.system import process
sys.excepthook = lambda kind, error, _: print(kind.__name__, error)
def run(*command, cpu_s=10):
    with process.scratch() as folder:
        return process.run(command, folder, limits=process.Limits(cpu_s)).code
"""


def python(program, temporary, before=":"):
    command = ["sh", "-c", f'{before}; exec "$0" -c "$1"', sys.executable, PRELUDE + program]
    environment = os.environ | {"TMPDIR": str(temporary), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    return done.stdout


@slow
@pytest.mark.skipif(
    os.geteuid() == 0 and not process.sandboxed(), reason="root may raise its own limits"
)
@pytest.mark.parametrize(
    ("limit", "command"),
    [
        ("-f 8", "'sh', '-c', 'head -c 100000 /dev/zero > file'"),
        ("-v 400000", "sys.executable, '-c', 'bytearray(500 << 20)'"),
        ("-t 2", "'sh', '-c', 'while :; do :; done'"),
    ],
)
def test_the_users_low_ulimit_is_not_taken_for_the_tools_limit(tmp_path, limit, command):
    said = python(f"print(run('true')); run({command})", tmp_path, f"ulimit {limit}")
    assert said.startswith("0\nHarnessError ")
    assert said.endswith(f"Raise `ulimit {limit[:2]}`.\n")


@slow
def test_a_file_that_we_cannot_write_gives_one_line(tmp_path):
    program = "with process.scratch() as folder: (folder / 'big').write_bytes(bytes(100_000))"
    said = python(program, tmp_path, "ulimit -f 8")
    assert said.startswith("HarnessError The temporary folder can't be written: File too large.")


@slow
def test_a_fork_beside_a_busy_thread_neither_blocks_exit_nor_disturbs_it(tmp_path):
    program = """
busy = threading.Thread(target=lambda: print(run("sh", "-c", ": > here; sleep 1; test -e here")))
busy.start()
import glob
while not glob.glob(os.environ["TMPDIR"] + "/*/*/here"):
    time.sleep(0.01)
if os.fork() == 0:
    sys.exit()
parent_lives, held = os.pipe()
if os.fork() == 0:
    os.close(held)
    os.read(parent_lives, 1)
    os._exit(0)
busy.join()
"""
    assert python(program, tmp_path) == "0\n"


@slow
def test_forked_workers_leave_no_temporary_folder(tmp_path):
    program = """
with multiprocessing.get_context("fork").Pool(2) as workers:
    print(workers.map(run, ["true"] * 4))
"""
    assert python(program, tmp_path) == "[0, 0, 0, 0]\n"
    assert eventually(lambda: not any(tmp_path.iterdir()), timeout_s=10)


@slow
def test_a_server_that_was_killed_while_idle_is_replaced(tmp_path):
    program = """
import psutil
run("true")
children = psutil.Process().children(recursive=True)
for child in children:
    child.kill()
while any(c.is_running() and c.status() != "zombie" for c in psutil.Process().children()):
    time.sleep(0.01)
print(run("true"))
"""
    assert python(program, tmp_path) == "0\n"
    assert not any(tmp_path.iterdir())


def test_a_user_without_a_home_is_told_to_name_a_cache(monkeypatch):
    def nobody(uid):
        raise KeyError(uid)

    for name in ("HOME", "XDG_CACHE_HOME", "HWGEN_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", nobody)
    with pytest.raises(InputError, match=r"no home folder.*Set HWGEN_CACHE"):
        cache.folder()


def test_a_cache_that_cannot_be_written_gives_one_line(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HWGEN_CACHE", str(tmp_path / "file"))
    numbers = cache.Cache("numbers", int, ())
    with pytest.raises(InputError, match="Set HWGEN_CACHE"):
        numbers.fetch("key", lambda: 1)
    with pytest.raises(InputError, match="Set HWGEN_CACHE"), numbers.lock("key"):
        pass


def test_commands_are_logged_and_a_failed_tools_folder_can_be_kept(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HWGEN_KEEP_FAILED", str(tmp_path))
    with caplog.at_level(logging.DEBUG, "pytest_hwgen"):
        for script in ("echo fine > file", "echo why; echo lost > file; exit 3"):
            with process.scratch() as folder:
                process.run(["sh", "-c", script], folder, limits=process.Limits(1))
    [kept] = tmp_path.iterdir()
    assert [(kept / name).read_text() for name in ("file", ".output")] == ["lost\n", "why\n"]
    assert script in (kept / ".command").read_text()
    assert "sh -c 'echo fine > file': exit status 0 after 0." in caplog.text
    assert f"kept in {kept}" in caplog.text
