"""Whole runs against a server that fails, and runs that are cut short."""

import collections
import contextlib
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from loopback import (
    NO_QUOTA,
    PASSING_FAULTS,
    Loopback,
    bad_key,
    chat,
    error,
    only_new_settings,
)
from processes import ended, eventually, pid_in

pytestmark = pytest.mark.slow

KEY = "opensesame-opensesame"
GATES = {"both": "&", "either": "|", "differ": "^"}
SAMPLES = 8
STATUSES = ("pass", "mismatch", "no_code", "truncated")
KILLS = int(os.environ.get("HWGEN_TEST_KILLS", "2"))
PROBLEM = """
from pytest_hwgen import Combinational, Problem

test_{name} = Problem("Give a {gate} b.", Combinational(lambda a, b: {{"y": a {gate} b}}))
"""


def design(name, gate):
    ports = "input [1:0] a, input [1:0] b, output [1:0] y"
    return f"module {name}({ports});\n  assign y = a {gate} b;\nendmodule\n"


def steady(request):
    """The seed decides which of `STATUSES` the reply earns."""
    name = re.search(r"module (\w+) ?\(", request.prompt)[1]
    return [
        chat(f"```verilog\n{design(name, GATES[name])}```"),
        chat(design(name, "+"), usage=None),
        chat("I would rather not.", reasoning_content=design(name, GATES[name])),
        chat(None, "length"),
    ][request.seed % 4]


class Project:
    def __init__(self, pytester, server):
        self.pytester, self.server = pytester, server
        self.out = pytester.path / "run"
        self.model = ["--hwgen-model=openai:m", f"--hwgen-base-url={server.url}"]
        for name, gate in GATES.items():
            folder = pytester.path / "mine" / name
            folder.mkdir(parents=True)
            (folder / "baseline.sv").write_text(design(name, gate))
            (folder / f"test_{name}.py").write_text(PROBLEM.format(name=name, gate=gate))

    def arguments(self, *more):
        scope = ["--hwgen-tasks=generate", "--hwgen-scores=pass", f"--hwgen-samples={SAMPLES}"]
        out = [] if self.out.parent.name == "hwgen-runs" else [f"--hwgen-out={self.out}"]
        return ["mine", *self.model, *scope, "--hwgen-k=1,5", *out, *more]

    def run(self, *more):
        with self.asking_for_nothing_stored():
            return self.pytester.runpytest_subprocess(*self.arguments(*more), timeout=600)

    @contextlib.contextmanager
    def running(self, *more):
        command = [sys.executable, "-m", "pytest", *self.arguments(*more)]
        with self.asking_for_nothing_stored(), (self.pytester.path / "output").open("w") as output:
            run = self.pytester.popen(command, output, subprocess.STDOUT, start_new_session=True)
            try:
                yield run
            finally:
                run.kill()
                run.wait()

    @contextlib.contextmanager
    def asking_for_nothing_stored(self):
        stored = {
            row["sent"]["seed"] for row in self.rows("answers") if row["delivery"] != "failed"
        }
        before = len(self.server.requests)
        yield
        assert not stored & {request.seed for request in self.server.requests[before:]}

    def rows(self, name):
        path = self.out / f"{name}.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def scores(self):
        return json.loads((self.out / "report.json").read_text())["scores"]

    def assert_as_undisturbed(self):
        """Each sample has the status that its seed calls for, and the score follows from them."""
        answers = self.rows("answers")
        assert len(answers) == len(GATES) * SAMPLES
        expected = {(a["task_id"], a["index"]): STATUSES[a["sent"]["seed"] % 4] for a in answers}
        assert {(s["task_id"], s["index"]): s["status"] for s in self.rows("samples")} == expected
        correct = list(expected.values()).count("pass")
        assert self.scores()["generate"]["pass@1"]["value"] == pytest.approx(correct / len(answers))
        assert set(expected.values()) == set(STATUSES)

    def files_that_hold(self, text):
        files = (path for path in self.pytester.path.rglob("*") if path.is_file())
        return [path.name for path in files if text.encode() in path.read_bytes()]


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    # Other plugins would add a second to each of these many starts.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_hwgen.plugin,xdist.plugin")
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with Loopback(steady) as server:
        yield Project(pytester, server)
    signal.signal(signal.SIGINT, inherited)


def family(run):
    return psutil.Process(run.pid).children(recursive=True)


