import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from processes import ended, pid_in

from pytest_hwgen import models
from pytest_hwgen.core.answers import Delivery, Prompt
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.models import command
from pytest_hwgen.models.base import Sampling

LINGERS = "sleep 600 & echo $! > pid"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(line, **settings):
    return models.load(f"cmd:{line}", Sampling(**settings))


def test_the_prompt_goes_in_and_the_answer_comes_out(question):
    asked = replace(question, prompt=Prompt("µ $(touch oops) `id`\n" * 20_000, "// header"))
    answer = load("echo loading >&2; cat").answer(asked, 0)
    assert (answer.completion, answer.delivery) == (asked.prompt.text, Delivery.WHOLE)
    assert load("echo unread").answer(asked, 0).completion == "unread\n"
    base = models.load("cmd:cat", Sampling(), base_model=True)
    assert base.answer(asked, 0).completion == "// header"


def test_the_command_has_the_users_environment_and_the_samples_settings(question, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mine")
    line = "echo $OPENAI_API_KEY $HWGEN_TASK_ID $HWGEN_TASK $HWGEN_INDEX $HWGEN_TOP_K $HWGEN_SEED"
    seed = Sampling().seed_for(question, 4)
    assert load(line, top_k=10).answer(question, 4).completion == f"mine inv generate 4 10 {seed}\n"


@pytest.mark.parametrize(
    "line", ["cd . && cat", "(cat)", "A='b c' cat", "cat|cat", "exec cat", "$(echo cat)"]
)
def test_any_shell_line_will_do(question, line):
    assert load(line).answer(question, 0).completion == "Write an inverter."


def test_a_command_that_fails_is_no_wrong_answer(question):
    answer = load("echo module half; echo out of memory >&2; exit 3").answer(question, 0)
    assert (answer.completion, answer.delivery) == ("", Delivery.FAILED)
    assert answer.message == "The command exited with status 3: out of memory"


def test_a_program_that_is_missing_later_in_the_line_stops_the_run(question):
    with pytest.raises(InputError, match=r"can't be run.*no-such-program"):
        load("cat | no-such-program").answer(question, 0)


def test_a_key_in_the_line_is_in_no_record(question):
    key = "opensesame-opensesame"
    model = load(f"echo --api-key {key} | tee /dev/stderr; exit $HWGEN_INDEX")
    records = [model.identity, *(vars(model.answer(question, index)) for index in (0, 1))]
    assert json.dumps(records).count("--api-key ***") == 3
    assert key not in json.dumps(records)


def test_endless_output_is_cut_off(question):
    answer = load("yes").answer(question, 0)
    assert answer.message == "The command passed its output limit of 8 MB."


@pytest.mark.parametrize("line", ["wait", "exec >&- 2>&-; wait"])
def test_a_command_that_hangs_is_ended(question, monkeypatch, line):
    monkeypatch.setattr(command, "WALL_S", 0.2)
    answer = load(f"sleep 600 >&- 2>&- & {line}").answer(question, 0)
    assert answer.message == "The command passed its time limit of 0.2 s."


def test_what_a_command_leaves_behind_is_ended(question, tmp_path):
    assert load(f"{LINGERS}; echo done").answer(question, 0).completion == "done\n"
    assert ended([pid_in(tmp_path / "pid")])


def test_closing_ends_the_commands_in_flight(question, tmp_path):
    model = load(f"{LINGERS}; wait")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(model.answer, question, 0)
        pid = pid_in(tmp_path / "pid")
        model.close()
        assert running.result(60).delivery is Delivery.FAILED
    assert ended([pid])
    with pytest.raises(HarnessError, match="stopped"):
        model.answer(question, 1)


def test_a_command_does_not_outlive_a_run_that_is_killed(tmp_path):
    script = f"""
from pytest_hwgen.system.process.shell import Shell
Shell(wall_s=600, output_mb=1).run("trap '' TERM HUP; {LINGERS}; wait", "", {{}})
"""
    with subprocess.Popen([sys.executable, "-c", script]) as run:
        lingering = pid_in(tmp_path / "pid")
        family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        os.kill(run.pid, signal.SIGKILL)
    assert lingering in family
    assert ended(family)
