from collections import Counter
from dataclasses import replace

import pytest

from pytest_hwgen import Combinational, Problem, models
from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Sampling
from pytest_hwgen.run.evaluation import evaluate

LOOPS = """// Counts with loops that a careless edit would make endless.
module ones (
    input  logic [3:0] bits,
    output logic [2:0] count
);
  integer i;
  always @* begin
    count = 3'd0;
    i = 0;
    while (i != 4) begin
      count = count + bits[i];
      i = i + 1;
    end
  end
endmodule
"""


def answers(question, seed=0, samples=80):
    model = models.load("demo", Sampling(seed=seed))
    return [model.answer(question, index) for index in range(samples)]


@pytest.mark.slow
def test_it_earns_every_status_of_a_real_model_and_never_hangs(tmp_path, question):
    (tmp_path / "baseline.sv").write_text(LOOPS)
    bench = Combinational(lambda bits: {"count": bits.bit_count()})
    problem = Problem("Count the ones.", bench, folder=tmp_path)
    asked = Question("ones", Task.GENERATE, question.prompt, problem.designs)
    replies = [answer for seed in range(3) for answer in answers(asked, seed)]
    statuses = Counter(s.status for s in evaluate(problem, Task.GENERATE, replies, None).samples)
    assert {status for status, _ in statuses.most_common(2)} == {"pass", "mismatch"}
    others = {"no_code", "truncated", "compile_error", "wrong_interface", "forbidden"}
    assert set(statuses) == {"pass", "mismatch", *others}


def test_it_draws_on_every_design_and_repeats_with_its_seed(question):
    designs = {name: f"module {name}; endmodule" for name in ("baseline", "area", "power")}
    asked = replace(question, designs=designs)
    assert answers(asked) == answers(asked) != answers(asked, seed=1)
    for source in designs.values():
        assert any(source in answer.completion for answer in answers(asked))
