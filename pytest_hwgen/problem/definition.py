"""A problem as an author writes it: a specification and a bench, beside a few designs."""

import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pytest_hwgen import verilog
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.bus import CLOCK
from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.problem import prompts
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.simulation import authored, batch
from pytest_hwgen.system.files import read_text

DIFFICULTIES = ("easy", "medium", "hard", "composed")


class Problem(BaseProblem):
    """Assign one to a `test_` name in `test_<name>.py`, beside `baseline.sv`.

    `area.sv`, `delay.sv` and `power.sv` each add the two tasks of their metric. Where one design is
    the best for two metrics, say so with `shared={"power": "area"}` in place of a second file.
    With `given.sv`, the problem's one task is to build the design from the modules in that file.
    `free` names the mutants, as `hwgen check` prints them, that the specification allows, and why.
    """

    def __init__(
        self,
        spec: str,
        bench: ModelBench | Cocotb,
        *,
        topics: Sequence[str] = (),
        difficulty: str | None = None,
        shared: Mapping[str, str] | None = None,
        free: Mapping[str, str] | None = None,
        folder: Path | str | None = None,
    ) -> None:
        self.file = Path(sys._getframe(1).f_code.co_filename).absolute()
        self.folder = Path(folder).absolute() if folder else self.file.parent
        self.id = self.folder.name if folder else self.file.stem.removeprefix("test_")
        self.spec = inspect.cleandoc(spec)
        self.bench = bench
        self.topics = (topics,) if isinstance(topics, str) else tuple(topics)
        above = self.folder.parent.name
        self.difficulty = difficulty or (above if above in DIFFICULTIES else None)
        self.free = dict(free or {})
        self._shared = dict(shared or {})

    def __repr__(self) -> str:
        return f"<Problem {self.id}>"

    @cached_property
    def designs(self) -> Mapping[str, str]:
        names = ["baseline", *(m.value for m in Metric if (self.folder / f"{m}.sv").exists())]
        for metric, name in self._shared.items():
            if metric not in list(Metric) or name not in names:
                raise InputError(
                    f"{self.file.name}: shared maps {metric!r} to {name!r}. "
                    f"Map area, delay or power to one of {', '.join(names)}."
                )
        return {name: read_text(self.folder / f"{name}.sv", errors="replace") for name in names}

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        if self._given:
            return (Task.ELABORATE,)
        metrics = (*self.designs, *self._shared) if self.traceable else ()
        plain = (Task.GENERATE, Task.REWRITE)
        return tuple(task for task in Task if task in plain or task.metric in metrics)

    @property
    def traceable(self) -> bool:
        """Whether the bench gives every design the same workload, as measuring power requires."""
        return isinstance(self.bench, ModelBench)

    @property
    def clocked(self) -> bool:
        return any(port.name == CLOCK for port in self._baseline.ports)

    @property
    def latency_free(self) -> bool:
        return isinstance(self.bench, ModelBench) and len(self.bench.latencies) > 1

    @cached_property
    def version(self) -> str:
        code = [read_text(path) for path in sorted(self.folder.glob("*.py"))]
        return digest(self.id, self.spec, code, self.designs, self._given)

    @cached_property
    def bench_version(self) -> str:
        return self.version if isinstance(self.bench, Cocotb) else digest(self._script)

    def interface(self, task: Task) -> Interface:
        top, ports = self._baseline.top, self._baseline.ports
        given, original = self._given, ""
        if task is Task.REWRITE:
            original = f"{top}_original"
            declaration = rf"\b(module\s+|endmodule\s*:\s*){re.escape(top)}\b"
            given = re.sub(declaration, rf"\g<1>{original}", self.designs["baseline"])
        return Interface(top, ports, prompts.header(top, ports), given, original=original)

    def prompt(self, task: Task) -> Prompt:
        return prompts.compose(
            task,
            self.interface(task),
            spec=self.spec,
            rules=self.bench.rules(),
            activity="" if isinstance(self.bench, Cocotb) else self.bench.activity(),
            baseline=self.designs["baseline"],
        )

    def reference(self, task: Task) -> str:
        return self._shared.get(task.metric, task.metric.value) if task.metric else "baseline"

    def simulate(
        self, designs: Sequence[Design], *, record: bool = False, waves: Path | None = None
    ) -> list[SimulationResult]:
        if isinstance(self.bench, Cocotb):
            return [
                SimulationResult(authored.simulate(self.file, d, self.bench.cpu_s, waves))
                for d in designs
            ]
        return batch.simulate(self._script, designs, record=record, waves=waves)

    @cached_property
    def _given(self) -> str:
        path = self.folder / "given.sv"
        return read_text(path, errors="replace") if path.exists() else ""

    @cached_property
    def _baseline(self) -> Design:
        origin = f"{self.folder.name}/baseline.sv"
        return verilog.read_design(
            self.designs["baseline"], given=self._given, origin=origin, allow_parameters=False
        )

    @cached_property
    def _script(self) -> Script:
        assert isinstance(self.bench, ModelBench)
        try:
            return self.bench.script(self._baseline.ports)
        except HarnessError as error:
            raise HarnessError(f"{self.id}: {error}") from error
