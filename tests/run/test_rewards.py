import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_problems import ADDER, TRIPLE, TRIPLE_HEADER, edit, problem, write_adder

from pytest_hwgen import Combinational, HarnessError, InputError, Stream, grade, load, rewards
from pytest_hwgen.benches.agreement import agreement
from pytest_hwgen.benches.script import Step
from pytest_hwgen.cli import main
from pytest_hwgen.run.messages import text_of
from pytest_hwgen.simulation import cocotb_run

RARE = "module rare (input logic [7:0] x, output logic y); assign y = x < 4; endmodule"


@pytest.fixture
def adder(tmp_path):
    return str(write_adder(tmp_path / "adder"))


@pytest.fixture
def simulations(monkeypatch):
    started, run = [], cocotb_run.run
    monkeypatch.setattr(cocotb_run, "run", lambda *a, **k: started.append(a) or run(*a, **k))
    return started


def kappa(expected, got):
    due = [Step(0, value, 1) for value in expected]
    return agreement(due, [(step, (value, 0)) for step, value in zip(due, got, strict=False)], 1)


def test_agreement_is_cohen_s_kappa_and_missing_results_are_wrong():
    expected = [1] * 25 + [0] * 25
    # 35 of 50 agree, where chance would give 25.
    assert kappa(expected, [1] * 20 + [0] * 5 + [1] * 10 + [0] * 15) == 0.4
    assert [kappa(expected, [value] * 50) for value in (0, 1)] == [0, 0]
    assert kappa([0, 1] * 25, [0, 1] * 10) == 10 / 40


@pytest.mark.slow
def test_the_reward_rises_step_by_step(tmp_path):
    wasteful = edit(RARE, "x < 4", "x * x < 16 && x < 16")
    subject = problem(tmp_path, wasteful, Combinational(lambda x: x < 4))
    (subject.folder / "area.sv").write_text(wasteful)
    forms = ["x <", "0", "x < 2", "x < 3"]
    answers = ["No.", *(edit(RARE, "x < 4", form) for form in forms), wasteful, RARE]
    results = grade(subject, answers, task="optimize-area")
    values = [result.reward for result in results]
    assert values == sorted(set(values))
    assert (values[0], values[2], values[-2]) == (0, 0.1, 1)
    assert results[2].checks_passed > 0.9 > 0.5 > values[-3]
    best = results[-1]
    assert best.reward == pytest.approx(2 - best.area / best.baseline["area"])
    assert best.reference == {"area": results[-2].area}
    assert grade(subject, [RARE], task="generate")[0].reward == 1


@pytest.mark.slow
def test_a_handshake_with_no_work_behind_it_earns_no_partial_credit(tmp_path):
    subject = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=2))
    idle = f"{TRIPLE_HEADER} assign in_ready = out_ready, out_valid = in_valid, y = 0; endmodule"
    answers = [idle, edit(TRIPLE, "x * 10'd3", "x * 10'd3 | 10'd8")]
    [nothing, nearly] = grade(subject, answers, efficiency=False)
    assert (nothing.reward, nearly.reward) == (0.1, pytest.approx(0.1 + 0.4 * 9 / 10, abs=0.02))


@pytest.mark.slow
def test_a_design_that_hangs_on_one_input_earns_credit_after_the_next_reset(tmp_path):
    def work(random):
        yield {"x": 77}
        while True:
            yield {"x": random.randrange(77)}

    subject = problem(tmp_path, TRIPLE, Stream(lambda x: 3 * x, max_latency=2, workload=work))
    ready = "in_ready = out_ready && x != 77, out_valid = in_valid && x != 77"
    hanging = f"{TRIPLE_HEADER} assign {ready}, y = 3 * x; endmodule"
    [result] = grade(subject, [hanging], efficiency=False)
    assert (result.status, result.reward > 0.2) == ("timeout", True)


@pytest.mark.slow
def test_a_reply_that_was_not_judged_has_no_reward(adder, monkeypatch):
    doomed, compile = edit(ADDER, "a + b", "a + b + 77 - 77"), cocotb_run.compile

    def failing(folder, sources, *more, **options):
        if "77" in "".join(text for name, text in sources.items() if name.startswith("lane")):
            raise HarnessError("The disk is full.")
        return compile(folder, sources, *more, **options)

    monkeypatch.setattr(cocotb_run, "compile", failing)
    assert rewards.trl_reward([doomed, ADDER], [adder] * 2, ["generate"] * 2) == [None, 1]
    with pytest.raises(HarnessError, match="could not be judged"):
        rewards.compute_score("builtin", doomed, adder, {"task": "generate"})


@pytest.mark.slow
@pytest.mark.parametrize("way", ["threads", "asyncio"])
def test_calls_that_arrive_together_share_a_simulation(adder, simulations, monkeypatch, way):
    monkeypatch.setattr("pytest_hwgen.run.batching._QUIET_S", 0.2)  # however busy the machine is
    grade(adder, [], efficiency=False)
    simulations.clear()
    answers = [edit(ADDER, "a + b", f"a + b + {n % 2} + 0 * {n}{ord(way[0])}") for n in range(6)]
    arguments = [("builtin", answer, adder, {"task": "generate"}) for answer in answers]

    async def gather():
        return await asyncio.gather(*(rewards.compute_score_async(*a) for a in arguments))

    with ThreadPoolExecutor(6) as pool:
        threaded = pool.map(lambda a: rewards.compute_score(*a), arguments * (way == "threads"))
        scores = list(threaded) or asyncio.run(gather())
    assert [score == 1 for score in scores] == [True, False] * 3
    assert len(simulations) == 1


@pytest.mark.slow
def test_exported_rows_are_what_the_reward_functions_take(capsys):
    assert main(["export", "--tasks", "elaborate", "--format", "verl"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    [row] = (row for row in rows if row["task_id"] == "sliced_adder")
    subject = load()["sliced_adder"]
    assert row["prompt"] == [{"role": "user", "content": subject.prompt(subject.task()).text}]
    right = subject.designs["baseline"]
    completions = [[{"role": "assistant", "content": text}] for text in (right, "No.")]
    columns = {key: [value] * 2 for key, value in row.items() if key != "prompt"}
    assert rewards.trl_reward(prompts=[""] * 2, completions=completions, **columns) == [1, 0]
    score = rewards.compute_score(
        data_source=row["data_source"],
        solution_str=right,
        ground_truth=row["reward_model"]["ground_truth"],
        extra_info=row["extra_info"],
        reward_router_address=None,
    )
    assert score == 1


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="needs a `task_id` for each completion"):
        rewards.trl_reward(prompts=["Write it."], completions=[ADDER])


def test_a_mistyped_option_is_not_ignored():
    with pytest.raises(InputError, match=r"'sede'.*liberty, cores, depth, seed"):
        rewards.trl_reward([], [], options={"sede": 3})


def test_a_task_that_is_not_text_is_named():
    with pytest.raises(InputError, match="The task is nan"):  # pandas's empty cell
        rewards.trl_reward([ADDER], ["popcount"], [float("nan")])


def test_a_reply_is_the_assistant_s_last_text():
    parts = [{"type": "reasoning", "text": "draft"}, {"type": "text", "text": "last"}]
    said = [{"role": "assistant", "content": content} for content in ("first", parts, None)]
    asked = {"role": "user", "content": "Write it."}
    replies = [said[0], [asked, said[0], asked, said[1], asked], [said[2]]]
    assert list(map(text_of, replies)) == ["first", "last", ""]
    for wrong in (asked, [asked], None, 3, [], b"text", ["text"]):
        with pytest.raises(InputError, match="is no reply"):
            text_of(wrong)
