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


def test_a_command_that_fails_is_no_wrong_answer(question, tmp_path):
    (tmp_path / "ask.sh").write_text("echo module half; echo out of memory >&2; exit 3")
    answer = load("sh ask.sh").answer(question, 0)
    assert (answer.completion, answer.delivery) == ("", Delivery.FAILED)
    assert answer.message == "The command exited with status 3: out of memory"


def test_a_program_that_is_missing_later_in_the_line_stops_the_run(question):
    with pytest.raises(InputError, match=r"can't be run.*not found"):
        load("cat | no-such-program").answer(question, 0)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("false | cat", "exited with status 1"),
        ("(echo Loading...; exit 3) | tee log", "exited with status 3"),
        ("true", "printed no answer"),
        ("echo ' '", "printed no answer"),
        ("echo null", "printed no answer"),
    ],
)
def test_a_failure_that_a_shell_hides_is_no_wrong_answer(question, line, words):
    answer = load(line).answer(question, 0)
    assert (answer.completion, answer.delivery) == ("", Delivery.FAILED)
    assert words in answer.message


@pytest.mark.parametrize(
    "line", ["yes 1 | head -1", f"{sys.executable} -c 'while 1: print(1)' | head -1"]
)
def test_a_pipeline_may_stop_reading_early(question, line):
    assert load(line).answer(question, 0).completion == "1\n"


@pytest.mark.parametrize(
    "line",
    [
        "PGPASSWORD=zebra ./ask",
        "A='x zebra' B=y#zebra ./ask",
        "./ask --authToken zebra",
        "./ask -p zebra ssh",
        "./ask -pzebra",
        "./ask 'ze''bra'",
        "./ask -H 'Authorization: Bearer zebra'",
        "./ask 'db://me:zebra@host/?a=b'",
        "./ask $ANIMAL",
    ],
)
def test_only_the_program_is_shown_even_if_it_repeats_its_arguments(
    question, tmp_path, monkeypatch, line
):
    monkeypatch.setenv("ANIMAL", "zebra")
    (tmp_path / "ask").write_text('#!/bin/sh\necho "refused: $* $PGPASSWORD $A $B" >&2; exit 1')
    (tmp_path / "ask").chmod(0o755)
    model = load(line)
    answer = model.answer(question, 0)
    assert models.label(f"cmd:{line}") == "cmd:ask"
    assert "refused:" in answer.message
    assert "zebra" not in json.dumps([model.identity, vars(answer)])


@pytest.mark.parametrize(
    "line",
    [
        "export A=zebra; cat",
        "A=`echo x zebra y` cat",
        "A=$(echo zebra) cat",
        "(A=zebra cat)",
        "A=${B:-x zebra y} cat",
        "2>zebra cat",
    ],
)
def test_a_line_without_a_plain_program_is_shown_as_the_shell(question, line):
    assert models.label(f"cmd:{line}") == "cmd:sh"
    assert load(line).answer(question, 0).completion == "Write an inverter."


@pytest.mark.parametrize(
    "spec",
    [
        "cmd:A=zebra missing -p zebra",
        "cmd:'missing -p x/zebra'",
        "cmd:'zebra",
        "cdm:cat -p zebra",
        "cat -p zebra",
        "A=zebra cat",
    ],
)
def test_a_mistyped_command_is_not_repeated(spec):
    with pytest.raises(InputError) as raised:
        models.load(spec, Sampling())
    assert "zebra" not in str(raised.value)


def test_commands_that_differ_anywhere_are_different_models():
    lines = [
        "cat --model-key ckpt-1000",
        "cat --model-key ckpt-2000",
        "KEY=aaaa cat",
        "KEY=bbbb cat",
    ]
    assert len({json.dumps(load(line).identity) for line in lines * 2}) == 4


def test_an_argument_is_masked_in_the_output_unless_that_could_change_a_design(question):
    assert load("echo bad opensesame-opensesame").answer(question, 0).completion == "bad ***\n"
    design = "module montgomery_multiplier; endmodule"
    assert load(f"echo '{design}'").answer(question, 0).completion == f"{design}\n"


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
