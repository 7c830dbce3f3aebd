"""What the commands write, and what they must leave alone."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from made_up_runs import result, run_of, saved, snapshot

from pytest_hwgen.cli import main
from pytest_hwgen.core.answers import Answer
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.store.answers import AnswerLog

NAME = "=1+1 <script>x</script> | \x1b[2J"


@pytest.fixture(autouse=True)
def _runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, name in {"a": NAME, "b": "second", "other": ""}.items():
        saved(run_of(result("adder", "Pm"), name=name), tmp_path / folder)


@pytest.mark.parametrize(
    "target",
    [
        "a/samples.jsonl",
        "b/../b/run.json",
        "a/answers.jsonl",
        "a/report.html",
        "other/items.jsonl",
        "soft.html",
        "hard.html",
        "answers.jsonl",
    ],
)
def test_a_comparison_overwrites_no_data(tmp_path, capsys, target):
    Path("soft.html").symlink_to("other/samples.jsonl")
    Path("hard.html").hardlink_to("a/samples.jsonl")
    Path("answers.jsonl").write_text("precious")
    before = snapshot(tmp_path)
    assert main(["compare", "a", "b", "--html", target]) == 2
    assert capsys.readouterr().err.startswith(f"hwgen: --html {target} ")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("target", ["a/comparison.html", "page"])
def test_a_comparison_replaces_an_earlier_one(target):
    for other in ("other", "b"):
        assert main(["compare", "a", other, "--html", target]) == 0
    assert "second against =1+1 &lt;script&gt;" in Path(target).read_text(encoding="utf-8")


def test_a_name_is_only_text_in_every_report(capsys):
    assert main(["report", "a"]) == 0
    assert capsys.readouterr().out.startswith(r"=1+1 <script>x</script> | \x1b[2J (openai:m) on")
    assert json.loads(Path("a/report.json").read_text())["name"] == NAME
    assert r"\=1+1 \<script\>x\</script\> \|" in Path("a/report.md").read_text(encoding="utf-8")
    assert "<h1>=1+1 &lt;script&gt;x" in Path("a/report.html").read_text(encoding="utf-8")
    row = next(csv.DictReader(Path("a/report.csv").read_text(encoding="utf-8").splitlines()))
    assert (row["name"][:5], row["model"]) == ("'=1+1", "openai:m")


def test_no_report_states_a_temperature_that_the_server_refused(capsys):
    for index in range(2):
        answer = Answer("", refused=("temperature",))
        AnswerLog(Path("b")).append("adder", Task.GENERATE, index, answer)
    assert main(["report", "b", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["settings"] == {"temperature": None}
    for kind in ("md", "csv", "html"):
        text = Path(f"b/report.{kind}").read_text(encoding="utf-8")
        assert "refused temperature, and used its own defaults for 2 answers" in text
    assert "<dt>temperature</dt><dd>the server&#39;s default</dd>" in text
    main(["compare", "a", "b"])
    assert "temperature null against 0.3" in capsys.readouterr().out


@pytest.mark.parametrize("k", [[], [0]])
def test_a_report_with_a_damaged_k_is_rebuilt(k):
    Path("a/report.json").write_text(json.dumps({"k": k, "threshold": "2R"}))
    assert main(["report", "a"]) == 0
    assert json.loads(Path("a/report.json").read_text())["k"] == [1, 5, 10]


def test_replay_takes_no_other_sample_for_one_whose_row_is_lost(capsys):
    samples = Path("a/samples.jsonl")
    samples.write_text(samples.read_text().splitlines()[1])
    assert main(["replay", "a", "adder", "generate", "0"]) == 2
    assert "a has no sample 0 of adder[generate]" in capsys.readouterr().err


def test_output_to_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        command = [Path(sys.executable).with_name("hwgen"), "cache"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "No space left on device" in line) == (3, True)
