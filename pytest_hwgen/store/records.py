"""What a run's folder holds, as data. docs/run-folder.md describes the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_hwgen.core.answers import Delivery
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Depth, Evidence, Status

FORMAT = 1


@dataclass(frozen=True)
class Sample:
    """A row of samples.jsonl."""

    task_id: str
    task: Task
    index: int
    completion: str
    status: Status
    message: str = ""
    delivery: Delivery = Delivery.WHOLE
    checks_passed: float = 0.0
    latency: int | None = None
    via_netlist: bool = False
    area: float | None = None
    delay: float | None = None
    power: float | None = None
    synthesis_note: str = ""
    """Why a correct sample that went to synthesis lacks a figure, or earns nothing by it."""
    similarity: float | None = None
    design_hash: str | None = None
    similarity_note: str = ""
    """Why a correct sample has no graph, and so no similarity, hash or `uses_given`."""
    uses_given: bool | None = None
    """For `elaborate`: whether the design is really built from the given modules."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    passed_bench: bool = False
    """The problem's own testbench passed, whatever the search then found."""
    evidence: Evidence | None = None
    cycles_checked: int | None = None
    search_note: str = ""
    agreement: float | None = None
    interval: float | None = None
    clock: float | None = None
    """The period in ns that a measured design must meet, and at which its power is given."""
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    served_by: str = ""
    copied: str = ""
    """The name of a design of the problem's own that this repeats, though it was not shown."""
    turns: int = 1
    """Replies used. Tokens and cost are their sum."""
    feedback: str = ""
    """What the model was told of this reply."""
    turn_note: str = ""
    """Why the conversation ended early, or how an agent failed."""
    output: str = ""
    """The end of what an agent printed."""
    earlier: tuple["Sample", ...] = ()
    """For each earlier turn, the row that the sample would have had if it had ended there."""

    def __post_init__(self) -> None:
        if self.status is Status.PASS and self.evidence is None:  # stored before the search existed
            vars(self).update(passed_bench=True, evidence=Evidence.BENCH)

    def after(self, turns: int) -> "Sample":
        """The sample as it stood after so many turns."""
        return self.earlier[turns - 1] if turns <= len(self.earlier) else self

    @property
    def caught_by_search(self) -> bool:
        return self.passed_bench and self.status not in (Status.PASS, Status.ERROR)

    @property
    def measurement(self) -> Measurement:
        """The sample's figures. One that is not correct, or is copied, has none to be scored."""
        if self.status is not Status.PASS or self.copied:
            return Measurement()
        figures = (self.area, self.delay, self.power)
        return Measurement(*figures, self.synthesis_note, self.interval or 1.0, self.clock)


@dataclass(frozen=True)
class Item:
    """One problem under one task, as planned before any request."""

    task_id: str
    task: Task
    samples: int
    prompt: str
    version: str
    """A hash of the problem's content."""
    difficulty: str | None = None
    topics: tuple[str, ...] = ()
    gain_only: bool = False
    """The problem has no reference for the task's metric, and so no eff@k."""
    system: str = ""
    """The system message, from --hwgen-system or the suite."""
    category: str = ""
    family: str = ""
    """For a generated problem. Intervals count the problems of a family as one."""

    @property
    def name(self) -> str:
        return f"{self.task_id}[{self.task}]"


@dataclass(frozen=True)
class ItemResult:
    item: Item
    samples: tuple[Sample, ...] = ()
    references: Mapping[str, Measurement] = field(default_factory=dict)
    """The problem's own designs by name, `baseline` among them, where efficiency is scored."""
    broken: str = ""
    """Why the problem is broken. It then has samples only with --hwgen-keep-broken."""
    error: str = ""
    """Why the harness could not judge the item."""
    designs: Mapping[str, str] = field(default_factory=dict)
    """The Verilog of the `references`. A folder from release 0.1.0 has none."""

    @property
    def complete(self) -> bool:
        return not self.error and all(s.status is not Status.ERROR for s in self.samples)


@dataclass(frozen=True)
class Plan:
    """run.json: what a run is. Two runs share a folder only if their plans are equal."""

    model: str
    """The model's label, which holds no secret from --hwgen-model."""
    settings: Mapping[str, Any]
    """The model's `identity`, with any system message, prompt template, turns and feedback."""
    suite: str
    """As in --hwgen-suite, but an imported suite's path is cut to its last part."""
    scores: tuple[ScoreKind, ...]
    tools: Mapping[str, str]
    """Versions by name, with the cell library and the similarity scorer where they are used."""
    items: tuple[Item, ...]
    """The items of the whole run, even in a shard's folder."""
    shard: tuple[int, int] | None = None
    """(I, N): this folder holds items I, I + N, I + 2N and so on, counted from 1."""
    keep_broken: bool = False
    name: str = ""
    """From --hwgen-name. It may be all that tells two checkpoints apart."""
    depth: Depth = Depth.BENCH
    """A run.json without this key was written before the search existed."""
    stimulus_seed: int = 0
    suite_problems: int | None = None
    """The number of problems before any selection. An older run.json does not say."""

    @property
    def part(self) -> str:
        """As in "1 of 156 problems", or nothing for a run on its whole suite."""
        own, whole = len({item.task_id for item in self.own_items}), self.suite_problems or 0
        return f"{own:,} of {whole:,} problems" if own < whole else ""

    @property
    def turns(self) -> int:
        return int(self.settings.get("turns", 1))

    @property
    def families(self) -> dict[str, str]:
        """The family of each problem that has one."""
        return {item.task_id: item.family for item in self.items if item.family}

    @property
    def own_items(self) -> tuple[Item, ...]:
        number, count = self.shard or (1, 1)
        return self.items[number - 1 :: count]


@dataclass(frozen=True)
class Run:
    plan: Plan
    results: tuple[ItemResult, ...]
    """In the plan's order. An item that was never judged is absent."""
    refused: Mapping[str, int] = field(default_factory=dict)
    """For each setting that the server would not take, the number of answers made without it."""

    @property
    def settings(self) -> dict[str, Any]:
        """The model's settings as they were used: None where the server chose for itself."""
        return {k: None if k in self.refused else v for k, v in self.plan.settings.items()}

    @property
    def samples(self) -> list[Sample]:
        return [sample for result in self.results for sample in result.samples]

    def after(self, turns: int) -> "Run":
        """The run as it would be with no more than so many turns."""
        results = (
            replace(result, samples=tuple(sample.after(turns) for sample in result.samples))
            for result in self.results
        )
        return replace(self, results=tuple(results))

    @property
    def planned(self) -> list[ItemResult]:
        """A result for every item of this folder's share, judged or not."""
        reached = {result.item.name: result for result in self.results}
        return [
            reached.get(item.name) or ItemResult(item, error="The run stopped before judging it.")
            for item in self.plan.own_items
        ]

    @property
    def complete(self) -> bool:
        return all(result.complete for result in self.planned)
