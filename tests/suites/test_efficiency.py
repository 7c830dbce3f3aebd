"""Efficiency tasks on imported suites, and RTL-OPT's pairs."""

import json

import pytest
from imported_suites import counter, rtllm, verilogeval, write

from pytest_hwgen import grade, judge, load
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.system import process

SHARING = "module {}(input s, input [3:0] a, b, c, d, output [7:0] y); assign y = {}; endmodule"
PLAIN, SHARED = "s ? a * b : c * d", "(s ? a : c) * (s ? b : d)"


def rtlopt(folder, optimised=SHARED):
    files = {
        "benchmark/pick/pick.v": SHARING.format("pick", PLAIN),
        "benchmark/pick_ref/pick_ref.sv": SHARING.format("pick_ref", optimised),
        "benchmark/lone/lone.v": SHARING.format("lone", PLAIN),
    }
    return f"rtlopt:{write(folder, files)}"


def run(pytester, spec, *options):
    pytester.runpytest_subprocess(
        f"--hwgen-suite={spec}", "--hwgen-samples=1", "--hwgen-out=run", *options
    )
    return json.loads((pytester.path / "run/report.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "tasks"), [([], ["generate"]), (["--hwgen-tasks=design-area"], ["design-area"])]
)
def test_efficiency_tasks_run_only_when_they_are_named(tmp_path, pytester, options, tasks):
    report = run(pytester, verilogeval(tmp_path), "--hwgen-model=reference", *options)
    assert list(report["tasks"]) == tasks
    assert report["tasks"][tasks[0]]["synthesised"] == (1 if options else None)


@pytest.mark.slow
def test_an_answer_is_measured_against_the_suites_reference(tmp_path):
    spec = rtllm(tmp_path)
    twice = counter("verified_count").replace(
        "always @(posedge clk) q <= reset ? 0 : q + 1;",
        "reg [3:0] next; always @(posedge clk) {q, next} <= reset ? 1 : {next, next + 4'd1};",
    )
    next(tmp_path.rglob("verified_*")).write_text(twice)
    problem, answers = load(spec)["count"], [counter("counter"), counter("counter", "(q < 9)")]
    lean, cheat = grade(problem, answers, task="optimize-area")
    assert lean.area < lean.baseline["area"]
    assert lean.gain["area"] > 0.2
    assert (cheat.passed_bench, cheat.area, cheat.gain) == (True, None, {"area": 0})
    assert grade(problem, answers[:1])[0].area is None

    own, design, optimize = map(
        problem.prompt, map(Task, ["generate", "design-area", "optimize-area"])
    )
    assert design.text.endswith(own.text)
    assert "total area" in design.text
    assert "next" in optimize.text
    assert "next" not in design.text


def test_rtlopt_lists_its_pairs_without_a_tool(tmp_path, monkeypatch):
    monkeypatch.delattr(process, "call")
    [problem] = load(rtlopt(tmp_path)).values()
    assert (problem.id, len(problem.tasks)) == ("pick", 3)
    assert problem.version == load(f"rtlopt:{tmp_path}/benchmark")["pick"].version
    with pytest.raises(InputError, match="holds no rtlopt problems"):
        load(f"rtlopt:{tmp_path}/benchmark/pick")


@pytest.mark.slow
def test_rtlopt_has_the_plain_design_as_model_and_the_optimised_one_as_reference(tmp_path):
    problem = load(rtlopt(tmp_path))["pick"]
    rare = f"{{a, b, c, d}} == 16'h1234 ? 0 : {SHARED}"
    plain, shared, wrong = grade(
        problem, [SHARING.format("pick", y) for y in (PLAIN, SHARED, rare)]
    )
    assert (plain.gain["area"], shared.e["area"], wrong.status) == (0, 1, "mismatch")
    assert plain.e["area"] < 1
    assert shared.gain["area"] > 0.2
    prompt = problem.prompt(Task.OPTIMIZE_AREA).text
    assert PLAIN in prompt
    assert SHARED not in prompt


@pytest.mark.slow
def test_a_pair_that_is_not_equivalent_is_broken_and_can_still_be_scored(tmp_path, pytester):
    spec = rtlopt(tmp_path, "a * b")
    assert judge.broken(load(spec)["pick"]).startswith("its reference fails: ")
    row = {"task_id": "pick", "task": "optimize-area", "completion": SHARING.format("pick", SHARED)}
    write(tmp_path, {"answers.jsonl": json.dumps(row)})
    model = f"--hwgen-model=file:{tmp_path / 'answers.jsonl'}"
    report = run(pytester, spec, model, "--hwgen-keep-broken")
    assert report["scores"]["optimize-area"]["gain@1"]["value"] > 0.2
