"""What a run says before its first request."""

from pytest_hwgen.reports.series import count
from pytest_hwgen.reports.summary import checking
from pytest_hwgen.store.records import Plan
from pytest_hwgen.system import process

_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed")


def lines(plan: Plan, requests: int, folder: str | None) -> list[str]:
    items = plan.own_items
    samples = sum(item.samples for item in items)
    problems = len({item.task_id for item in items})
    size = [count(problems, "problem"), count(len(items), "item"), count(samples, "sample")]
    shard = " (shard {}/{})".format(*plan.shard) if plan.shard else ""
    sampling = [
        f"{key} {value}" for key in _SAMPLING if (value := plan.settings.get(key)) is not None
    ]
    tools = [f"{name} {version}" for name, version in plan.tools.items()]
    tools.append("in bubblewrap" if process.sandboxed() else "no bubblewrap")
    stored = f" ({count(samples - requests, 'answer')} stored)" if requests < samples else ""
    facts = {
        "name": plan.name,
        "model": f"{plan.model} ({', '.join(sampling)})" if sampling else plan.model,
        "suite": f"{plan.suite}{shard}: {', '.join(size)}",
        "checking": checking(plan.depth, plan.stimulus_seed),
        "tools": ", ".join(tools),
        "requests": f"{requests:,}{stored}",
        "folder": folder,
    }
    return [f"hwgen {name + ':':<9} {fact}" for name, fact in facts.items() if fact]
