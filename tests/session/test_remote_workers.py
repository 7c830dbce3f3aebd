import json
import socket
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("few_plugins")]

ARGUMENTS = [
    "--hwgen-model=demo",
    "--hwgen-samples=3",
    "--hwgen-scores=pass,eff",
    "-k",
    "trailing_zeros and (area or generate)",
]

SERVER = """
import socket, sys
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
listener = socket.socket(fileno=int(sys.argv[1]))
socketserver.execmodel = get_execmodel("thread")
socketserver.startserver(listener, loop=False)
"""


@pytest.fixture
def servers(tmp_path_factory, monkeypatch):
    """Two xdist socket servers on loopback, each with a folder and a cache of its own."""
    started, addresses = [], []
    for _ in range(2):
        folder = tmp_path_factory.mktemp("remote")
        with socket.create_server(("127.0.0.1", 0)) as listener, monkeypatch.context() as patch:
            patch.setenv("HWGEN_CACHE", str(folder / "cache"))
            command = [sys.executable, "-c", SERVER, str(listener.fileno())]
            started.append(subprocess.Popen(command, cwd=folder, pass_fds=[listener.fileno()]))
            addresses.append(f"socket=127.0.0.1:{listener.getsockname()[1]}//chdir={folder}")
    yield addresses
    for server in started:
        server.kill()
        server.wait()


def test_a_worker_with_another_simulator_is_refused_before_any_request(pytester):
    other = pytester.mkdir("other") / "vvp"
    other.write_text("#!/bin/sh\necho Icarus Verilog runtime version 99.0\n")
    other.chmod(0o755)
    result = pytester.runpytest_subprocess(
        "--hwgen-model=cmd:touch asked",
        "--hwgen-scores=pass",
        "-k=trailing_zeros",
        "-d",
        f"--tx=popen//env:PATH={other.parent}",
    )
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*A worker has iverilog 99.0, and this machine 1*"])
    assert not (pytester.path / "asked").exists()


def test_remote_workers_give_the_scores_of_a_plain_run(pytester, servers):
    pytester.runpytest_subprocess(*ARGUMENTS, "--hwgen-out=plain")
    remote = [word for address in servers for word in ("--tx", address)]
    result = pytester.runpytest_subprocess(*ARGUMENTS, "--hwgen-out=remote", "-d", *remote, "-v")
    assert result.ret == 0
    assert all(f"[gw{number}] [" in result.stdout.str() for number in (0, 1))
    plain, spread = (
        json.loads((pytester.path / name / "report.json").read_text())
        for name in ("plain", "remote")
    )
    assert spread["scores"] == plain["scores"]
    assert spread["samples"] == 9
