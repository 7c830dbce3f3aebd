"""Whole runs, as a user starts them."""

import json
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from imported_suites import verilogeval
from small_problems import ADDER, edit

pytestmark = pytest.mark.slow

HWGEN = Path(sys.executable).with_name("hwgen")
DEMO = ["mine", "--hwgen-model=demo", "--hwgen-samples=4", "--hwgen-k=1,4"]
QUICK = [*DEMO, "--hwgen-scores=pass,eff"]
WRONG = edit(ADDER, "a + b", "a | b")


def scores(folder):
    return json.loads((folder / "report.json").read_text())["scores"]


def rows(folder):
    return [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]


def record(project, *answers):
    lines = (json.dumps({"task_id": "adder", **answer}) + "\n" for answer in answers)
    (project.path / "answers.jsonl").write_text("".join(lines))
    return "--hwgen-model=file:answers.jsonl"


def test_a_run_prints_nothing_at_exit_if_slang_was_loaded_before_it(project):
    result = project.runpytest_subprocess(*DEMO, "-p", "pyslang", "--collect-only")
    assert (result.ret, result.errlines) == (0, [])


def test_the_reference_is_correct_efficient_and_unoriginal(project):
    result = project.runpytest_subprocess(
        "mine", "--hwgen-model=reference", "--hwgen-samples=2", "--hwgen-out=run"
    )
    result.assert_outcomes(passed=9)
    found = scores(project.path / "run")
    creativity = {name: score["value"] for name, score in found.pop("creativity").items()}
    assert creativity == {
        "fluency": 0.5,
        "flexibility": 0,
        "originality": 0,
        "elaboration": 1,
        "overall": 0.375,
    }
    assert [task["pass@1"]["value"] for task in found.values()] == [1] * 9
    assert [task["eff@1"]["value"] for task in found.values() if "eff@1" in task] == [1] * 6
    result.stdout.fnmatch_lines(["hwgen model:*reference", "hwgen requests: 18", "*pass@1*"])


def test_workers_give_the_results_of_one_process(project, monkeypatch):
    command = [*DEMO, "--hwgen-depth=deep"]
    project.runpytest_subprocess(*command, "-n0", "--hwgen-out=one")
    monkeypatch.setenv("HWGEN_CACHE", str(project.path / "another-cache"))
    assert project.runpytest_subprocess(*command, "-n2", "--hwgen-out=two").ret == 0
    one, two = project.path / "one", project.path / "two"
    assert rows(one) == rows(two)
    assert scores(one) == scores(two)
    assert len({row["status"] for row in rows(one)}) > 1


def test_merged_shards_give_the_scores_of_one_run(project):
    project.runpytest_subprocess(*QUICK, "--hwgen-out=whole")
    for number in "123":
        shard = [f"--hwgen-shard={number}/3", f"--hwgen-out=shard{number}"]
        outcomes = project.runpytest_subprocess(*QUICK, *shard).parseoutcomes()
        assert outcomes.get("passed", 0) + outcomes.get("xfailed", 0) == 3
    assert project.run(HWGEN, "merge", "shard3", "shard1", "shard2", "--out", "merged").ret == 0
    assert scores(project.path / "merged") == scores(project.path / "whole")


def test_a_weak_model_exits_0_unless_it_misses_a_floor(project):
    model = record(project, {"completion": WRONG}, {"completion": ADDER, "task": "rewrite"})
    arguments = ["mine", model, "--hwgen-scores=pass", "--junitxml=junit.xml", "--json-report"]
    arguments += ["-p", "pytest_jsonreport"]
    result = project.runpytest_subprocess(*arguments, "--hwgen-fail-under=rewrite.pass@1=1")
    result.assert_outcomes(passed=1, xfailed=1)
    assert result.ret == 0

    result = project.runpytest_subprocess(*arguments, "--hwgen-fail-under=generate.pass@1=0.6")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["generate.pass@1 is 0.000, below its floor 0.6."])
    document = json.loads((project.path / ".report.json").read_text())
    assert document["exitcode"] == 1
    assert document["hwgen"]["report"]["scores"]["rewrite"]["pass@1"]["value"] == 1
    assert [row["status"] for row in document["hwgen"]["samples"]] == ["mismatch", "pass"]
    failed, passed = ElementTree.parse(project.path / "junit.xml").iter("testcase")
    assert failed.find("skipped").get("message") == "no correct sample: 1 mismatch"
    assert passed.find("*/property[@name='correct']").get("value") == "1"


