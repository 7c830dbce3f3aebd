"""What a model is told of a reply that is not its last."""

import functools
from collections.abc import Sequence

from pytest_hwgen import judge, verilog
from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import Feedback, FeedbackLevel
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.verdict import Checking, Depth, Status, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.synthesis import Library

_SEED_OFFSET = 2**32  # beyond any --hwgen-stimulus-seed
_CUT_OFF = Verdict(Status.TRUNCATED, "It was cut off by the token limit.")
_OPENINGS = {
    Status.NO_CODE: "The reply holds no design.",
    Status.TRUNCATED: "The reply holds no whole design.",
    Status.COMPILE_ERROR: "The design does not compile:",
    Status.WRONG_INTERFACE: "The design has the wrong interface:",
    Status.FORBIDDEN: "The design is not allowed:",
    Status.MISMATCH: "The design fails the test with a mismatch:",
    Status.TIMEOUT: "The design ran out of time:",
}


def feedback_on(
    problem: BaseProblem,
    task: Task,
    replies: Sequence[tuple[Answer, str]],
    level: FeedbackLevel,
    checking: Checking,
    library: Library | None,
) -> list[Feedback]:
    """The feedback on each reply. A reply comes with the text of the one before it.

    `checking` is that of the final verdict, whose stimulus is not used here.
    """
    testing = level is FeedbackLevel.TEST
    texts = [text for reply, before in replies for text in (reply.completion, before)]
    checked = dict(zip(texts, verilog.check_replies(texts, problem.interface(task)), strict=True))
    found = [
        checked[reply.completion] if reply.delivery is Delivery.WHOLE else _CUT_OFF
        for reply, _ in replies
    ]
    seed = _SEED_OFFSET + checking.seed
    judged = judge.judge(
        _with_other_stimulus(problem, seed),
        [design for design in found if isinstance(design, Design)],
        library if testing else None,
        checking=Checking(checking.depth if testing else Depth.BENCH, seed),
    )

    def told(design: Design | Verdict, before: str) -> Feedback:
        if isinstance(design, Verdict):
            return _failure(design)
        verdict, measurement = judged[design].verdict, judged[design].measurement
        if not testing and verdict.status in (Status.PASS, Status.MISMATCH, Status.TIMEOUT):
            return Feedback("The design compiles. It was not tested.", finished=True)
        if not verdict.passed:
            return _failure(verdict)
        lines = ["The design passes the test."]
        if not (task.metric and measurement):
            return Feedback(lines[0], passed=True, finished=True)
        lines += _figures(measurement, task.metric)
        return Feedback("\n".join(lines), passed=True, finished=design == checked[before])

    return [told(design, before) for design, (_, before) in zip(found, replies, strict=True)]


@functools.lru_cache(maxsize=32)
def _with_other_stimulus(problem: BaseProblem, seed: int) -> BaseProblem:
    return problem.for_feedback(seed)


def _failure(verdict: Verdict) -> Feedback:
    if verdict.status is Status.ERROR:
        return Feedback(verdict.message, error=True)
    return Feedback(f"{_OPENINGS[verdict.status]} {verdict.message}")


def _figures(measured: Measurement, goal: Metric) -> list[str]:
    figures = [f"{m} {measured[m]:.5g} {m.unit}" for m in Metric if measured[m] is not None]
    lines = [f"After synthesis: {', '.join(figures)}." if figures else "", measured.reason]
    if goal is not Metric.DELAY:
        lines.append(measured.missed_clock)
    elif measured.delay and measured.interval > 1:
        lines.append(
            f"It takes {measured.interval:.3g} cycles for each result, so it is scored on "
            f"{measured.delay * measured.interval:.5g} ns."
        )
    if path := measured.critical_path:
        lines.append(f"The critical path runs {path}.")
    if goal is Metric.AREA and measured.area_by_kind:
        kinds = ", ".join(f"{kind} {area:.4g}" for kind, area in measured.area_by_kind.items())
        lines.append(f"Area by kind of cell, in {goal.unit}: {kinds}.")
    return list(filter(None, lines))
