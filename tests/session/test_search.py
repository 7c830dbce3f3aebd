"""The search, as the user of a run, of `hwgen` and of `grade()` meets it."""

import json
import sys
from pathlib import Path

import pytest
from small_problems import edit

from pytest_hwgen import Evidence, grade
from pytest_hwgen.cli import main

pytestmark = pytest.mark.slow

HWGEN = Path(sys.executable).with_name("hwgen")
RIGHT = "module mix(input [7:0] a, b, output [7:0] y); assign y = a ^ b; endmodule\n"
RARELY_WRONG = edit(RIGHT, "a ^ b", "{a, b} == 16'h5a17 ? 8'd0 : a ^ b")
# Past the power workload, which no seed changes, the testbench's extreme values find this one.
WRONG_AT_EXTREMES = edit(RIGHT, "a ^ b", "(&a || !a) && (&b || !b) ? 8'd1 : a ^ b")


@pytest.fixture
def mix(tmp_path):
    folder = tmp_path / "mix"
    folder.mkdir()
    (folder / "baseline.sv").write_text(RIGHT)
    (folder / "test_mix.py").write_text("""\
from pytest_hwgen import Combinational, Problem

test_mix = Problem("XOR.", Combinational(lambda a, b: a ^ b, vectors=300))
""")
    return folder


def test_a_run_stores_its_depth_and_seed_and_is_replayed_with_them(pytester, few_plugins, mix):
    mix.rename(pytester.path / "mix")
    answers = (RIGHT, RARELY_WRONG, WRONG_AT_EXTREMES)
    lines = (json.dumps({"task_id": "mix", "completion": answer}) for answer in answers)
    (pytester.path / "answers.jsonl").write_text("\n".join(lines))
    pytester.makeini("[pytest]\nhwgen_stimulus_seed = 5\nhwgen_scores = pass")

    def run(out, source, *options):
        model = f"--hwgen-model=file:{source}"
        assert pytester.runpytest_subprocess("mix", model, f"--hwgen-out={out}", *options).ret == 0
        plan = json.loads(Path(out, "run.json").read_text())
        rows = map(json.loads, Path(out, "samples.jsonl").read_text().splitlines())
        return (plan["depth"], plan["stimulus_seed"]), list(rows)

    def replay(out, index):
        words = ["replay", out, "mix", "generate", str(index), "--problem=mix"]
        return pytester.run(HWGEN, *words).stdout.str()

    def verdicts(rows):
        return [(row["status"], row["passed_bench"], row.get("evidence")) for row in rows]

    checking, rows = run("deep", "answers.jsonl")
    assert checking == ("deep", 5)
    assert verdicts(rows) == [
        ("pass", True, "proved"),
        ("mismatch", True, None),
        ("mismatch", False, None),
    ]
    assert rows[0]["cycles_checked"] >= 2**16
    assert [f"Now: mismatch: {rows[n]['message']}" in replay("deep", n) for n in (1, 2)] == [
        True
    ] * 2
    assert "b1011010 " in Path("deep/replays/mix.generate.1.vcd").read_text()

    checking, again = run("bench", "deep/samples.jsonl", "--hwgen-depth=bench")
    assert checking == ("bench", 5)
    assert verdicts(again)[:2] == [("pass", True, "bench")] * 2
    assert "Now: pass" in replay("bench", 1)


def test_grade_takes_a_depth_and_a_seed(mix):
    def graded(answer, **options):
        return grade(mix, [answer], efficiency=False, **options)[0]

    assert graded(RIGHT).evidence is Evidence.PROVED
    assert not graded(RARELY_WRONG).passed
    assert graded(RARELY_WRONG, depth="bench").evidence is Evidence.BENCH
    assert graded(WRONG_AT_EXTREMES, seed=1).message != graded(WRONG_AT_EXTREMES).message


def test_the_grade_command_prints_the_evidence_e_and_the_gain(mix, capsys, monkeypatch):
    monkeypatch.chdir(mix.parent)
    wasteful = edit(RIGHT, "a ^ b", "(a + b) - ((a & b) << 1)")
    (mix / "baseline.sv").write_text(wasteful)
    (mix / "area.sv").write_text(RIGHT)
    Path("rare.sv").write_text(RARELY_WRONG)
    files = ["mix/area.sv", "mix/baseline.sv", "rare.sv"]
    assert main(["grade", "mix", *files, "--json"]) == 0
    best, baseline, rare = json.loads(capsys.readouterr().out)
    assert (best["evidence"], best["e"]) == ("proved", {"area": 1})
    assert baseline["gain"] == {"area": 0, "delay": 0, "power": 0}
    assert best["gain"]["area"] == pytest.approx(1 - best["area"] / baseline["area"])
    assert (rare["status"], rare["passed_bench"], rare["e"]) == ("mismatch", True, {"area": 0})
    assert main(["grade", "mix", "rare.sv", "--depth=bench", "--seed=2", "--no-efficiency"]) == 0
    assert capsys.readouterr().out == "rare.sv: pass, evidence bench\n"
