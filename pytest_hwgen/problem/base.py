"""What the harness needs from a problem, wherever it comes from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design, Interface, Parameters
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.measurement import USUAL_CLOCK_NS, Measurement
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.synthesis import Library


class BaseProblem(ABC):
    id: str
    difficulty: str | None = None
    topics: tuple[str, ...] = ()
    category = ""
    """The part of its suite that it belongs to. Reports give each part's scores."""
    family = ""
    """Problems that one generator made are alike, so intervals count them as one."""
    imported = False
    """It belongs to a public suite, so it is left out of the scores if it is broken."""
    chooses_forms = False
    """`simulate` must get each design's own source, and itself falls back on the netlist."""
    overrides: Parameters = ()
    """The parameter set that this object stands for."""
    provider = ""
    """The package and version that added its suite, or nothing for one of our own."""

    @property
    @abstractmethod
    def tasks(self) -> tuple[Task, ...]: ...

    @property
    def extra_tasks(self) -> tuple[Task, ...]:
        """The tasks that are run only when they are asked for by name."""
        return ()

    @property
    @abstractmethod
    def designs(self) -> Mapping[str, str]:
        """The problem's own correct answers by name. One of them is `baseline`."""

    @property
    @abstractmethod
    def version(self) -> str:
        """A hash of the problem. A stored run is resumed only with the same version."""

    @property
    def bench_version(self) -> str:
        """A hash of everything in the problem that can change a verdict."""
        return self.version

    @property
    def bench_key(self) -> str:
        """What stands for the problem in a cache key."""
        return digest(self.provider, self.bench_version)

    @property
    def others(self) -> Sequence[Self]:
        """The problem at each further parameter set. This object stands for the first."""
        return ()

    @property
    def metrics(self) -> list[Metric]:
        """The metrics that the problem has efficiency tasks for."""
        return [metric for metric in Metric if any(task.metric is metric for task in self.tasks)]

    def task(self, name: str | None = None) -> Task:
        """The task of that name, or the problem's first."""
        if name is not None and name not in (offered := self.tasks + self.extra_tasks):
            raise InputError(f"{self.id} has no task {name}. Its tasks: {', '.join(offered)}.")
        return Task(name or self.tasks[0])

    @abstractmethod
    def interface(self, task: Task) -> Interface: ...

    @abstractmethod
    def prompt(self, task: Task) -> Prompt: ...

    def prompt_for(self, task: Task, library: Library) -> Prompt:
        """The prompt of an efficiency task that is scored with this cell library."""
        return self.prompt(task)

    def clock_ns(self, library: Library) -> int:
        """The period at which area and power are scored."""
        return USUAL_CLOCK_NS

    def shipped_figures(self, library: Library) -> Mapping[str, Measurement] | None:
        """The recorded figures of its own designs, if the package has them for this library."""
        return None

    def has_reference(self, metric: Metric) -> bool:
        """Without one, the metric's tasks are scored by their gain over the baseline alone."""
        return metric in self.metrics

    @property
    def needs_figures(self) -> bool:
        """Whether the problem is at fault if one of its own designs can't be measured."""
        return True

    def reference(self, task: Task) -> str:
        """The name of the design that best answers the task."""
        return "baseline"

    def seeded(self, *seeds: int) -> Self:
        """The problem with the stimulus of these seeds, if its testbench takes any."""
        return self

    def for_feedback(self, seed: int) -> Self:
        """The problem with all of its stimulus drawn from this seed, the workload included."""
        return self

    def fault(self) -> str:
        """Why an imported problem is broken, or an empty string."""
        return ""

    @abstractmethod
    def simulate(
        self, designs: Sequence[Design], *, record: bool = False, waves: Path | None = None
    ) -> list[SimulationResult]:
        """Run the testbench on each design, as if it were alone.

        A design that Icarus can't compile or crashes on gets `compile_error`. With `record`, a pass
        comes with its trace, if the problem has efficiency tasks. `waves` is for one design, and
        names the VCD file to write.
        """
