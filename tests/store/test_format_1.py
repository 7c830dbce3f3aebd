"""Every release must open these folders, so never write them again.

They are one run of eight model-written answers, whole and in two shards.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from pytest_hwgen.cli import main
from pytest_hwgen.core.answers import Delivery
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Depth
from pytest_hwgen.models.recorded import Recorded
from pytest_hwgen.store import folder
from pytest_hwgen.store.answers import AnswerLog

BASELINE_E = 2 - 261.501 / 252.325  # from the areas in items.jsonl, with T = 2R
GAIN = 1 - 252.325 / 261.501
SCORES = {
    "generate": {"pass@1": 0.5, "pass@2": 1},
    "optimize-area": {"pass@1": 1, "pass@2": 1, "eff@1": (1 + BASELINE_E) / 2, "eff@2": 1},
    "rewrite": {"pass@1": 0.5, "pass@2": 1},
    "elaborate": {"pass@1": 0.5, "pass@2": 1},
    "creativity": {
        "fluency": 0.5,
        "flexibility": 1,
        "originality": 0,
        "elaboration": 1,
        "overall": 0.625,
    },
}


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "runs"))


def printed(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def assert_scores(report):
    for group, expected in SCORES.items():
        values = {name: score["value"] for name, score in report["scores"][group].items()}
        on_bench = {f"bench-{name}": v for name, v in expected.items() if name.startswith("pass")}
        gains = {"gain@1": GAIN / 2, "gain@2": GAIN} if group == "optimize-area" else {}
        assert values == pytest.approx(expected | on_bench | gains)


def rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def test_the_report_is_rebuilt_with_the_same_scores_and_facts(capsys):
    stored = json.loads(Path("whole/report.json").read_bytes())
    report = printed(capsys, "report whole")
    assert_scores(report)
    facts = stored.keys() - {"format", "hwgen", "scores", "baseline", "tasks"}
    assert {key: report[key] for key in facts} == {key: stored[key] for key in facts}
    for task, summary in stored["tasks"].items():
        assert summary.items() <= report["tasks"][task].items()
    assert (report["depth"], report["stimulus_seed"]) == ("bench", 0)
    assert report["tasks"]["generate"]["evidence"] == {"proved": 0, "searched": 0, "bench": 1}
    assert "I would rather not." in Path("whole/report.html").read_text(encoding="utf-8")


def test_the_shards_merge_without_losing_a_value(capsys):
    assert_scores(printed(capsys, "merge shard-1 shard-2 --out merged --k 1,2"))
    for name in ("samples.jsonl", "items.jsonl"):
        for stored, merged in zip(rows(f"whole/{name}"), rows(f"merged/{name}"), strict=True):
            assert stored.items() <= merged.items()
    assert len(rows("merged/answers.jsonl")) == 8


def test_a_stored_run_is_compared_with_a_new_one(capsys):
    printed(capsys, "merge shard-1 shard-2 --out merged")
    [pair] = printed(capsys, "compare whole merged --fail-on-regression")["pairs"]
    differences = {difference["score"]: difference["value"] for difference in pair["differences"]}
    assert {"generate.pass@1", "optimize-area.eff@1", "creativity.overall"} <= differences.keys()
    assert (set(differences.values()), pair["caveats"]) == ({0}, [])


def test_a_stored_run_is_not_resumed_at_another_depth():
    plan = replace(folder.load_plan(Path("whole")), depth=Depth.DEEP)
    with pytest.raises(InputError, match="resume it with --hwgen-depth=bench"):
        folder.RunFolder.open(Path("whole"), plan)


def test_the_stored_answers_can_be_used_again():
    [answer] = AnswerLog(Path("whole")).get("sum_of_three", Task.ELABORATE, 1)
    assert (answer.delivery, answer.completion_tokens) == (Delivery.TRUNCATED, 50)
    assert sum(Recorded(Path("whole/samples.jsonl")).counts.values()) == 8
