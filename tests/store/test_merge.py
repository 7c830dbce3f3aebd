import json
import resource
from dataclasses import replace

import pytest
from made_up_runs import saved, seeded_run, shard_of, snapshot

from pytest_hwgen.cli import main
from pytest_hwgen.core.answers import Answer
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.store.answers import AnswerLog
from pytest_hwgen.store.folder import load
from pytest_hwgen.store.records import Run

RUN = seeded_run(4, 5)


@pytest.fixture
def shards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [saved(shard_of(RUN, number, 3), tmp_path / f"s{number}") for number in (1, 2, 3)]


def test_three_shards_give_the_files_of_one_plain_run(shards, tmp_path):
    assert main(["merge", "s3", "s1", "s2", "--out", "merged"]) == 0
    assert main(["report", str(saved(RUN, tmp_path / "plain"))]) == 0
    plain, merged = (
        {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()}
        for name in ("plain", "merged")
    )
    assert "report.html" in plain
    assert merged == plain


def test_stored_answers_are_merged_without_a_torn_line(shards, tmp_path):
    for number, shard in enumerate(shards):
        AnswerLog(shard).append("p", Task.GENERATE, number, Answer(f"text {number}"))
    with (shards[0] / "answers.jsonl").open("a") as file:
        file.write('{"task_id": "p", "ta')
    unended = shards[1] / "answers.jsonl"
    unended.write_text(unended.read_text().rstrip())
    main(["merge", "s1", "s2", "s3", "--out", "merged"])
    log = AnswerLog(tmp_path / "merged")
    assert [log.get("p", Task.GENERATE, n)[0].completion for n in range(3)] == [
        "text 0",
        "text 1",
        "text 2",
    ]


@pytest.mark.parametrize(
    ("folders", "words"),
    [
        ("s1 s3", "Shard 2/3 is missing"),
        ("s2", "Shards 1/3, 3/3 are missing"),
        ("s1 s2 s3 s2", "Shard 2/3 is repeated, in s2 and s2"),
        ("s1 s2 hot", "s1 and hot are from different runs: temperature 0.3 against 0.9"),
        ("s1 half", "3 shards against 2"),
        ("s1 whole", "whole is a whole run"),
        ("s1 s2 absent", "absent is not a run's folder"),
        ("s1 s2 s3 --fail-under generate.pass@7=0.1", "can't be checked"),
    ],
)
def test_the_wrong_shards_are_refused_by_name(shards, tmp_path, capsys, folders, words):
    hot = replace(RUN, plan=replace(RUN.plan, settings={"temperature": 0.9}))
    for name, run in {
        "hot": shard_of(hot, 3, 3),
        "half": shard_of(RUN, 2, 2),
        "whole": RUN,
    }.items():
        saved(run, tmp_path / name)
    assert main(["merge", *folders.split(), "--out", "merged"]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "merged").exists()


def test_a_run_is_never_merged_over(shards, tmp_path, capsys):
    before = snapshot(saved(seeded_run(4, 5, seed=1), tmp_path / "used"))
    assert main(["merge", "s1", "s2", "s3", "--out", "used"]) == 2
    assert "used already holds a run" in capsys.readouterr().err
    assert snapshot(tmp_path / "used") == before


def test_an_unfinished_shard_makes_an_incomplete_run(shards, tmp_path):
    last = shard_of(RUN, 3, 3)
    saved(Run(last.plan, last.results[1:]), tmp_path / "cut")
    assert main(["merge", "s1", "s2", "cut", "--out", "merged"]) == 1
    assert len(load(tmp_path / "merged").results) == len(RUN.results) - 1
    assert json.loads((tmp_path / "merged/report.json").read_text())["complete"] is False


def test_floors_are_held_against_the_merged_scores(shards, capsys):
    assert main(["merge", "s1", "s2", "s3", "--out", "m", "--fail-under", "rewrite.pass@1=1"]) == 1
    assert "below its floor 1.0" in capsys.readouterr().err


def test_a_merge_that_fills_the_disk_can_be_repeated(shards, capsys):
    command = ["merge", "s1", "s2", "s3", "--out", "merged"]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))  # too small for the page
    try:
        status = main(command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2
    assert "merged can't be written: File too large" in capsys.readouterr().err
    assert main(command) == 0
