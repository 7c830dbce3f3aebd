import gc
import hashlib
import json
import pickle
import re
import subprocess
import sys
import weakref

import pytest

from pytest_hwgen import InputError, grade, judge, load
from pytest_hwgen.cli import main
from pytest_hwgen.suites import generated
from pytest_hwgen.suites.generated import FAMILIES, rtl

ONE_OF_EACH = f"generated:3:{3 * len(FAMILIES)}"


def texts(problem):
    return problem.id, problem.spec, problem.designs["baseline"]


def test_a_problem_is_the_same_whatever_the_count():
    few, many = load("generated:7:5"), load("generated:7:100000")
    assert (len(few), len(many), len(load("generated:7"))) == (5, 100_000, 100)
    assert [texts(few[name]) for name in few] == [texts(many[name]) for name in few]


def test_a_seed_gives_the_problems_that_it_gave_on_other_machines():
    content = json.dumps([texts(problem) for problem in load(ONE_OF_EACH).values()])
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == "b6817789d8dbdc0f"


def test_a_specification_names_every_port_and_no_other():
    for problem in load("generated:4:210").values():
        header = problem.designs["baseline"].partition(");")[0]
        ports = set(re.findall(r"(\w+),?$", header, re.M))
        wiring = {name for _, name in problem.bench.wiring.names}
        assert set(re.findall(r"`(\w+)[^`]*`", problem.spec)) == ports - wiring, problem.id
        assert not re.search("<<|>>", problem.spec), problem.id


def test_seeds_share_no_id_and_no_specification():
    one, other = load("generated:1:200"), load("generated:11:200")
    assert not {*one} & {*other}
    assert len({p.spec for suite in (one, other) for p in suite.values()}) == 400


def test_each_family_comes_at_each_difficulty_in_turn():
    found = {(problem.family, problem.difficulty) for problem in load(ONE_OF_EACH).values()}
    assert found == {(name, level) for name in FAMILIES for level in ("easy", "medium", "hard")}


@pytest.mark.parametrize(
    "name", ["state_table_7_00", "state_table_8_0", "arbiter_7_0", "arbiter_7_2", "x", "", 0]
)
def test_only_the_suites_own_ids_are_in_it(name):
    suite = load("generated:7:2")
    assert name not in suite
    with pytest.raises(KeyError):
        suite[name]


@pytest.mark.parametrize(
    "argument", ["", ":", ":x", ":-1", ":1:", ":1:2:3", ":1.5", ":" + "9" * 21]
)
def test_a_malformed_suite_is_refused(argument):
    with pytest.raises(InputError, match="generated:SEED:COUNT, such as"):
        load(f"generated{argument}")


@pytest.mark.parametrize("count", ["0", "100001", "9" * 5000], ids=["none", "over", "huge"])
def test_a_count_outside_the_limit_is_refused(count):
    with pytest.raises(InputError, match="from 1 to 100000"):
        load(f"generated:1:{count}")


def test_the_suite_keeps_no_problem():
    suite = load("generated:7:3")
    made = [weakref.ref(problem) for problem in suite.values()]
    gc.collect()
    assert [problem() for problem in made] == [None] * 3


@pytest.mark.slow
def test_grading_makes_only_the_problem_that_it_needs(monkeypatch):
    name = list(load("generated:7:1000"))[-1]
    baseline = load("generated:7:1000")[name].designs["baseline"]
    made, finished = [], generated.finished
    monkeypatch.setattr(generated, "finished", lambda *a: made.append(a[2]) or finished(*a))
    [result] = grade(name, [baseline], suite="generated:7:1000", efficiency=False, depth="bench")
    assert result.passed
    assert made == [name]


@pytest.mark.slow
def test_a_problem_made_again_shares_what_the_search_has_prepared():
    suite = load("generated:7:1")
    [first], [again] = suite.values(), suite.values()
    assert first is not again
    assert first.model_key == again.model_key


@pytest.mark.slow
def test_problems_are_the_same_after_pickling_into_another_process():
    problems = list(load("generated:5:3").values())
    program = "import pickle, sys; print(*(p.version for p in pickle.load(sys.stdin.buffer)))"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(problems))
    assert printed.decode().split() == [problem.version for problem in problems]


@pytest.mark.slow
@pytest.mark.parametrize("name", load(ONE_OF_EACH))
def test_the_baseline_and_the_golden_model_agree(name):
    problem = load(ONE_OF_EACH)[name]
    [verdict] = judge.verdicts(problem, [judge.own_design(problem, "baseline")], judge.BENCH_ONLY)
    assert verdict.passed, verdict.message


@pytest.mark.slow
def test_a_thousand_baselines_compile(tmp_path):
    baselines = (problem.designs["baseline"] for problem in load("generated:6:1000").values())
    renamed = (re.sub(r"\w+ \(", f"m{n} (", source, count=1) for n, source in enumerate(baselines))
    (tmp_path / "all.sv").write_text("".join(renamed))
    subprocess.run(["iverilog", "-g2012", "-tnull", tmp_path / "all.sv"], check=True)


def test_a_long_comment_stays_a_comment():
    lines = rtl.laid_out("// " + "word " * 40).splitlines()
    assert [line.split()[0] for line in lines] == ["//"] * 3


def test_listing_needs_no_synthesis(capsys):
    assert main(["list", "--suite=generated:7:20", "--json"]) == 0
    entries = json.loads(capsys.readouterr().out)
    assert [entry["id"] for entry in entries] == list(load("generated:7:20"))
    assert {gain for entry in entries for gain in entry["gain"].values()} == {None}


@pytest.mark.slow
def test_check_takes_an_id_of_the_suite_and_records_nothing(capsys):
    command = ["check", "--suite=generated:7:1000", "block_code_7_22", "--mutants=4"]
    assert main(command) == 0
    assert "1 of 1 certified" in capsys.readouterr().out
    assert main([*command, "--record"]) != 0
    assert "Remove --record" in capsys.readouterr().err


@pytest.mark.slow
def test_a_run_counts_families_in_its_intervals_and_can_be_replayed(pytester, capsys):
    suite = f"--hwgen-suite=generated:7:{3 * len(FAMILIES)}"
    quick = ["--hwgen-tasks=generate", "--hwgen-scores=pass", "--hwgen-depth=bench"]
    chosen = ["--hwgen-model=reference", "--hwgen-samples=1", "-k", "block_code"]
    pytester.runpytest_subprocess(suite, *quick, *chosen).assert_outcomes(passed=3)
    [report] = {path.resolve() for path in pytester.path.rglob("report.json")}
    score = json.loads(report.read_text())["scores"]["generate"]["pass@1"]
    assert (score["value"], score["low"]) == (1, 0)  # one family says nothing about the next
    assert main(["replay", str(report.parent), "block_code_7_8", "generate", "0"]) == 0
    assert "Now: pass" in capsys.readouterr().out
