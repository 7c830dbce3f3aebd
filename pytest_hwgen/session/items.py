"""Problems as pytest items."""

from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Any

import pytest

from pytest_hwgen import judge
from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.session import options
from pytest_hwgen.store.records import Sample


class ProblemItem(pytest.Item):
    def __init__(self, *, problem: BaseProblem, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.problem = problem
        for label in filter(None, (problem.difficulty, *problem.topics)):
            # Declared only once it is used, so that other projects' markers stay as they are.
            declaration = f"{label}: a difficulty or topic of hardware problems"
            if declaration not in self.config.getini("markers"):
                self.config.addinivalue_line("markers", declaration)
            self.add_marker(label)

    def reportinfo(self) -> tuple[Path | str, int, str]:
        return self.path, 0, self.name


class DesignsItem(ProblemItem):
    """Collected when no model is named: checks that the problem's designs pass its testbench."""

    def runtest(self) -> None:
        try:
            designs = {name: judge.own_design(self.problem, name) for name in self.problem.designs}
            verdicts = judge.verdicts(self.problem, list(designs.values()), judge.BENCH_ONLY)
            failures = [
                f"{name}.sv: {verdict.status}: {verdict.message}"
                for name, verdict in zip(designs, verdicts, strict=True)
                if not verdict.passed
            ]
        except HwgenError as error:
            failures = [str(error)]
        if failures:
            pytest.fail("\n".join(failures), pytrace=False)


class TaskItem(ProblemItem):
    """One problem under one task, with all its samples.

    They are judged during set-up, where a failure is what pytest calls an error.
    """

    def __init__(self, *, task: Task, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.task = task
        self.tally: Counter[Status] = Counter()

    def conclude(self, samples: tuple[Sample, ...], error: str) -> None:
        """Record this attempt's results. They replace those of an attempt before a rerun."""
        self.tally = Counter(sample.status for sample in samples)
        counts = {"samples": len(samples), "correct": self.tally[Status.PASS]}
        others = [entry for entry in self.user_properties if entry[0] not in counts]
        self.user_properties[:] = [*others, *counts.items()]
        error = error or next((s.message for s in samples if s.status is Status.ERROR), "")
        if error:
            from pytest_hwgen.reports.blocks import plain  # slow to import, and rarely needed

            lines = map(plain, f"Not judged, through no fault of the model: {error}".splitlines())
            pytest.fail("\n".join(lines), pytrace=False)

    def runtest(self) -> None:
        if not self.tally[Status.PASS]:
            counts = ", ".join(f"{count} {status}" for status, count in self.tally.most_common())
            pytest.xfail(f"no correct sample: {counts}")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """An xfail's traceback says nothing, and takes longer to build than most items to judge."""
        if isinstance(excinfo.value, pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


def collect(parent: pytest.Collector, name: str, problem: Any) -> list[pytest.Item]:
    """The items of a problem in a test file."""
    if options.text(parent.config, "model") is None:
        return [DesignsItem.from_parent(parent, name=f"{name}[designs]", problem=problem)]
    try:
        return [*task_items(parent, name, problem)]
    except HwgenError as error:
        raise parent.CollectError(str(error)) from None


def task_items(
    parent: pytest.Collector, name: str, problem: BaseProblem, named: Container[Task] = ()
) -> list[TaskItem]:
    """`named` has the tasks that were asked for by name."""
    return [
        TaskItem.from_parent(parent, name=f"{name}[{task}]", problem=problem, task=task)
        for task in (*problem.tasks, *(task for task in problem.extra_tasks if task in named))
    ]
