"""Runs that are timed out, rerun, only listed, or stopped by their folder. No answer is lost."""

import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from loopback import Loopback, only_new_settings

pytestmark = pytest.mark.slow

GATES = {"both": "&", "differ": "^", "either": "|"}
PROBLEM = """
from pytest_hwgen import Combinational, Problem

test_{name} = Problem("Give a {gate} b.", Combinational(lambda a, b: {{"y": a {gate} b}}))
"""


def design(name):
    ports = "input [1:0] a, input [1:0] b, output [1:0] y"
    return f"module {name}({ports});\n  assign y = a {GATES[name]} b;\nendmodule\n"


def asked(request):
    return re.search(r"module (\w+) ?\(", request.prompt)[1]


def right(request):
    return design(asked(request))


@pytest.fixture
def server(pytester):
    for name, gate in GATES.items():
        folder = pytester.path / "mine" / name
        folder.mkdir(parents=True)
        (folder / "baseline.sv").write_text(design(name))
        (folder / f"test_{name}.py").write_text(PROBLEM.format(name=name, gate=gate))
    with Loopback(right) as server:
        yield server


@pytest.fixture
def run(pytester, server, few_plugins):
    """Runs six samples into the default folder, whose choice is part of what is tested."""
    model = ["--hwgen-model=openai:m", f"--hwgen-base-url={server.url}", "--hwgen-samples=2"]
    scope = ["mine", "--hwgen-tasks=generate", "--hwgen-scores=pass", "--hwgen-k=1"]
    return lambda *more, under=(): pytester.run(
        *under, sys.executable, "-m", "pytest", *scope, *model, *more, timeout=600
    )


def folder(pytester):
    [only] = (pytester.path / "hwgen-runs").iterdir()
    return only


def assert_all_correct(pytester):
    lines = (folder(pytester) / "samples.jsonl").read_text().splitlines()
    found = [(row["task_id"], row["completion"], row["status"]) for row in map(json.loads, lines)]
    assert found == [(name, design(name), "pass") for name in GATES for _ in range(2)]
    assert json.loads((folder(pytester) / "report.json").read_text())["complete"]


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_rerun_after_a_timeout_gets_its_own_answers(pytester, server, run, workers):
    """The first item's alarm goes off while it waits, and its answers come only after that."""
    pytester.makeconftest("""
        import pathlib, signal, sys, threading, time, traceback

        def ring_once_waiting(main):
            while not {"review", "result"} & callers(main):
                time.sleep(0.05)
            time.sleep(0.2)
            signal.pthread_kill(main, signal.SIGALRM)

        def callers(thread):
            return {frame.name for frame in traceback.extract_stack(sys._current_frames()[thread])}

        def pytest_runtest_setup(item):
            if item.execution_count > 1:
                pathlib.Path("rerun").touch()
            elif "both" in item.name:
                threading.Thread(target=ring_once_waiting, args=[threading.get_ident()]).start()
    """)

    def late(request):
        while not (pytester.path / "rerun").exists() and not server.closing.wait(0.05):
            pass
        return right(request)

    server.respond = late
    result = run(workers, "-ptimeout", "-prerunfailures", "--timeout=500", "--reruns=2")
    assert (result.ret, result.parseoutcomes()["rerun"]) == (0, 1)
    assert_all_correct(pytester)
    assert len(server.requests) == 6


def test_a_rerun_counts_each_sample_once(pytester, run):
    pytester.makeconftest("""
        def pytest_runtest_call(item):
            assert item.execution_count > 1
    """)
    assert run("-prerunfailures", "--reruns=1", "--junitxml=junit.xml").ret == 0
    assert_all_correct(pytester)
    last = list(ElementTree.parse(pytester.path / "junit.xml").iter("testcase"))[-1]
    properties = [(entry.get("name"), entry.get("value")) for entry in last.iter("property")]
    assert properties == [("samples", "2"), ("correct", "2")]


@pytest.mark.parametrize(
    "mode", ["--setup-plan", "--setup-only -n1", "--fixtures", "--fixtures-per-test"]
)
def test_listing_or_setting_up_asks_for_nothing(pytester, server, run, mode):
    result = run(*mode.split())
    assert (result.ret, server.requests) == (0, [])
    assert not (pytester.path / "hwgen-runs").exists()


def test_files_that_were_cut_off_are_rebuilt_from_the_stored_answers(pytester, server, run):
    run()
    for name in ("samples.jsonl", "items.jsonl"):
        os.truncate(folder(pytester) / name, 100)
    assert run().ret == 0
    assert_all_correct(pytester)
    assert len(server.requests) == 6


