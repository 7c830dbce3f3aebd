"""Kills or breaks each tool, or fills the disk, during a whole run."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from broken_tools import BREAK, KILL, sabotage
from small_problems import ADDER, edit, write_adder

pytestmark = pytest.mark.slow

ANSWERS = [
    edit(ADDER, "a + b", "b + a"),
    edit(ADDER, "a + b", "a inside {0} ? b : a + b"),  # Icarus needs Yosys's netlist of this
    edit(ADDER, "a + b", "a | b"),
]
OPTIONS = ["adder", "--hwgen-tasks=design-area", "--hwgen-scores=pass,eff", "--hwgen-k=1", "-n0"]

# Python runs this in each process of the run. slang and Yosys are libraries, which run in a fork
# of a server, and ABC is found by its path.
SITECUSTOMIZE = """
import os, signal, sys
tool, killed = {tool!r}, {killed!r}
def fail():
    os.kill(os.getpid(), signal.SIGKILL) if killed else os._exit(1)
def on_call(frame, event, argument):
    name = frame.f_globals.get("__name__", "")
    if name.startswith(f"pytest_hwgen.{{tool}}") and frame.f_code.co_name != "<module>":
        fail()
def spawn(path, words, *arguments, real=os.posix_spawn, **options):
    if any(word.endswith(tool) for word in words):
        words = ["sh", "-c", "kill -9 $$" if killed else "exit 1"]
    return real(path, words, *arguments, **options)
if sys.argv == ["-c"]:
    os.posix_spawn = spawn
    os.register_at_fork(after_in_child=lambda: sys.setprofile(on_call))
"""
IN_PYTHON = {"slang": "verilog.slang", "Yosys": "netlist.yosys", "ABC": "yosys-abc"}


def run(project, folder, model="file:answers.jsonl", prefix=(), **environment):
    """The exit status, each sample's status and figures, and the scores."""
    out = folder / "run"
    command = [sys.executable, "-m", "pytest", *OPTIONS, f"--hwgen-model={model}"]
    done = subprocess.run(
        [*prefix, *command, f"--hwgen-out={out}"],
        cwd=project,
        env=os.environ | {"HWGEN_CACHE": str(folder / "cache"), **environment},
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stdout
    assert done.stderr == ""
    rows = map(json.loads, (out / "samples.jsonl").read_text().splitlines())
    samples = [[row.get(key) for key in ("status", "area", "delay", "power")] for row in rows]
    return done.returncode, samples, json.loads((out / "report.json").read_text())["scores"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With a cache that knows the problem's own designs, so that a fault meets the answers."""
    folder = tmp_path_factory.mktemp("project")
    (write_adder(folder / "adder") / "area.sv").write_text(ADDER)
    lines = (
        json.dumps({"task_id": "adder", "task": "design-area", "completion": answer})
        for answer in ANSWERS
    )
    (folder / "answers.jsonl").write_text("\n".join(lines))
    run(folder, folder, "reference")
    return folder


@pytest.fixture(scope="module")
def undisturbed(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    shutil.copytree(project / "cache", folder / "cache")
    code, samples, scores = run(project, folder)
    assert [sample[0] for sample in samples] == ["pass", "pass", "mismatch"]
    assert code == 0 and all(samples[0]) and all(samples[1])  # noqa: PT018
    return code, samples, scores


def check(project, undisturbed, folder, disturbances):
    shutil.copytree(project / "cache", folder / "cache")
    for disturbance in disturbances:
        code, samples, _ = run(project, folder, **disturbance)
        assert code != 0
        assert "error" in [sample[0] for sample in samples]
        for sample, expected in zip(samples, undisturbed[1], strict=True):
            assert sample[0] == "error" or sample == expected
    assert run(project, folder) == undisturbed


@pytest.mark.parametrize("tool", ["slang", "ivlpp", "ivl", "vvp", "Yosys", "ABC"])
def test_a_tool_that_is_killed_or_broken_costs_the_model_nothing(
    project, undisturbed, tmp_path, tool
):
    def disturbance(killed):
        folder = tmp_path / f"fault-{killed}"
        if tool not in IN_PYTHON:
            return {"PATH": sabotage(folder, tool, KILL if killed else BREAK)}
        folder.mkdir()
        program = SITECUSTOMIZE.format(tool=IN_PYTHON[tool], killed=killed)
        (folder / "sitecustomize.py").write_text(program)
        return {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}

    check(project, undisturbed, tmp_path, [disturbance(killed) for killed in (True, False)])


def test_a_full_disk_costs_the_model_nothing(project, undisturbed, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = f'mount -t tmpfs -o size=16m tmpfs "{disk}" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("no small file system can be mounted here")

    def fills(name, file):
        path = sabotage(tmp_path / name, "ivl", f"cat /dev/zero > {file} 2> /dev/null")
        return {"prefix": prefix, "TMPDIR": str(disk), "PATH": path}

    # A filler in the tool's own folder is gone again before the next attempt.
    disturbances = [fills("briefly", "filler"), fills("for-good", "../filler")]
    check(project, undisturbed, tmp_path, disturbances)
