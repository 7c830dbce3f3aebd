"""Least acceptable scores, for a CI job."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.reports import series
from pytest_hwgen.reports.report import Report
from pytest_hwgen.reports.view import View
from pytest_hwgen.store.records import Plan

# The mean of 0.1 and 0.7 is 0.39999999999999997 in binary, and meets a floor of 0.4.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Floor:
    group: str
    """A task, or `creativity`."""
    score: str
    least: float

    @property
    def name(self) -> str:
        return f"{self.group}.{self.score}"


def parse(text: str) -> Floor:
    found = re.fullmatch(r"\s*([^.\s]+)\.([^=\s]+)\s*=\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*", text)
    if not found:
        raise InputError(f"{text!r} is not a floor. Write TASK.SCORE=X, as in generate.pass@1=0.6.")
    floor = Floor(found[1], found[2], float(found[3]))
    if floor.group == series.CREATIVITY:
        choices = [*series.CREATIVE_TASKS, "overall"]
    elif floor.group in list(Task):
        choices = [f"{kind}@K" for kind in series.kinds_of(Task(floor.group).metric is not None)]
    else:
        groups = ", ".join([*Task, series.CREATIVITY])
        raise InputError(f"The floor {text!r} names no task. Choose from {groups}.")
    if re.sub(r"@[1-9][0-9]{0,8}$", "@K", floor.score) not in choices or "@K" in floor.score:
        raise InputError(
            f"The floor {text!r} names no score of {floor.group}. Choose from {', '.join(choices)}."
        )
    if floor.least > 1:
        raise InputError(f"The floor {text!r} is above 1. Scores run from 0 to 1: 60% is 0.6.")
    return floor


def check_possible(floors: Iterable[Floor], plan: Plan, view: View) -> None:
    """Refuse, before anything is paid for, a floor that the run would miss whatever the answers."""
    for floor in floors:
        if cause := _why_impossible(floor, plan, view):
            raise InputError(f"The floor on {floor.name} can't be checked: {cause}.")


def missed(floors: Iterable[Floor], report: Report) -> list[str]:
    """A line for each floor that the report does not meet."""
    lines = []
    for floor in floors:
        score = report.scores.get(floor.group, {}).get(floor.score)
        if score is None or score.value is None:
            reason = score.reason if score else "the run does not score it"
            lines.append(f"{floor.name} has no value, so misses its floor {floor.least}: {reason}.")
        elif score.value < floor.least - _ROUNDING:
            digits = next(n for n in range(3, 15) if round(score.value, n) < floor.least)
            lines.append(
                f"{floor.name} is {score.value:.{digits}f}, below its floor {floor.least}."
            )
    return lines


def _why_impossible(floor: Floor, plan: Plan, view: View) -> str:
    if plan.shard and plan.shard[1] > 1:
        return "a shard has only some of the problems. Give the floor to `hwgen merge --fail-under`"
    names = series.score_names(plan, view)
    k = floor.score.partition("@")[2]
    if floor.group != series.CREATIVITY and floor.group not in names:
        return f"the run has no {floor.group} task. Add it to --hwgen-tasks, or drop the floor"
    if k and int(k) not in view.ks:
        return f"{k} is not among the values of k. Add it to them, or drop the floor"
    if floor.score not in names.get(floor.group, ()):
        wanted = "eff" if k else series.CREATIVITY
        return f"the run does not score {wanted}. Add it to --hwgen-scores, or drop the floor"
    cause = series.why_impossible(plan, floor.group, floor.score)
    return cause and f"{cause}. Change that, or drop the floor"