def test_a_broken_problem_is_an_error_and_no_wrong_answer(project):
    (project.path / "mine/easy/adder/baseline.sv").write_text(WRONG)
    model = record(project, {"completion": ADDER})
    result = project.runpytest_subprocess("mine", model, "--hwgen-scores=pass", "--hwgen-out=run")
    result.assert_outcomes(errors=1)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*no fault of the model*baseline.sv fails its own bench*"])
    assert scores(project.path / "run")["generate"]["pass@1"]["value"] is None


def test_a_failed_sample_is_replayed_with_its_waveform(project):
    model = record(project, {"completion": ADDER}, {"completion": WRONG})
    project.runpytest_subprocess("mine", model, "--hwgen-scores=pass", "--hwgen-out=run")
    replay = project.run(
        HWGEN, "replay", "run", "adder", "generate", "1", "--problem=mine/easy/adder"
    )
    assert replay.ret == 0
    assert f"Now: mismatch: {rows(project.path / 'run')[1]['message']}" in replay.stdout.str()
    assert " y [8:0] $end" in (project.path / "run/replays/adder.generate.1.vcd").read_text()


def test_collect_only_counts_the_requests_and_makes_none(project):
    result = project.runpytest_subprocess(
        "mine", "--hwgen-model=cmd:touch asked", "--collect-only", "-m", "easy", "-k", "not power"
    )
    result.stdout.fnmatch_lines(["hwgen tools:*iverilog*", "hwgen requests: 60"])
    assert not (project.path / "asked").exists()
    assert not (project.path / "hwgen-runs").exists()


def test_ini_settings_apply_and_the_suite_joins_only_when_no_path_is_named(project):
    project.makeini("[pytest]\nhwgen_model = demo\nhwgen_tasks = elaborate\nhwgen_scores = pass")
    named = project.runpytest_subprocess("mine", "--collect-only", "-q").stdout.str()
    plain = project.runpytest_subprocess("--collect-only", "-q").stdout.str()
    assert "test_sum[elaborate]" in named
    assert "sliced_adder[elaborate]" not in named
    assert "test_sum[elaborate]" in plain
    assert "sliced_adder[elaborate]" in plain


def test_a_number_in_toml_needs_no_quotes(project):
    project.makepyprojecttoml("[tool.pytest]\nhwgen_samples = 3\nhwgen_seed = 0")
    options = ["--hwgen-model=demo", "--hwgen-scores=pass", "--hwgen-tasks=elaborate"]
    result = project.runpytest_subprocess("mine", *options, "--collect-only")
    result.stdout.fnmatch_lines(["*1 item, 3 samples"])


@pytest.mark.parametrize("workers", ["0", "2"])
def test_nothing_is_asked_for_a_problem_that_is_left_out(pytester, workers):
    suite = verilogeval(pytester.path / "suite")
    for path in list((pytester.path / "suite").iterdir()):
        broken = path.read_text().replace("q + 1", "'x").replace("? 0", "? 'x")
        path.with_name(path.name.replace("001_count", "002_unknown")).write_text(broken)
    result = pytester.runpytest_subprocess(
        *(f"--hwgen-suite={suite}", "--hwgen-model=cmd:echo once >> asked; echo no"),
        *("--hwgen-scores=pass", "--hwgen-samples=3", f"-n{workers}"),
    )
    result.assert_outcomes(xfailed=1, skipped=1)
    assert (pytester.path / "asked").read_text().count("once") == 3


