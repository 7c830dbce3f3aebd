"""Whole runs with feedback, against a server that mends its answer when told of a mismatch."""

import json
import os
import random
import re
import subprocess
import sys
import time

import pytest
from loopback import Loopback, Reply, chat
from small_problems import ADDER, edit, write_adder

from pytest_hwgen.cli import main

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("HWGEN_TEST_KILLS", "2"))
WRONG = edit(ADDER, "a + b", "a - b")


def mending(request):
    told = re.search(r"mismatch.*expected", request.said("user")[-1])
    usage = {"prompt_tokens": 10, "completion_tokens": 3, "cost": 0.25}
    return Reply(chat(ADDER if told else WRONG).body | {"usage": usage, "model": "m-2026"})


@pytest.fixture
def server():
    with Loopback(mending) as server:
        yield server


@pytest.fixture
def options(pytester, few_plugins, server):
    for name in ("first", "second"):
        folder = write_adder(pytester.path / "mine" / name)
        (folder / "test_adder.py").rename(folder / f"test_{name}.py")
    return [
        *("mine", "--hwgen-model=openai:m", f"--hwgen-base-url={server.url}", "--hwgen-turns=3"),
        *("--hwgen-tasks=generate", "--hwgen-scores=pass", "--hwgen-samples=4", "--hwgen-k=1"),
        *("--hwgen-depth=bench", "--hwgen-concurrency=2"),
    ]


def rows(path):
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def pass_by_turn(folder):
    report = json.loads((folder / "report.json").read_text())
    return [stage["scores"]["generate"]["pass@1"]["value"] for stage in report["by_turn"]]


def test_the_second_turn_passes_with_any_workers_or_shards(pytester, options, server):
    pytester.makefile(".j2", frame="{{ task_id }}: {{ prompt }}")
    options += ["--hwgen-system=Be brief.", "--hwgen-prompt=frame.j2"]
    options += ["--hwgen-reasoning-effort=high", '--hwgen-extra-body={"min_p": 0.1}']
    server.delay_s = 0.02
    result = pytester.runpytest_subprocess(*options, "--hwgen-out=plain")
    assert (result.ret, len(server.requests)) == (0, 16)
    result.stdout.fnmatch_lines(
        ["hwgen asking:*3 turns, feedback: test*Be brief.*", "hwgen requests: 8 to 24"]
    )
    last = server.requests[-1]
    assert (last.said("system"), last.said("assistant")) == (["Be brief."], [WRONG])
    assert re.match("(first|second): Write", last.prompt)
    assert (last.body["reasoning_effort"], last.body["min_p"]) == ("high", 0.1)
    assert pass_by_turn(pytester.path / "plain") == [0, 1, 1]
    plain = rows(pytester.path / "plain/samples.jsonl")
    assert {(row["turns"], row["cost"], row["prompt_tokens"]) for row in plain} == {(2, 0.5, 20)}
    for row in plain:
        assert row["earlier"][0]["message"] not in row["earlier"][0]["feedback"]

    assert pytester.runpytest_subprocess(*options, "--hwgen-out=two", "-n2").ret == 0
    for shard in "12":
        more = [f"--hwgen-out={shard}", f"--hwgen-shard={shard}/2"]
        assert pytester.runpytest_subprocess(*options, *more).ret == 0
    assert main(["merge", "1", "2", "--out", "merged"]) == 0
    for other in ("two", "merged"):
        assert rows(pytester.path / other / "samples.jsonl") == plain
    assert server.most_at_once == 2

    refused = pytester.runpytest_subprocess(*options, "--hwgen-out=plain", "--hwgen-system=Hi.")
    refused.stderr.fnmatch_lines(['*different run: system "Be brief." against "Hi."*'])


def test_a_killed_run_goes_on_in_the_middle_of_its_conversations(pytester, options, server):
    chance, log = random.Random(0), pytester.path / "run/answers.jsonl"
    options += ["--hwgen-out=run", "--hwgen-samples=8"]
    server.delay_s, went_on = 0.03, False
    for kill in range(KILLS + 1):
        stored = {row["sent"]["seed"] for row in rows(log)}
        server.requests.clear()
        command = [sys.executable, "-m", "pytest", *options]
        with pytester.popen(command, subprocess.DEVNULL, subprocess.DEVNULL) as run:
            if kill < KILLS and len(stored) < 30:
                server.wait_for(chance.randint(2, (32 - len(stored)) // 2 + 1))
                time.sleep(chance.uniform(0, 0.05))
                run.kill()
        assert stored.isdisjoint(request.seed for request in server.requests)
        followed = sum(len(request.said("user")) - 1 for request in server.requests)
        went_on |= followed > len(server.requests) - followed
    assert (run.returncode, len(rows(log)), went_on) == (0, 32, True)
    assert pass_by_turn(pytester.path / "run") == [0, 1, 1]


def test_an_efficiency_task_goes_on_until_the_design_is_repeated(pytester, options, server):
    wasteful = edit(ADDER, "a + b", "a > b ? a + b : b + a + 9'(a < b) - 9'(a != b)")
    server.respond = lambda request: ADDER if request.said("assistant") else wasteful
    options += ["--hwgen-tasks=optimize-area", "--hwgen-scores=eff", "--hwgen-turns=5"]
    options += ["--hwgen-samples=1", "-k", "first", "--hwgen-out=run"]
    assert pytester.runpytest_subprocess(*options).ret == 0
    [row] = rows(pytester.path / "run/samples.jsonl")
    first, second = row["earlier"]
    told = server.requests[1].said("user")[-1]
    assert f"area {first['area']:.5g} µm²" in told
    assert re.search(r"critical path runs from input [ab] .* to output y", told)
    assert first["area"] > second["area"] == row["area"]
    assert "copied" not in row


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--hwgen-extra-body={api_key: zebra}", "not a JSON object"),
        ('--hwgen-extra-body={"max_output_tokens": 9}', "Use --hwgen-max-tokens"),
        ('--hwgen-extra-body={"n": 2}', "sets n,"),
        ("--hwgen-prompt=missing.j2", "missing.j2: No such file"),
        ("--hwgen-model=file:answers.jsonl", "--hwgen-turns can't change"),
    ],
)
def test_a_bad_option_is_refused_in_one_line(pytester, options, option, words):
    result = pytester.runpytest_subprocess(*options, option)
    [line] = filter(None, result.errlines)
    assert (result.ret, words in line, "zebra" in line) == (4, True, False)
