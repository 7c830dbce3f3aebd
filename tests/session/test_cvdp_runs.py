"""Whole runs on a file of CVDP's problems."""

import json
import shlex
import sys

import pytest
from cvdp_problems import ADDER, row, suite

from pytest_hwgen.cli import main

pytestmark = pytest.mark.slow

MODEL = f"""import sys
told = "with N=8: adds at" in sys.stdin.read()
print({ADDER!r}.replace("+", "+" if told else "-"))
"""


def test_a_model_corrects_its_answer_and_a_broken_problem_is_left_out(project):
    broken = row(runner="") | {"id": "cvdp_other_0001", "categories": ["cid016", "medium"]}
    spec = suite(project.path, row(), broken)
    (project.path / "model.py").write_text(MODEL)
    result = project.runpytest_subprocess(
        f"--hwgen-suite={spec}",
        f"--hwgen-model=cmd:{shlex.quote(sys.executable)} model.py",
        *("--hwgen-samples=1", "--hwgen-turns=2", "--hwgen-out=run"),
    )
    result.assert_outcomes(passed=1, skipped=1)
    report = json.loads((project.path / "run/report.json").read_text())
    assert [turn["scores"]["generate"]["pass@1"]["value"] for turn in report["by_turn"]] == [0, 1]
    categories = {
        name: scores["generate.pass@1"]["value"]
        for name, scores in report["breakdown"]["category"].items()
    }
    assert categories == {"cid003": 1}
    assert list(report["broken"]) == ["cvdp_other_0001"]

    assert main(["replay", "run", "cvdp_adder_0001", "generate", "0", "--suite", spec]) == 0
    assert "$var" in next((project.path / "run/replays").glob("*.vcd")).read_text()


def test_demo_has_no_design_to_give_without_solutions(project):
    spec = suite(project.path, row())
    result = project.runpytest_subprocess(f"--hwgen-suite={spec}", "--hwgen-model=demo")
    result.stdout.fnmatch_lines(["*Failed: 10 no_code*"])


def test_answers_may_be_keyed_as_cvdp_keys_them(project):
    spec = suite(project.path, row())
    (project.path / "a.jsonl").write_text(json.dumps({"id": "cvdp_adder_0001", "completion": ""}))
    result = project.runpytest_subprocess(f"--hwgen-suite={spec}", "--hwgen-model=file:a.jsonl")
    result.assert_outcomes(xfailed=1)