def test_what_another_package_adds_is_in_the_help_and_in_the_runs_identity(project):
    package = project.mkdir("extra-1.0.dist-info")
    (package / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[pytest_hwgen.suites]\nsums = extra:suite\n[pytest_hwgen.models]\necho = extra:model\n"
    )
    project.makepyfile(
        extra="""
        from pytest_hwgen.suites.lookup import find

        def suite(argument):
            return [find("mine/easy/adder")]
    """
    )
    text = " ".join(project.runpytest_subprocess("--help").stdout.str().split())
    assert "from other packages: echo" in text
    assert "from other packages: sums" in text
    command = ["--hwgen-suite=sums:a/b", "--hwgen-scores=pass", "--hwgen-out=run", "--ignore=mine"]
    command.append(record(project, {"completion": ADDER}))
    assert project.runpytest_subprocess(*command).ret == 0
    assert json.loads((project.path / "run/run.json").read_text())["suite"] == "sums:a/b"
    (package / "METADATA").write_text("Name: extra\nVersion: 2.0\n")
    result = project.runpytest_subprocess(*command)
    result.stderr.fnmatch_lines(['*a different run: suite "extra 1.0" against "extra 2.0"*'])


def test_an_empty_folder_collects_and_counts_the_built_in_suite(pytester):
    result = pytester.runpytest_subprocess(
        "--hwgen-model=demo", "--hwgen-scores=pass", "--collect-only", "-k", "trailing_zeros"
    )
    result.stdout.fnmatch_lines(["collected 975 items / 967 deselected / 8 selected"])


def test_without_a_model_a_problem_tests_its_own_designs(project):
    (project.path / "mine/easy/adder/area.sv").write_text(WRONG)
    result = project.runpytest_subprocess("--strict-markers")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["area.sv: mismatch: vector *"])


def test_in_another_project_the_plugin_loads_and_changes_nothing(pytester):
    pytester.makepyfile("""
        import sys

        def test_it():
            ours = {name.partition(".")[2] for name in sys.modules if "pytest_hwgen." in name}
            assert ours == {"plugin", "core", "core.errors", "session", "session.options"}
            assert not {"torch", "openai", "pyosys", "pyslang", "cocotb"} & set(sys.modules)
    """)
    result = pytester.runpytest_subprocess("-q")
    result.assert_outcomes(passed=1)
    assert "hwgen" not in result.stdout.str()


def test_the_fixtures_serve_any_test(pytester):
    pytester.makepyfile(f"""
        ADDER = {ADDER!r}

        def test_llm(hwgen_llm):
            assert hwgen_llm("hello").strip() == "HELLO"

        def test_synth(hwgen_synth):
            assert 0 < hwgen_synth(ADDER).area < hwgen_synth(ADDER.replace("+", "*")).area

        def test_similarity(hwgen_similarity):
            assert hwgen_similarity(ADDER, ADDER.replace("a + b", "b + a")) == 1
    """)
    shout = shlex.join([sys.executable, "-c", "print(input().upper())"])
    pytester.runpytest_subprocess(".", f"--hwgen-model=cmd:{shout}").assert_outcomes(passed=3)
    pytester.runpytest_subprocess("-k", "llm").assert_outcomes(skipped=1)


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_an_unknown_task_id_stops_the_run_with_one_line(project, workers):
    model = record(project, {"completion": ADDER}, {"task_id": "addr", "completion": ADDER})
    result = project.runpytest_subprocess("mine", model, "--hwgen-scores=pass", workers)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    [line] = filter(None, result.errlines)
    assert 'answers.jsonl line 2: the suite has no problem "addr". Did you mean "adder"?' in line
    assert not (project.path / "hwgen-runs").exists()
