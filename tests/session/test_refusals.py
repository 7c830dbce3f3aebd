"""A mistake stops the run before any request, with one line."""

import shutil

import pytest
from small_problems import write_adder

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.session.settings import Settings

ASKING = ["--hwgen-model=cmd:touch asked", "--hwgen-scores=pass"]


def refusal(project, *arguments):
    result = project.runpytest_subprocess(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert not (project.path / "asked").exists()
    [line] = filter(None, result.errlines)
    return line


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--hwgen-tasks=generate,optimise-area", "Did you mean optimize-area?"),
        ("--hwgen-tasks=,", "Choose from generate, "),
        ("--hwgen-scores=speed", "Choose from pass, eff, creativity."),
        ("--hwgen-samples=0", "a whole number from 1 to 10,000"),
        ("--hwgen-samples=ten", "a whole number"),
        ("--hwgen-shard=0/3", "I from 1 to N"),
        ("--hwgen-temperature=0,3", "such as 0.5"),
        ("--hwgen-top-p=nan", "from 0 to 1"),
        ("--hwgen-preset=creative", "Did you mean creativeval?"),
        ("--hwgen-depth=full", "Choose from deep, bench."),
        ("--hwgen-stimulus-seed=-1", "a whole number from 0"),
        ("--hwgen-out=", "has no value"),
    ],
)
def test_a_mistyped_value_is_named_with_its_fix(pytester, option, cause):
    with pytest.raises(InputError) as raised:
        Settings.read(pytester.parseconfig("--hwgen-model=demo", option))
    assert str(raised.value).startswith(f"{option}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--hwgen-turns=1", "--hwgen-system=Be brief."], "--hwgen-system can't change"),
        (['--hwgen-extra-body={"extra_body": {"min_p": 0.1}}'], "Give the fields inside it"),
    ],
)
def test_an_error_gives_a_fix_that_works(pytester, options, cause):
    with pytest.raises(InputError, match=cause):
        Settings.read(pytester.parseconfig("--hwgen-model=file:answers.jsonl", *options))


def test_a_generated_suites_seed_is_not_taken_for_a_folder(pytester):
    (pytester.path / "7").symlink_to(pytester.mkdir("results"))
    settings = Settings.read(pytester.parseconfig("--hwgen-suite=generated:7"))
    assert settings.absolute_suite == settings.suite_label == "generated:7"


@pytest.mark.slow
def test_a_mistyped_value_stops_the_run(project):
    assert "Did you mean generate?" in refusal(project, *ASKING, "--hwgen-tasks=generat")
    line = refusal(project, *ASKING, "--hwgen-k=1;5")
    assert "--hwgen-k=1;5: " in line
    assert "such as 1,5,10" in line


@pytest.mark.slow
def test_a_missing_simulator_is_named_with_its_fix(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.mkdir("nothing")))
    assert "apt install iverilog" in refusal(project, *ASKING)


@pytest.mark.slow
def test_a_bad_line_in_an_answers_file_is_named(project):
    (project.path / "answers.jsonl").write_text('{"task_id": "adder"}\n')
    line = refusal(project, "--hwgen-model=file:answers.jsonl")
    assert 'answers.jsonl line 1: no "completion" key' in line


@pytest.mark.slow
def test_a_floor_without_a_model_is_not_ignored(project):
    assert "needs a model" in refusal(project, "--hwgen-fail-under=generate.pass@1=0.6")


@pytest.mark.slow
def test_a_floor_that_the_run_cannot_give_is_refused(project):
    line = refusal(project, "mine", *ASKING, "--hwgen-fail-under=design-area.eff@1=0.5")
    assert "does not score eff" in line


@pytest.mark.slow
def test_a_task_that_no_chosen_problem_has_is_refused(project):
    assert "--hwgen-tasks" in refusal(project, "mine/easy", *ASKING, "--hwgen-tasks=elaborate")


@pytest.mark.slow
def test_a_problem_that_does_not_compile_is_named(project):
    (project.path / "mine/easy/adder/baseline.sv").write_text("module adder(;\nendmodule")
    assert "adder/baseline.sv line 1" in refusal(project, "mine", *ASKING)


@pytest.mark.slow
def test_two_problems_of_one_name_are_refused(project):
    write_adder(project.path / "mine" / "other")
    line = refusal(project, "mine", *ASKING, "--import-mode=importlib")
    assert "are both the problem adder" in line


@pytest.mark.slow
def test_a_problem_may_not_hide_a_built_in_one(project):
    folder = write_adder(project.path / "divider")
    shutil.move(folder / "test_adder.py", folder / "test_divider.py")
    assert "the name of a built-in one" in refusal(project, *ASKING)
