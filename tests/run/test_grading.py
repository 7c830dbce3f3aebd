from concurrent.futures import ThreadPoolExecutor

import pytest
from small_problems import ADDER, ADDER_TEST, edit, write_adder

from pytest_hwgen import HarnessError, InputError, grade, synthesis
from pytest_hwgen.simulation import cocotb_run


@pytest.fixture
def adder(tmp_path):
    folder = write_adder(tmp_path / "adder")
    (folder / "area.sv").write_text(ADDER)
    return folder


@pytest.mark.slow
def test_each_stage_is_reported(adder):
    unsynthesisable = edit(
        ADDER, "assign y = a + b;", "real r; always @* begin r = a; y = r + b; end"
    )
    answers = [
        "I can't.",
        edit(ADDER, "a + b", "a +"),
        edit(ADDER, "a + b", "a | b"),
        unsynthesisable,
        ADDER,
    ]
    results = grade(adder, answers)
    assert [(g.extracted, g.compiled, g.passed, g.synthesised, g.e) for g in results] == [
        (False, False, False, False, {"area": 0}),
        (True, False, False, False, {"area": 0}),
        (True, True, False, False, {"area": 0}),
        (True, True, True, False, {"area": 0}),
        (True, True, True, True, {"area": 1}),
    ]
    assert 0 < results[2].checks_passed < 0.5
    assert results[3].synthesis_note


@pytest.mark.slow
def test_threads_get_the_results_of_one_call(adder):
    groups = [[edit(ADDER, "a + b", f"a + b + {n} * {m}") for n in range(2)] for m in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda group: grade(adder, group, efficiency=False), groups))
    assert [[g.passed for g in group] for group in results] == [[True, True], *[[True, False]] * 3]


@pytest.mark.slow
def test_a_group_that_is_spread_over_cores_keeps_its_order(adder, monkeypatch):
    grade(adder, [], efficiency=False)
    started, run = [], cocotb_run.run
    monkeypatch.setattr(cocotb_run, "run", lambda *a, **k: started.append(a) or run(*a, **k))
    answers = [edit(ADDER, "a + b", f"a + b + {n % 3} + {n} * 0") for n in range(17)]
    results = grade(adder, answers, efficiency=False, cores=2)
    assert [g.passed for g in results] == [n % 3 == 0 for n in range(17)]
    assert len(started) == 2


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("\nx = (", "test_adder.py line 2: SyntaxError"),
        ("import json\njson.loads(absent)", "test_adder.py line 2: NameError"),
        (ADDER_TEST.replace("test_adder", "adder"), "a name that starts with test_"),
    ],
)
def test_a_fault_in_a_problem_s_file_is_named(adder, code, cause):
    (adder / "test_adder.py").write_text(code)
    with pytest.raises(InputError, match=cause):
        grade(adder, [])


def test_a_problem_may_import_a_file_beside_it(adder):
    (adder / "adder_model.py").write_text("def add(a, b): return a + b")
    code = edit(ADDER_TEST, "lambda a, b: a + b", "add")
    (adder / "test_adder.py").write_text(f"from adder_model import add\n{code}")
    assert grade(adder, [ADDER], efficiency=False)[0].passed


def test_a_cache_that_cannot_be_written_is_named(adder, monkeypatch):
    monkeypatch.setenv("HWGEN_CACHE", str(adder / "baseline.sv"))
    with pytest.raises(InputError, match="Set HWGEN_CACHE"):
        grade(adder, [ADDER], efficiency=False)


@pytest.mark.slow
def test_a_design_that_turns_up_again_is_not_simulated_or_measured_again(adder, monkeypatch):
    answer = edit(ADDER, "a + b", "b + a")
    [first] = grade(adder, [answer])
    monkeypatch.setattr(cocotb_run, "run", pytest.fail)
    monkeypatch.setattr(synthesis, "measure", pytest.fail)
    [again] = grade(adder, [f"Here:\n```verilog\n// Adds.\n{answer}```"], task="optimize-area")
    assert (again.status, again.area) == (first.status, first.area)


@pytest.mark.slow
def test_a_broken_simulator_raises_and_is_not_remembered(adder, monkeypatch):
    answer = edit(ADDER, "a + b", "a + b + 0")
    with monkeypatch.context() as patch:
        library, _ = cocotb_run.embedding()
        patch.setattr(cocotb_run, "embedding", lambda: (library, "no-such-python"))
        with pytest.raises(HarnessError):
            grade(adder, [answer], efficiency=False)
    assert grade(adder, [answer], efficiency=False)[0].passed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"problem": "dividr", "answers": []}, "Did you mean divider"),
        ({"problem": "divider", "answers": ADDER}, "a list of strings"),
        ({"problem": "divider", "answers": [], "task": "elaborate"}, "has no task elaborate"),
        ({"problem": "divider", "answers": [], "cores": 0}, "a whole number from 1"),
        ({"problem": "divider", "answers": [], "depth": "full"}, "Choose from deep, bench"),
        ({"problem": "divider", "answers": [], "seed": -1}, "a whole number from 0"),
        ({"problem": "divider", "answers": [], "seed": "1"}, "a whole number from 0"),
    ],
)
def test_a_wrong_call_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        grade(**arguments)
