"""What a run says before its first request."""

from collections.abc import Sequence

from pytest_hwgen.reports.series import count
from pytest_hwgen.reports.summary import asking, checking
from pytest_hwgen.store.records import Plan
from pytest_hwgen.system import process

_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed")
_NOT_HIDDEN = "are NOT hidden from it, since bubblewrap does not work here"


def lines(plan: Plan, stored: Sequence[int], folder: str | None) -> list[str]:
    """`stored` has the number of replies that each sample already has."""
    items = plan.own_items
    samples = sum(item.samples for item in items)
    problems = len({item.task_id for item in items})
    size = [
        plan.part or count(problems, "problem"),
        count(len(items), "item"),
        count(samples, "sample"),
    ]
    shard = " (shard {}/{})".format(*plan.shard) if plan.shard else ""
    sampling = [
        f"{key} {value}" for key in _SAMPLING if (value := plan.settings.get(key)) is not None
    ]
    tools = [f"{name} {version}" for name, version in plan.tools.items()]
    tools.append("in bubblewrap" if process.sandboxed() else "no bubblewrap")
    requests = f"{samples - sum(map(bool, stored)):,}"
    agent = ""
    if plan.settings.get("kind") == "agent":
        hidden = "are hidden from it" if process.sandboxed() else _NOT_HIDDEN
        tries = f"{plan.turns - 1} (--hwgen-turns less one)"
        agent = f"tries: {tries}. The problems, the cache and the run's folder {hidden}."
    elif plan.turns > 1:
        requests += f" to {samples * plan.turns - sum(stored):,}"
    if any(stored):
        requests += f" ({count(sum(stored), 'answer')} stored)"
    facts = {
        "name": plan.name,
        "model": f"{plan.model} ({', '.join(sampling)})" if sampling else plan.model,
        "asking": asking(plan.settings),
        "agent": agent,
        "suite": f"{plan.suite}{shard}: {', '.join(size)}",
        "checking": checking(plan.depth, plan.stimulus_seed),
        "tools": ", ".join(tools),
        "requests": requests,
        "folder": folder,
    }
    return [f"hwgen {name + ':':<9} {fact}" for name, fact in facts.items() if fact]
