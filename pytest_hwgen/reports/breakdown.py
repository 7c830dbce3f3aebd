"""Scores over the problems of each difficulty, topic and category."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from pytest_hwgen.reports.series import CREATIVITY, Score, Series, summarise
from pytest_hwgen.store.records import Item, Plan

Breakdown = Mapping[str, Mapping[str, Mapping[str, Score]]]
"""By kind, label and score, as in `["difficulty"]["hard"]["generate.pass@1"]`."""

KINDS: dict[str, Callable[[Item], Iterable[str | None]]] = {
    "category": lambda item: [item.category],
    "difficulty": lambda item: [item.difficulty],
    "topic": lambda item: item.topics,
}
_ORDER = ("easy", "medium", "hard", "composed")


def of(plan: Plan, scores: Mapping[str, Series]) -> Breakdown:
    """Without creativity, which says little over a few problems."""
    wanted = {name: s for name, s in scores.items() if s.parts and not name.startswith(CREATIVITY)}
    families = plan.families

    def over(problems: set[str]) -> dict[str, Score]:
        # Within one family, a problem is the unit again.
        several = len({families.get(problem) for problem in problems}) > 1
        return {
            name: summarise(Series((own,), families=families if several else {}))
            for name, values in wanted.items()
            if (own := {p: v for p, v in values.parts[0].items() if p in problems})
        }

    found = {}
    for kind, labels_of in KINDS.items():
        members = defaultdict(set)
        for item in plan.own_items:
            for label in filter(None, labels_of(item)):
                members[label].add(item.task_id)
        labels = sorted(members, key=lambda label: ([*_ORDER, label].index(label), label))
        if rows := {label: row for label in labels if (row := over(members[label]))}:
            found[kind] = rows
    return found
