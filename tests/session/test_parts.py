"""Runs on part of a suite, and suites that have parts."""

import json

import pytest
from imported_suites import counter, verilogeval

from pytest_hwgen.cli import main

pytestmark = pytest.mark.slow


def test_every_report_gives_the_share_of_the_suite_and_its_categories(project, capsys):
    steps = {"easy": [1, 1], "hard": [1, 2]}
    for name in steps:
        verilogeval(project.path / "sets" / name)
    rows = [
        json.dumps({"task_id": f"{name}-Prob001_count", "completion": counter("TopModule", step)})
        for name in steps
        for step in steps[name]
    ]
    (project.path / "answers.jsonl").write_text("\n".join(rows))
    common = ["--hwgen-suite=chipbench:sets", "--hwgen-model=file:answers.jsonl"]
    whole = project.runpytest_subprocess(*common, "--hwgen-out=whole")
    part = project.runpytest_subprocess(*common, "--hwgen-out=part", "-k", "hard")

    def written(run, kind):
        return (project.path / run / f"report.{kind}").read_text()

    assert "of 2 problems" not in whole.stdout.str()
    whole.stdout.fnmatch_lines(["By category*", "easy * 1 *1.000*", "hard * 1 *0.500*"])
    report = json.loads(written("whole", "json"))
    assert (
        report["part"],
        report["breakdown"]["category"]["hard"]["generate.pass@1"]["value"],
    ) == ("", 0.5)
    assert "<h2>By category " in written("whole", "html")

    part.stdout.fnmatch_lines(["hwgen suite:*1 of 2 problems*", "*hwgen scores*", "*1 of 2*"])
    assert json.loads(written("part", "json"))["part"] == "1 of 2 problems"
    assert "1 of 2 problems" in written("part", "md").splitlines()[2]
    assert "1 of 2 problems" in written("part", "html").partition("</header>")[0]
    capsys.readouterr()
    main(["compare", "whole", "part"])
    assert capsys.readouterr().out.strip().startswith("part is a run on 1 of 2 problems.")


def test_a_users_own_problems_are_no_part_of_the_built_in_suite(project):
    result = project.runpytest_subprocess("mine", "--hwgen-model=demo", "--co", "-k", "adder")
    result.stdout.fnmatch_lines(["hwgen suite:*: 1 of 2 problems*"])
