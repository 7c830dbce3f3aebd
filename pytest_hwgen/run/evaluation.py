"""From a model's answers to the rows of a run: every step that needs a tool, but not torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_hwgen import judge, similarity, verilog
from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.similarity import Graph, NoGraph, Scorer
from pytest_hwgen.store.records import Sample
from pytest_hwgen.synthesis import Library


@dataclass(frozen=True)
class Evaluation:
    samples: tuple[Sample, ...]
    references: Mapping[str, Measurement] = field(default_factory=dict)
    baseline: Graph | None = None
    graphs: tuple[tuple[Graph, tuple[int, ...]], ...] = ()
    """Each distinct graph that awaits comparison with the baseline's, and its samples."""

    def compared(self, scorer: Scorer | None) -> tuple[Sample, ...]:
        """The samples with their similarity. Apart from the rest, so one process loads torch."""
        samples = list(self.samples)
        if scorer and self.baseline:
            for graph, indices in self.graphs:
                value = scorer.compare(graph, self.baseline)
                for index in indices:
                    samples[index] = replace(samples[index], similarity=value)
        return tuple(samples)


def evaluate(
    problem: BaseProblem,
    task: Task,
    answers: Sequence[Answer],
    library: Library | None = None,
    scorer: Scorer | None = None,
    *,
    cores: int = 1,
) -> Evaluation:
    """Judge the answers; with a library, measure the correct ones; with a scorer, graph them."""
    interface = problem.interface(task)
    whole = [answer.completion for answer in answers if answer.delivery is Delivery.WHOLE]
    checked = dict(zip(whole, verilog.check_replies(whole, interface, cores), strict=True))
    references = judge.references(problem, library) if library else {}
    designs = [result for result in checked.values() if isinstance(result, Design)]
    judged = judge.judge(problem, designs, library, cores=cores)

    samples = []
    correct: dict[Design, list[int]] = {}
    for index, answer in enumerate(answers):
        design = _undelivered(answer) or checked[answer.completion]
        judgement = judged[design] if isinstance(design, Design) else judge.Judgement(design)
        samples.append(row(problem.id, task, index, answer, judgement))
        if isinstance(design, Design) and judgement.verdict.passed:
            correct.setdefault(design, []).append(index)

    evaluation = Evaluation(tuple(samples), references)
    return (
        _with_graphs(evaluation, problem, task, correct, scorer)
        if scorer and correct
        else evaluation
    )


def row(task_id: str, task: Task, index: int, answer: Answer, judgement: judge.Judgement) -> Sample:
    measured = judgement.measurement or Measurement()
    return Sample(
        task_id,
        task,
        index,
        answer.completion,
        delivery=answer.delivery,
        area=measured.area,
        delay=measured.delay,
        power=measured.power,
        synthesis_note=measured.reason,
        prompt_tokens=answer.prompt_tokens,
        completion_tokens=answer.completion_tokens,
        **vars(judgement.verdict),
    )


def _undelivered(answer: Answer) -> Verdict | None:
    if answer.delivery is Delivery.FAILED:
        return Verdict(Status.ERROR, answer.message or "the request failed")
    if answer.delivery is Delivery.TRUNCATED:
        # Any code in it may be a draft that the model was about to reject.
        return Verdict(Status.TRUNCATED, "the reply was cut off by the token limit")
    return None


def _with_graphs(
    evaluation: Evaluation,
    problem: BaseProblem,
    task: Task,
    correct: Mapping[Design, Sequence[int]],
    scorer: Scorer,
) -> Evaluation:
    samples, graphs = list(evaluation.samples), []
    baseline, note = None, ""
    if task is not Task.ELABORATE:
        try:
            baseline = scorer.graph(judge.own_design(problem, "baseline"))
        except NoGraph as error:
            note = f"the baseline has no graph: {error}"
    for design, indices in correct.items():
        graph, uses_given, own_note = None, None, note
        try:
            if task is Task.ELABORATE:
                uses_given = similarity.uses_given(design, problem.interface(task).given)
            elif baseline:
                graph = scorer.graph(design)
                graphs.append((graph, tuple(indices)))
        except NoGraph as error:
            own_note = str(error)
        for index in indices:
            samples[index] = replace(
                samples[index],
                design_hash=graph.hash if graph else None,
                uses_given=uses_given,
                similarity_note=own_note,
            )
    return replace(evaluation, samples=tuple(samples), baseline=baseline, graphs=tuple(graphs))
