"""Problems without a folder, and problems that go to another process."""

import functools
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest
from small_problems import ADDER, ADDER_TEST, edit, write_adder

from pytest_hwgen import Clocked, Combinational, InputError, Problem, grade
from pytest_hwgen.suites import builtin

COUNTER = """module counter (input logic clk, rst, up, output logic [3:0] count);
  always_ff @(posedge clk) count <= rst ? 4'd0 : count + 4'(up);
endmodule"""


def adding(extra, **more):
    designs = {"baseline": edit(ADDER, "a + b", f"a + b + {extra}")}
    bench = Combinational(lambda a, b: a + b + extra, vectors=50)
    return Problem("Add.", bench, **{"id": "adding", "designs": designs} | more)


def counting():
    class Counter:
        count = 0

        def step(self, up):
            self.count += up
            return self.count

    bench = Clocked(Counter, after_reset={"count": 0})
    return Problem("Count.", bench, id="counting", designs={"baseline": COUNTER})


def test_designs_and_given_modules_decide_the_tasks():
    with_area = adding(0, designs={"area": ADDER, "baseline": ADDER})
    assert with_area.metrics == ["area", "delay", "power"]
    assert "elaborate" not in with_area.tasks
    assert list(map(with_area.has_reference, with_area.metrics)) == [True, False, False]
    assert adding(0, given=COUNTER).tasks == ("elaborate",)
    with pytest.raises(InputError, match="given modules has no efficiency tasks"):
        adding(0, given=COUNTER, designs=with_area.designs).task()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"id": None}, "needs an `id`"),
        ({"folder": "."}, "takes no `folder`"),
        ({"id": "../up"}, "can't be a problem's id"),
        ({"designs": {"area": ADDER}}, "must map baseline"),
        ({"designs": {"baseline": ADDER, "speed": ADDER}}, "must map baseline"),
        ({"designs": ADDER}, "must map baseline"),
    ],
)
def test_wrong_arguments_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        adding(0, **arguments)


def test_the_version_follows_the_value_in_a_closure():
    same = {"designs": {"baseline": ADDER}}
    assert adding(0, **same).version == adding(0, **same).version != adding(1, **same).version


@pytest.mark.slow
def test_every_kind_of_problem_is_graded_in_a_spawned_worker(tmp_path):
    folder = write_adder(tmp_path / "adder")
    (folder / "lib").mkdir()
    (folder / "lib" / "model.py").write_text(
        "import functools\nimport lib\n\n@functools.cache\ndef add(a, b):\n"
        "    return add(a, b % 4) + b // 4 * 4 if b > 3 else a + b"
    )
    test = edit(ADDER_TEST, ": a + b", ": lib.model.add(a, b)")
    (folder / "test_adder.py").write_text(f"import lib.model\n{test}")
    problems = [builtin.find(folder), builtin.find("leap_year"), adding(1), counting()]
    pickle.dumps(problems)
    shutil.rmtree(folder)
    judge = functools.partial(grade, efficiency=False)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for problem in problems:
            right, wrong = pool.submit(
                judge, problem, [problem.designs["baseline"], edit(ADDER, "+", "|")]
            ).result()
            assert (right.task_id, right.passed, wrong.passed) == (problem.id, True, False)


@pytest.mark.slow
def test_every_built_in_problem_keeps_its_bench_through_a_pickle():
    copies = [pickle.loads(pickle.dumps(problem)) for problem in builtin.problems()]
    assert [copy.version for copy in copies] == [p.version for p in builtin.problems()]
    for copy in copies[::45]:
        ports, bench = copy.interface(copy.task()).ports, builtin.find(copy.id).bench
        assert copy.bench.script(ports, 5) == bench.script(ports, 5)