def test_a_server_that_stumbles_in_every_way_changes_no_score(project):
    settings = ["--hwgen-preset=creativeval", f"--hwgen-concurrency={len(PASSING_FAULTS)}"]
    assert project.run(*settings).ret == 0
    project.assert_as_undisturbed()
    undisturbed = project.scores()

    faults = list(PASSING_FAULTS.values())
    turns = collections.defaultdict(lambda: [faults.pop()] if faults else [])
    lock = threading.Lock()

    def stumbling(request):
        with lock:
            own = turns[request.seed]
            return only_new_settings(request) or (own.pop() if own else steady(request))

    project.server.respond, project.out = stumbling, project.out.with_name("stumbled")
    result = project.run(*settings)
    assert (result.ret, faults) == (0, [])
    assert project.scores() == undisturbed
    result.stdout.fnmatch_lines(["*refused temperature, top_k, top_p*"])


def test_failed_requests_leave_a_run_that_the_same_command_completes(project):
    def stopped_by(respond):
        project.server.respond = respond
        project.server.requests.clear()
        result = project.run("--hwgen-concurrency=1", "--junitxml=junit.xml")
        assert result.ret != 0
        assert project.files_that_hold(KEY) == []
        return result.stdout.str()

    assert "refused the key" in stopped_by(bad_key)
    assert len(project.server.requests) == 1

    def five_then_no_quota(request):
        return steady(request) if len(project.server.requests) <= 5 else NO_QUOTA

    assert "quota is used up" in stopped_by(five_then_no_quota)
    assert (len(project.server.requests), len(project.rows("answers"))) == (6, 5)

    def failing_twice(request):
        failure = error(400, f"Rejected for {KEY}.")
        return failure if len(project.server.requests) in (2, 12) else steady(request)

    assert "incomplete" in stopped_by(failing_twice).lower()
    assert [row["status"] for row in project.rows("samples")].count("error") == 2

    project.server.respond = steady
    project.server.requests.clear()
    assert project.run().ret == 0
    assert len(project.server.requests) == 2
    project.assert_as_undisturbed()


def fail_one_request(project, *options):
    """Leaves an unfinished run in the default folder. `either` lacks one answer."""
    project.out = project.pytester.path / "hwgen-runs" / "openai-m_1"
    turns = itertools.count()
    project.server.respond = lambda request: (
        error(400, "No.") if "either" in request.prompt and not next(turns) else steady(request)
    )
    assert project.run(*options).ret != 0
    project.server.requests.clear()


@pytest.mark.parametrize("options", [["--lf"], ["--lf", "-n1"], ["--sw"]])
def test_running_the_failures_again_completes_the_run(project, options):
    fail_one_request(project, *options)
    assert project.run(*options).ret == 0
    assert len(project.server.requests) == 1
    assert list(project.out.parent.iterdir()) == [project.out]
    project.assert_as_undisturbed()


def test_another_selection_reuses_the_answers_of_an_unfinished_run_only(project):
    fail_one_request(project)
    result = project.run("-k", "either", "--hwgen-depth=bench")
    result.stdout.fnmatch_lines(["hwgen reuses 7 answers of the unfinished run */openai-m_1"])
    assert (result.ret, len(project.server.requests)) == (0, 1)
    project.out = project.out.with_name("openai-m_3")
    assert project.run("-k", "either").ret == 0
    assert len(project.server.requests) == 1 + SAMPLES


def test_stopping_at_the_first_failure_loses_no_open_request(project):
    project.pytester.makeconftest("import pytest_hwgen.run.sampler as s; s.GRACE_S = 0")
    (project.pytester.path / "mine/a_test.py").write_text("""\
import pathlib, time

def test_it():
    while not pathlib.Path("asked").exists():
        time.sleep(0.01)
    pathlib.Path("failed").touch()
    assert False
""")

    def respond(request):
        (project.pytester.path / "asked").touch()
        eventually((project.pytester.path / "failed").exists)
        project.server.closing.wait(2)
        return steady(request)

    project.server.respond = respond
    assert project.run("-x", "--hwgen-concurrency=1").ret == 1
    assert len(project.rows("answers")) == len(project.server.requests) == 1


