"""The prompts for a `Problem`."""

from collections.abc import Callable, Sequence

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Interface, described
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.tasks import Metric, Task

REQUEST = "Reply with the complete module, and any helper modules, in one code block."

_GOALS = {
    Metric.AREA: "the total area of its standard cells",
    Metric.DELAY: (
        "its delay: the shortest clock period that it can run at or, without a clock, its longest "
        "path. Paths from inputs and to outputs count"
    ),
    Metric.POWER: "its average power: switching, glitches included, clock pins and leakage",
}
_SYNTHESIS = (
    "It is measured after synthesis to standard cells, and its netlist must be correct too."
)
_CLOCKING = (
    "Initial values are lost in synthesis. Latches and falling clock edges are allowed. A clock "
    "may be gated by ANDing it with the output of a latch that is open while the clock is low, or "
    "by ORing it with an enable that settles within the half period in which the clock is high. It "
    "may not be derived from a flop."
)


def header(top: str, ports: Sequence[Port]) -> str:
    lines = []
    for port in ports:
        kind = "wire " if port.direction == "inout" else "logic"
        sign = " signed" if port.signed else ""
        width = f" [{port.width - 1}:0]" if port.width > 1 else ""
        lines.append(f"  {port.direction:<6} {kind}{sign}{width} {port.name}")
    return f"module {top} (\n" + ",\n".join(lines) + "\n);"


def compose(
    task: Task,
    interface: Interface,
    *,
    spec: str,
    rules: Sequence[str],
    bench: ModelBench | Cocotb,
    baseline: str,
    clocked: bool,
    clock_ns: Callable[[], int],
) -> Prompt:
    """The bench gives the words on timing, so that prompt and testbench can't disagree.

    `rules` has those of each parameter set.
    `clock_ns` may need a synthesis, so it is called only for a prompt that states the clock.
    """
    paragraphs = [f"Write the synthesisable SystemVerilog module `{interface.top}`.", spec]
    paragraphs += _at_each_set(interface, rules, measured=task.metric is not None)
    if task.metric:
        paragraphs += goal(task.metric, bench, clocked, clock_ns)
    if task.startswith("optimize"):
        paragraphs += ["This implementation is correct. Improve on it:", fenced(baseline)]
    elif task is Task.REWRITE:
        paragraphs.append(
            "Here is one implementation, under another name. Write a different one: another "
            "architecture with the same behaviour. Do not copy or instantiate this module."
        )
    elif task is Task.ELABORATE:
        paragraphs.append(
            "Build it from the modules below. Instantiate each of them, unchanged. They are "
            "compiled with your answer, so you need not repeat them."
        )
    if interface.given and task not in (Task.REWRITE, Task.ELABORATE):
        paragraphs.append("The declarations below are compiled with your answer.")
    paragraphs = [paragraph for paragraph in paragraphs if paragraph]

    comments = commented("\n\n".join(paragraphs))
    given = [interface.given.strip()] if interface.given else []
    what = "parameters and ports" if interface.settable else "ports"
    closing = [f"Use exactly these {what}:", fenced(interface.header), REQUEST]
    return Prompt(
        text="\n\n".join([*paragraphs, *map(fenced, given), *closing]),
        prefix="\n\n".join([comments, *given, interface.header]) + "\n",
    )


def goal(
    metric: Metric, bench: ModelBench | Cocotb, clocked: bool, clock_ns: Callable[[], int]
) -> list[str]:
    """The paragraphs on what to minimise, and how it is measured."""
    aim = f"It must be correct. Beyond that, minimise {_GOALS[metric]}."
    limit = "" if metric is Metric.DELAY else _limit(clock_ns(), clocked)
    return [
        " ".join(filter(None, [aim, _measuring(bench, metric, clocked), limit])),
        f"{_SYNTHESIS} {_CLOCKING}" if clocked else _SYNTHESIS,
    ]


def _at_each_set(interface: Interface, rules: Sequence[str], *, measured: bool) -> list[str]:
    """The bench's rules, with those that depend on the parameters given for each set."""
    if not interface.settable:
        return list(rules[:1])
    sets = [described(each.parameters) for each in (interface, *interface.others)]
    split = [text.split("\n\n") for text in rules]
    common = [part for part in split[0] if all(part in parts for parts in split)]
    special = [
        f"With {name}: {part}"
        for name, parts in zip(sets, split, strict=True)
        for part in parts
        if part not in common
    ]
    tested = f"It must be correct with {', and with '.join(sets)}."
    if any(each.parameters for each in (interface, *interface.others)):
        tested += " Any other parameter keeps its default."
    return [*common, *special, tested + f" It is measured with {sets[0]}." * measured]


def _measuring(bench: ModelBench | Cocotb, metric: Metric, clocked: bool) -> str:
    if isinstance(bench, Cocotb):
        return bench.measuring(metric) if clocked else ""
    if metric is Metric.POWER:
        return f"Every design does the same work in the same number of cycles. {bench.activity()}"
    return bench.pace() if metric is Metric.DELAY else ""


def _limit(period_ns: int, clocked: bool) -> str:
    rate = f"{period_ns} ns ({1000 / period_ns:.3g} MHz)"
    if clocked:
        rule = f"It must run at a clock period of {rate}, paths from inputs and to outputs included"
    else:
        rule = f"New inputs come every {rate}, and its longest path must fit in that time"
    return f"{rule}. A slower design earns nothing."


def commented(text: str) -> str:
    return "\n".join(f"// {line}".rstrip() for line in text.strip().splitlines())


def fenced(source: str) -> str:
    return f"```systemverilog\n{source.strip()}\n```"
