"""Problems in one process keep their own helper modules and ids."""

import sys
from types import ModuleType

import pytest
from small_problems import ADDER, edit

from pytest_hwgen import grade
from pytest_hwgen.problem.imports import PrivateImports
from pytest_hwgen.suites import builtin

OPERATORS = {"plus": "+", "either": "|"}
IMPORTS = {
    "beside": ("model.py", "from model import f"),
    "subfolder": ("lib/model.py", "from lib.model import f"),
    "in_function": ("model.py", "def f(a, b):\n    import model\n    return model.f(a, b)"),
    "own_path": (
        "lib/model.py",
        "sys.path.append(__file__.rpartition('/')[0] + '/lib')\nfrom model import f",
    ),
}
HEAD = "import sys\nfrom pytest_hwgen import Combinational, Problem\n"
FACTORY = f"{HEAD}def make(f, **more): return Problem('S.', Combinational(f, vectors=20), **more)\n"


def design(operator):
    return edit(ADDER, "+", operator)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def write_both(root, helper, importing):
    for name, operator in OPERATORS.items():
        test = f"{HEAD}{importing}\ntest_it = Problem('S.', Combinational(f, vectors=20))\n"
        model = f"def f(a, b): return a {operator} b"
        write(
            root / name, {f"test_{name}.py": test, helper: model, "baseline.sv": design(operator)}
        )


@pytest.mark.slow
@pytest.mark.parametrize("style", IMPORTS)
def test_each_problem_is_graded_by_its_own_model(tmp_path, style):
    write_both(tmp_path, *IMPORTS[style])
    answers = [design(operator) for operator in OPERATORS.values()]
    results = [grade(tmp_path / name, answers, efficiency=False) for name in OPERATORS]
    assert [[g.passed for g in group] for group in results] == [[True, False], [False, True]]


def test_the_callers_module_of_the_same_name_is_neither_used_nor_replaced(tmp_path, monkeypatch):
    callers = ModuleType("model")
    callers.__file__ = str(tmp_path / "model.py")
    monkeypatch.setitem(sys.modules, "model", callers)
    write_both(tmp_path, *IMPORTS["beside"])
    path = sys.path[:]
    assert builtin.find(tmp_path / "plus").bench.model(1, 1) == 2
    assert (sys.modules["model"], sys.path) == (callers, path)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["prepend", "importlib"])
@pytest.mark.parametrize("style", IMPORTS)
def test_pytest_gives_each_problem_its_own_model(pytester, style, mode):
    write_both(pytester.path, *IMPORTS[style])
    pytester.runpytest_subprocess(f"--import-mode={mode}").assert_outcomes(passed=2)


def test_an_import_in_another_thread_loses_no_place_to_look(tmp_path):
    with PrivateImports([tmp_path]).active():
        expected = [sys.path[1:], sys.meta_path[1:]]
        under_way = [iter(sys.path), iter(sys.meta_path)]
        for search in under_way:
            next(search)
    assert [list(search) for search in under_way] == expected


def test_a_shared_factory_takes_the_id_and_folder_of_each_test_file(tmp_path, monkeypatch):
    write(tmp_path, {"factory.py": FACTORY})
    monkeypatch.syspath_prepend(tmp_path)
    for name, operator in OPERATORS.items():
        test = f"from factory import make\ntest_it = make(lambda a, b: a {operator} b)"
        write(tmp_path / name, {f"test_{name}.py": test, "baseline.sv": design(operator)})
        problem = builtin.find(tmp_path / name)
        assert (problem.id, problem.designs) == (name, {"baseline": design(operator)})


def test_problems_in_one_file_take_the_names_of_their_variables(tmp_path):
    made = "test_low = make(min)\ntest_high = make(max)\ntest_other = make(max, id='named')\n"
    write(tmp_path, {"test_all.py": FACTORY + made})
    assert [problem.id for problem in builtin.find_all(tmp_path)] == ["low", "high", "named"]
