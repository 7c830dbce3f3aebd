"""Turns a model's answers into the rows of a run: checks, judges, measures and compares them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_hwgen import judge, similarity, verilog
from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.verdict import Checking, Status, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.similarity import NoGraph, Scorer
from pytest_hwgen.store.records import Sample
from pytest_hwgen.synthesis import Library


@dataclass(frozen=True)
class Evaluation:
    """One row for each answer, and the measurements of the problem's own designs."""

    samples: tuple[Sample, ...]
    references: Mapping[str, Measurement] = field(default_factory=dict)


def evaluate(
    problem: BaseProblem,
    task: Task,
    answers: Sequence[Answer],
    library: Library | None = None,
    scorer: Scorer | None = None,
    *,
    checking: Checking = judge.USUAL,
    cores: int = 1,
) -> Evaluation:
    """Judge the answers.

    With a `library`, the correct ones are synthesised and measured. With a `scorer`, they are
    compared with the baseline.
    """
    interface = problem.interface(task)
    whole = [answer.completion for answer in answers if answer.delivery is Delivery.WHOLE]
    checked = dict(zip(whole, verilog.check_replies(whole, interface, cores), strict=True))
    references = judge.references(problem, library) if library else {}
    designs = [result for result in checked.values() if isinstance(result, Design)]
    judged = judge.judge(problem, designs, library, checking=checking, cores=cores)

    samples = []
    for index, answer in enumerate(answers):
        design = _undelivered(answer) or checked[answer.completion]
        judgement = judged[design] if isinstance(design, Design) else judge.Judgement(design)
        sample = row(problem.id, task, index, answer, judgement)
        if scorer and isinstance(design, Design) and judgement.verdict.passed:
            sample = _with_creativity(sample, design, problem, scorer)
        samples.append(sample)
    return Evaluation(tuple(samples), references)


def row(task_id: str, task: Task, index: int, answer: Answer, judgement: judge.Judgement) -> Sample:
    measured = judgement.measurement or Measurement()
    missed = "" if task.metric is Metric.DELAY else measured.missed_clock
    return Sample(
        task_id,
        task,
        index,
        answer.completion,
        delivery=answer.delivery,
        area=measured.area,
        delay=measured.delay,
        power=measured.power,
        clock=measured.clock,
        synthesis_note=f"{measured.reason} {missed}".strip(),
        **vars(judgement.verdict),
    )


def _undelivered(answer: Answer) -> Verdict | None:
    if answer.delivery is Delivery.FAILED:
        return Verdict(Status.ERROR, answer.message or "the request failed")
    if answer.delivery is Delivery.TRUNCATED:
        # Any code in it may be a draft that the model was about to reject.
        return Verdict(Status.TRUNCATED, "the reply was cut off by the token limit")
    return None


def _with_creativity(
    sample: Sample, design: Design, problem: BaseProblem, scorer: Scorer
) -> Sample:
    """A correct sample with the fields that creativity scores need, or the reason it has none."""
    try:
        if sample.task is Task.ELABORATE:
            given = problem.interface(sample.task).given
            return replace(sample, uses_given=similarity.uses_given(design, given))
        if not problem.designs["baseline"]:
            raise NoGraph("the problem has no reference to compare it with")
        try:
            baseline = scorer.graph(judge.own_design(problem, "baseline"))
        except NoGraph as error:
            raise NoGraph(f"the baseline has no graph: {error}") from error
        graph = scorer.graph(design)
    except NoGraph as error:
        return replace(sample, similarity_note=str(error))
    return replace(sample, design_hash=graph.hash, similarity=scorer.compare(graph, baseline))
