"""The GitHub workflow in docs/ci.md."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/ci.md").read_text(encoding="utf-8")
JOB = PAGE[PAGE.index("\n  shard:") : PAGE.index("\n  merge:")]


def step(words):
    [found] = [text for text in JOB.split("\n      - ") if words in text]
    return found


def test_a_shard_that_runs_out_of_time_is_stopped_in_time_to_be_uploaded():
    grace, limit = re.search(r"--signal=INT --kill-after=(\d+)m (\d+)m", step("pytest")).groups()
    assert int(limit) + int(grace) + 15 < int(re.search(r"timeout-minutes: (\d+)", JOB)[1])
    assert "always()" in step("upload-artifact")


def test_another_attempt_starts_from_the_folder_of_the_last():
    restore, save = step("cache/restore"), step("cache/save")
    assert JOB.index(restore) < JOB.index(step("pytest")) < JOB.index(save)
    assert "always()" in save
    prefix = re.search(r"restore-keys: (.*)", restore)[1]
    assert "github.run_id" in prefix
    assert "matrix.shard" in prefix
    assert re.search(r"key: (.*)", save)[1] == prefix + "${{ github.run_attempt }}"