@pytest.mark.parametrize("victim", ["run", "worker"])
def test_a_kill_at_any_moment_costs_no_stored_answer(project, victim):
    chance = random.Random(victim)
    options = ["--hwgen-concurrency=2", "-n1" if victim == "worker" else "-n0"]
    project.server.delay_s = 0.05
    for kill in range(KILLS):
        if kill % 2 == 0:
            project.out = project.out.with_name(f"run{kill}")
        missing = len(GATES) * SAMPLES - len(project.rows("answers"))
        moment = len(project.server.requests) + min(missing, chance.randint(1, missing // 2 + 2))
        with project.running(*options) as run:
            project.server.wait_for(moment)
            time.sleep(chance.uniform(0, 0.2))
            started = family(run)
            workers = [child for child in started if child.ppid() == run.pid]
            (run if victim == "run" or not workers else workers[0]).kill()
            run.wait(600)
        assert ended([child.pid for child in started])
        if kill % 2 == 1:
            assert project.run(*options).ret == 0
            project.assert_as_undisturbed()


@pytest.mark.parametrize("workers", [0, 1])
def test_ctrl_c_ends_a_hanging_run_and_no_tool_has_seen_the_key(
    project, workers, monkeypatch, tmp_path
):
    monkeypatch.setenv("HWGEN_CACHE", str(tmp_path))  # from a full one, no tool would start

    def hanging_after_the_first_item(request):
        if len(project.server.requests) > SAMPLES:
            project.server.closing.wait()
        return steady(request)

    project.server.respond = hanging_after_the_first_item
    with project.running("--hwgen-concurrency=1", f"-n{workers}", "-v") as run:
        assert eventually(lambda: "PASSED" in (project.pytester.path / "output").read_text())
        started = family(run)
        holders = []
        for child in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                # A worker is the user's own pytest, whose other tests may need the key.
                is_worker = workers and child.ppid() == run.pid
                if KEY in str(child.environ()) and not is_worker:
                    holders.append(child.cmdline())
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(120) == pytest.ExitCode.INTERRUPTED
    assert len(started) > workers
    assert ended([child.pid for child in started])
    assert len(project.rows("answers")) == SAMPLES
    assert holders == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_command_ends_with_the_run_and_its_key_is_in_no_file(project, ending):
    project.model = ["--hwgen-model=cmd:MY_TOKEN=letmein-now sleep 600 & echo $! > pid; wait"]
    with project.running("--hwgen-concurrency=1") as run:
        sleeper = pid_in(project.pytester.path / "pid")
        started = [child.pid for child in family(run)]
        os.killpg(run.pid, ending)
        run.wait(120)
    assert sleeper in started
    assert ended(started)
    assert project.files_that_hold("letmein") == []
    assert "run.json" in project.files_that_hold("cmd:sleep")


def test_a_broken_pipeline_gives_no_score(project):
    project.model = ["--hwgen-model=cmd:false | cat"]
    result = project.run("--hwgen-concurrency=1")
    assert result.ret != 0
    assert "12 requests in a row failed" in result.stdout.str()
    assert [row["delivery"] for row in project.rows("answers")] == ["failed"] * 12


def test_a_used_up_quota_loses_no_open_request(project):
    turns = itertools.count()

    def respond(request):
        turn = next(turns)
        project.server.wait_for(4)
        project.server.closing.wait(2 if turn else 0)
        return steady(request) if turn else NO_QUOTA

    project.server.respond = respond
    assert "quota is used up" in project.run("--hwgen-concurrency=4").stdout.str()
    assert (len(project.server.requests), len(project.rows("answers"))) == (4, 3)


def test_an_answers_file_as_windows_saves_it_scores_like_a_clean_one(project):
    rows = [{"task_id": "both", "completion": design("both", gate)} for gate in "&|&^"]
    lines = [json.dumps(row) for row in rows]
    (project.pytester.path / "clean.jsonl").write_text("\n".join(lines))
    saved = project.pytester.mkdir("mes réponses 答") / "saved.jsonl"
    saved.write_bytes(("\r\n\r\n".join(lines) + "\r\n").encode("utf-8-sig"))
    results = []
    for path in (project.pytester.path / "clean.jsonl", saved):
        project.model, project.out = [f"--hwgen-model=file:{path}"], path.with_suffix("")
        assert project.run().ret == 0
        results.append((project.scores(), project.rows("samples")))
    assert results[0] == results[1]
    assert [row["status"] for row in results[1][1]] == ["pass", "mismatch", "pass", "mismatch"]