def test_reports_that_cannot_be_written_cost_no_answer(pytester, server, run):
    def blocking(request):
        (folder(pytester) / "report.html").mkdir(exist_ok=True)
        return right(request)

    server.respond = blocking
    result = run()
    assert (result.ret, result.errlines) == (1, [])
    result.stdout.fnmatch_lines(["generate *1.000*", "*_1 can't be written: Is a directory. *"])
    (folder(pytester) / "report.html").rmdir()
    assert run().ret == 0
    assert_all_correct(pytester)
    assert len(server.requests) == 6


def test_a_sample_that_needs_a_missing_tool_is_judged_later_at_no_cost(pytester, server, run):
    if not shutil.which("verilator"):
        pytest.skip("Verilator is not on PATH")
    # Icarus has no `with`, and Yosys no queue.
    function = "function automatic int f(int p); int q[$] = {p}; return q.sum() with (item);"
    queued = design("both").replace("assign y = a", f"{function} endfunction assign y = f(a)")
    server.respond = lambda request: queued if len(server.requests) == 1 else right(request)
    too_old = pytester.mkdir("old") / "verilator"
    too_old.write_text("#!/bin/sh\necho Verilator 4.000\n")
    too_old.chmod(0o755)
    path = f"PATH={too_old.parent}{os.pathsep}{os.environ['PATH']}"
    result = run("--hwgen-concurrency=1", under=["env", path])
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["Incomplete: 1 of 3*", "*both*Only Verilator*", "Correct: 5 of 5*"]
    )
    result = run()
    result.stdout.fnmatch_lines(["hwgen requests: 0 *", "Correct: 6 of 6*"])
    assert (result.ret, len(server.requests)) == (0, 6)


def mounted(option, *values):
    """A prefix that runs a command with one more mount, which also binds root."""
    prefix = ["bwrap", "--dev-bind", "/", "/", *option.split(), *map(str, values)]
    try:
        subprocess.run([*prefix, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("bubblewrap can't mount here")
    return prefix


def test_a_full_disk_stops_the_run_and_the_same_command_resumes_it(pytester, server, run):
    runs, copy = pytester.mkdir("hwgen-runs"), pytester.path / "copy"
    small = mounted("--size 65536 --tmpfs", runs)
    keep = ["sh", "-c", f'"$@"; status=$?; cp -r hwgen-runs "{copy}"; exit $status', "sh"]
    server.respond = lambda request: right(request) + " " * 25_000
    result = run("--hwgen-concurrency=1", under=[*small, *keep])
    assert (result.ret, result.errlines) == (2, [])
    result.stdout.fnmatch_lines(["*answers.jsonl can't be written: No space left on device. *"])
    result.stdout.no_fnmatch_line("*Traceback*")
    copy.replace(runs)
    assert len((folder(pytester) / "answers.jsonl").read_text().splitlines()) == 2
    server.requests.clear()
    assert run().ret == 0
    assert len(server.requests) == 4


def test_a_read_only_folder_is_refused_before_any_request(pytester, server, run):
    run()
    for name in ("answers.jsonl", "items.jsonl"):
        (folder(pytester) / name).unlink()
    server.requests.clear()
    result = run(under=mounted("--ro-bind", folder(pytester), folder(pytester)))
    [line] = filter(None, result.errlines)
    assert "Read-only file system" in line
    assert (result.ret, server.requests) == (4, [])


@pytest.mark.parametrize("kind", ["command", "url"])
def test_no_output_holds_a_secret_from_the_models_options(pytester, server, run, kind):
    # pytest shows the arguments and variables of every frame of a failure.
    pytester.makeconftest("""
        def pytest_runtest_setup(item):
            if "either" in item.name:
                from pytest_hwgen.session import worker
                worker.evaluate = None
    """)
    option = {
        "command": "--hwgen-model=cmd:PGPASSWORD=opensesame echo opensesame >/dev/null; echo no",
        "url": f"--hwgen-base-url={server.url.replace('//', '//opensesame@')}?sig=opensesame",
    }[kind]
    result = run(option, "-vvl", "--junitxml=junit.xml", "-ppytest_jsonreport", "--json-report")
    assert result.parseoutcomes()["errors"] == 1
    assert (folder(pytester) / "report.html").exists()
    for path in pytester.path.rglob("*"):  # the terminal's output is among them
        assert "opensesame" not in path.name
        assert path.is_dir() or b"opensesame" not in path.read_bytes(), path


def test_reports_have_the_name_and_no_setting_that_was_refused(pytester, server, run):
    server.respond = lambda request: only_new_settings(request) or right(request)
    result = run("--hwgen-name=../ckpt 7")
    result.stdout.fnmatch_lines(["hwgen name: *../ckpt 7", "../ckpt 7 (openai:m) on builtin*"])
    assert folder(pytester).name == "ckpt-7_1"
    report = json.loads((folder(pytester) / "report.json").read_text())
    assert (report["name"], report["settings"]["temperature"]) == ("../ckpt 7", None)
    assert report["refused"] == {"temperature": 6, "top_p": 6}
