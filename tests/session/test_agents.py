"""Whole runs of scripted agents."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from processes import ended, eventually
from small_problems import ADDER, edit, write_adder

from pytest_hwgen.suites import builtin
from pytest_hwgen.system import process

pytestmark = pytest.mark.slow

REFERENCE = edit(ADDER, "a + b;", "b + a; // zebra")
DESIGNS = {
    "broken": edit(ADDER, "b;", "b"),
    "large": edit(ADDER, "a + b", "a > b ? a + b : b + a + 9'(a < b) - 9'(a != b)"),
    "small": edit(ADDER, "a + b", "(a + b)"),
}


class Project:
    def __init__(self, pytester):
        self.pytester = pytester
        self.problem = write_adder(pytester.path / "mine" / "adder")
        (self.problem / "area.sv").write_text(REFERENCE)

    def options(self, script, *more):
        """In the script, `small` and the like write that design."""
        writers = [f"{name}() {{ cat > design.sv <<'E'\n{d}E\n}}\n" for name, d in DESIGNS.items()]
        (self.pytester.path / "agent.sh").write_text("".join(writers) + script)
        scope = ["--hwgen-samples=1", "--hwgen-k=1", "--hwgen-depth=bench", "--hwgen-out=run"]
        scope += ["--hwgen-tasks=optimize-area", "--hwgen-scores=pass,eff"]
        return ["mine", "--hwgen-model=agent:sh agent.sh", *scope, *more]

    def run(self, script, *more):
        return self.pytester.runpytest_subprocess(*self.options(script, *more), timeout=600)

    def rows(self, name="samples"):
        path = self.pytester.path / f"run/{name}.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def report(self, ending="json"):
        return (self.pytester.path / f"run/report.{ending}").read_text()


@pytest.fixture
def project(pytester, few_plugins):
    return Project(pytester)


def test_an_agent_goes_from_a_compile_error_to_a_smaller_design(project):
    script = """
        grep -c 'Tries left: 3' prompt.md
        for step in broken large small small; do $step; hwgen try; echo "status $?"; done
        echo '{"input_tokens": 70, "cost": 1.5}' > usage.json
        exit 3
    """
    assert project.run(script, "--hwgen-turns=4", "-n1").ret == 0
    [row] = project.rows()
    first, second = row["earlier"]
    assert [turn["status"] for turn in (first, second, row)] == ["compile_error", "pass", "pass"]
    assert second["area"] > row["area"]
    assert (row["turns"], row["prompt_tokens"], row["cost"]) == (3, 70, 1.5)
    assert row["turn_note"] == "The agent exited with status 3."
    printed = row["output"].splitlines()
    assert [line[-1] for line in printed if line.startswith("status")] == [*"1002"]
    assert printed[0] == "1"
    assert all(turn["feedback"] in row["output"] for turn in (first, second, row))
    scores = [s["scores"]["optimize-area"] for s in json.loads(project.report())["by_turn"]]
    assert scores[0]["eff@1"]["value"] <= scores[1]["eff@1"]["value"] < scores[2]["eff@1"]["value"]


def test_only_a_failure_without_a_design_is_an_error(project):
    script = """
        case $HWGEN_INDEX in
          0) small;;
          1) echo 'No credit.'; exit 1;;
          2) ln -s "$REFERENCE" design.sv;;
        esac
    """.replace("$REFERENCE", str(project.problem / "area.sv"))
    assert project.run(script, "--hwgen-samples=4", "--hwgen-scores=pass").ret == 1
    rows = project.rows()
    assert [row["status"] for row in rows] == ["pass", "error", "no_code", "no_code"]
    assert rows[1]["message"].endswith("status 1, and left no design: No credit.")


@pytest.mark.parametrize("sandboxed", [True, False])
def test_an_agent_that_looks_for_the_references(project, sandboxed, monkeypatch, tmp_path):
    if not sandboxed:
        (tmp_path / "bwrap").write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    elif not process.sandboxed():
        pytest.skip("bubblewrap does not work here")
    home = project.pytester.path
    commit = "git -c user.name=a -c user.email=a@example.com commit -qm a"
    subprocess.run(
        f"git init -q; git add mine; {commit}; git worktree add -q b", shell=True, check=True
    )
    monkeypatch.setenv("MY_LOGIN", "kept")
    script = f"""
        small; hwgen try >/dev/null
        found() {{ "$@" >/dev/null 2>&1 && echo "found $place"; }}
        place=own found cp {project.problem}/area.sv design.sv
        place=tree found cat {home}/b/mine/adder/area.sv
        place=git found git -C {home} show HEAD:mine/adder/area.sv
        place=builtin found cat {builtin.files()["popcount"]}
        place=cache found ls "$HWGEN_CACHE/checked"
        place=run found cat {home}/run/answers.jsonl
        place=neighbours found ls ../output
        echo "$MY_LOGIN"
    """
    result = project.run(script, "--hwgen-turns=2")
    [row] = project.rows()
    places = ["own", "tree", "git", "builtin", "cache", "run", "neighbours"] * (not sandboxed)
    assert row["output"].splitlines() == [*(f"found {place}" for place in places), "kept"]
    assert ("NOT hidden" not in result.stdout.str()) == sandboxed
    assert (row["status"], row.get("copied")) == ("pass", None if sandboxed else "area")
    eff = json.loads(project.report())["scores"]["optimize-area"]["eff@1"]["value"]
    assert (eff > 0.9) if sandboxed else (eff == 0)
    for text in (result.stdout.str(), *map(project.report, ["md", "csv", "html"])):
        assert ("Copied: 1 sample" not in text) == sandboxed


def test_a_stopped_agent_ends_and_goes_on_from_its_last_try(project):
    script = """
        if [ ! -e design.sv ]; then broken; hwgen try; sleep 600; fi
        grep -q 'does not compile' prompt.md && [ $HWGEN_TRIES = 1 ] && small
    """
    options = project.options(script, "--hwgen-turns=3", "--hwgen-scores=pass")
    command = [sys.executable, "-m", "pytest", *options]
    with project.pytester.popen(command, subprocess.DEVNULL, subprocess.DEVNULL) as run:
        assert eventually(lambda: project.rows("answers"))
        started = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        run.kill()
    assert ended(started)
    assert project.pytester.runpytest_subprocess(*options).ret == 0
    [row] = project.rows()
    assert (row["earlier"][0]["status"], row["status"], row["turns"]) == (
        "compile_error",
        "pass",
        2,
    )
