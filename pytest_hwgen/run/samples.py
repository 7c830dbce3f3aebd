"""Turns an item's conversations into its samples. Every reply is judged as if it were the last."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pytest_hwgen import verilog
from pytest_hwgen.core.answers import Delivery, total_usage
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.design import Design, without_comments
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.store.records import Sample

SHORTEST_BASELINE = 60
"""In tokens after the header. Models often write a shorter one exactly, without having seen it."""


def joined(conversations: Sequence[Sequence[Turn]], rows: Iterable[Sample]) -> tuple[Sample, ...]:
    """One sample for each conversation, from a row for each of their replies in order."""
    remaining, samples = iter(rows), []
    for index, turns in enumerate(conversations):
        stages: list[Sample] = []
        for count, turn in enumerate(turns, start=1):
            feedback = turns[count].told if count < len(turns) else ""
            delivered = turn.delivery is not Delivery.FAILED
            left_as_tried = count > 1 and turns[count - 2].tried and not turn.tried
            if left_as_tried and delivered and turn.completion == stages[-1].completion:
                feedback = stages.pop().feedback
            stages.append(
                replace(
                    next(remaining),
                    index=index,
                    turns=len(stages) + 1,
                    feedback=feedback,
                    served_by=turn.served_by,
                    turn_note=turn.message if delivered else "",
                    output=turn.output,
                    **total_usage(turns[:count]),
                )
            )
        *earlier, last = stages
        samples.append(replace(last, earlier=tuple(earlier)) if earlier else last)
    return tuple(samples)


def with_copies_flagged(problem: BaseProblem, task: Task, rows: Sequence[Sample]) -> list[Sample]:
    """Marks each row whose design is token for token one of the problem's own, but not shown."""
    passes = list({row.completion for row in rows if row.status is Status.PASS})
    hidden = _hidden_designs(problem, task) if passes else {}
    checked = verilog.check_replies(passes if hidden else [], problem.interface(task))
    copies = {
        text: hidden[design.key]
        for text, design in zip(passes, checked, strict=False)
        if isinstance(design, Design) and design.key in hidden
    }
    return [replace(r, copied=copies[r.completion]) if r.completion in copies else r for r in rows]


def _hidden_designs(problem: BaseProblem, task: Task) -> Mapping[str, str]:
    """The name of each design that the prompt does not show, by its key."""
    shows_baseline = task is Task.REWRITE or task.startswith("optimize")
    body = without_comments(problem.designs["baseline"]).partition(";")[2]
    guessable = len(re.findall(r"[\w']+|\S", body)) < SHORTEST_BASELINE
    if len(problem.designs) == 1 and (shows_baseline or guessable):
        return {}
    checked = verilog.check_replies(list(problem.designs.values()), problem.interface(task))
    keys = {
        n: d.key for n, d in zip(problem.designs, checked, strict=True) if isinstance(d, Design)
    }
    known = keys.get("baseline") if shows_baseline or guessable else None
    return {key: name for name, key in keys.items() if key != known}
