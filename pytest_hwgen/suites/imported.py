"""A problem of a public suite, judged by the HDL testbench that comes with it."""

import copy
import math
import re
import shutil
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pytest_hwgen import verilog
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design, Interface
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.ports import Port
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Evidence, Status, Verdict
from pytest_hwgen.netlist import Refused, elaborated
from pytest_hwgen.problem import clock, prompts
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.stubs import STUBS, stub
from pytest_hwgen.simulation import failure, icarus
from pytest_hwgen.suites import hdl_text
from pytest_hwgen.suites.comparison import Comparison
from pytest_hwgen.suites.errata import Erratum
from pytest_hwgen.synthesis import Library, load_library
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

PREFIX = "dut_"
"""Before the name of each of a design's modules, so that none is one of the testbench's."""

_REFERENCE_CPU_S = 120
_WAVES = "waves.vcd"
_INITIAL_VALUE = re.compile(r"\binitial\s+\w+\s*=[^;]*;")
_UNSEEDED_DRAW = re.compile(r"(\$u?random)\b(?:\s*\(\s*\)|(?!\s*\())")


@dataclass(frozen=True)
class BenchResult:
    """What one run of a testbench says."""

    verdict: Verdict
    extent: int = 0
    """How far the testbench got, in its own unit."""
    cpu_s: float = 0.0
    passing_stubs: tuple[str, ...] | None = None
    """The `STUBS` that pass, if the testbench tried them beside the design."""


@dataclass(frozen=True)
class Calibration:
    """What the reference did, which is what a pass must look like."""

    fault: str = ""
    extent: int = 0
    cpu_s: float = 0.0
    netlist: Design | None = None
    """The reference as Yosys elaborates it, if Icarus can't compile its source."""

    @property
    def budget_cpu_s(self) -> int:
        """A right answer that loops over bits can take 40 times as long as one on whole vectors."""
        return math.ceil(max(15, min(200 * self.cpu_s, 60), 20 * self.cpu_s))


@dataclass(frozen=True)
class _Bench:
    """Everything that a simulation needs but the design."""

    sources: Mapping[str, str]
    root: str | None
    reference: Calibration | None


_calibrations = Cache[Calibration]("calibrations", Calibration, ("netlist", "simulation", "suites"))


class ImportedProblem(BaseProblem):
    imported = True
    _efficiency = True
    """Whether the suite has efficiency tasks."""
    _errata: Mapping[str, Erratum]
    """The suite's errata, by problem id."""
    _seed = 0
    """For the testbench's `$random` and `$urandom`. With 0 they are left as they are."""

    def __init__(self, name: str, files: Sequence[Path]) -> None:
        self.id = name
        self._files = files

    @property
    @abstractmethod
    def _top(self) -> str: ...

    @property
    @abstractmethod
    def _header(self) -> str: ...

    @abstractmethod
    def _prompt(self, task: Task) -> Prompt:
        """The suite's own prompt for one of `tasks`."""

    @abstractmethod
    def _testbench(self, reference: Calibration | None) -> str:
        """It instantiates `PREFIX` + the top module. There is no reference while calibrating."""

    @abstractmethod
    def _report(self, output: str, reference: Calibration | None) -> BenchResult: ...

    @property
    def _given(self) -> str:
        return ""

    @property
    def _erratum(self) -> Erratum:
        return self._errata.get(self.id, Erratum())

    @property
    def _data(self) -> Sequence[Path]:
        """Files that the testbench reads."""
        return ()

    def _models(self, netlist: Design | None) -> Mapping[str, str]:
        """Sources that the testbench needs besides the design."""
        return {}

    @property
    def tasks(self) -> tuple[Task, ...]:
        return (Task.GENERATE,)

    @property
    def extra_tasks(self) -> tuple[Task, ...]:
        erratum = self._erratum
        fit = erratum.compared and erratum.measured and erratum.power_up != "stated"
        return tuple(task for task in Task if task.metric and fit and self._efficiency)

    def has_reference(self, metric: Metric) -> bool:
        return True

    @property
    def needs_figures(self) -> bool:
        return False

    def clock_ns(self, library: Library) -> int:
        if isinstance(self._reference, str):
            return super().clock_ns(library)
        return clock.period_ns(self._reference, library)

    def prompt(self, task: Task) -> Prompt:
        return self.prompt_for(task, None)

    def prompt_for(self, task: Task, library: Library | None) -> Prompt:
        """An efficiency task puts our words on the goal before the suite's prompt."""
        if not task.metric:
            return self._prompt(task)
        plain, found = self._prompt(Task.GENERATE), self._comparison
        if isinstance(found, str):
            return plain
        paragraphs = [
            "The module that is asked for below is also scored on its efficiency.",
            *prompts.goal(
                task.metric,
                found.bench,
                found.clocked,
                lambda: self.clock_ns(library or load_library()),
            ),
        ]
        if task.startswith("optimize"):
            baseline = prompts.fenced(self.designs["baseline"])
            paragraphs += ["This implementation passes the testbench. Improve on it:", baseline]
        goal = "\n\n".join(paragraphs)
        return replace(
            plain,
            text=f"{goal}\n\n{plain.text.lstrip()}",
            prefix=f"{prompts.commented(goal)}\n\n{plain.prefix}",
        )

    @cached_property
    def version(self) -> str:
        return digest(
            type(self).__name__, [(path.name, hdl_text.read(path)) for path in self._files]
        )

    @property
    def bench_version(self) -> str:
        return digest(self.version, self._seed) if self._seed else self.version

    def for_feedback(self, seed: int) -> Self:
        other = copy.copy(self)
        vars(other).pop("_calibration", None)
        other._seed = 1 + seed % 2**30
        random = _UNSEEDED_DRAW.search(self._testbench(None))
        return other if random and not other.fault() else self

    def interface(self, task: Task) -> Interface:
        return Interface(self._top, self._ports, self._header, self._given)

    def fault(self) -> str:
        return self._calibration.fault or f"{self._erratum.why}." * self._erratum.broken

    def comparison(self) -> Comparison:
        """The problem with the reference as its golden model. Raises `Refused` if there is none."""
        if isinstance(found := self._comparison, str):
            raise Refused(found)
        return found

    def simulate(
        self, designs: Sequence[Design], *, record: bool = False, waves: Path | None = None
    ) -> list[SimulationResult]:
        reference = self._calibration
        bench = self._bench(reference, reference.netlist)
        return [SimulationResult(self._verdict(design, bench, waves)) for design in designs]

    def _verdict(self, design: Design, bench: _Bench, waves: Path | None) -> Verdict:
        verdict = self._run(design, bench, waves).verdict
        if verdict.status is not Status.MISMATCH or self._erratum.power_up != "unstated":
            return verdict
        models = {name: _INITIAL_VALUE.sub("", text) for name, text in self._models(None).items()}
        verdict = self._run(
            design, replace(bench, sources={**bench.sources, **models}), waves
        ).verdict
        # With its evidence set, the pass is not credited to the suite's own testbench.
        return replace(verdict, evidence=Evidence.BENCH) if verdict.passed else verdict

    @cached_property
    def _comparison(self) -> Comparison | str:
        if self.fault():
            return "the problem is broken"
        if not self._erratum.compared:
            return self._erratum.why
        if not self.designs["baseline"]:
            return "the problem has no reference"
        reference = verilog.check_reply(self.designs["baseline"], self.interface(self.task()))
        try:
            if isinstance(reference, Verdict):
                raise Refused(reference.message.rstrip("."))
            repair, source = self._erratum.repair, reference.source
            source = re.sub(*repair, source) if repair else source
            found = Comparison(self.id, self._top, {"baseline": source}, self._erratum)
            obstacle = found.obstacle
        except Refused as refusal:
            obstacle = str(refusal)
        return f"the reference can't be a golden model, since {obstacle}" if obstacle else found

    @cached_property
    def _reference(self) -> Design | str:
        """The checked reference, or why it is refused."""
        if not self.designs["baseline"]:
            return "it has no reference."
        try:
            return verilog.read_design(
                self.designs["baseline"], self._top, given=self._given, origin="its reference"
            )
        except InputError as error:
            return str(error)

    @cached_property
    def _ports(self) -> tuple[Port, ...]:
        if isinstance(self._reference, Design):
            return self._reference.ports
        try:
            return verilog.read_design(
                f"{hdl_text.header(self._header, self._top)} endmodule"
            ).ports
        except InputError:
            return ()

    @cached_property
    def _calibration(self) -> Calibration:
        key = (self.bench_key, icarus.version())
        if known := _calibrations.get(key):
            return known
        with _calibrations.lock(key):
            return _calibrations.fetch(key, self._calibrate)

    def _calibrate(self) -> Calibration:
        design = self._reference
        if isinstance(design, str):
            return Calibration(design)
        netlist = None
        report = self._run(design, self._bench(None, None))
        if report.verdict.status is Status.COMPILE_ERROR and (netlist := elaborated(design)):
            report = self._run(netlist, self._bench(None, netlist))
        reference = Calibration("", report.extent, report.cpu_s, netlist)
        if not report.verdict.passed:
            fault = f"its reference fails its testbench: {report.verdict.message}"
            return replace(reference, fault=fault)
        # With no input to depend on, a constant may well be the right answer.
        has_inputs = any(port.direction != "output" for port in design.ports)
        for value in STUBS if has_inputs else "xz":
            constant = stub(design.top, design.ports, value)
            if (
                self._run(constant, self._bench(reference, netlist)).verdict.passed
                if report.passing_stubs is None
                else value in report.passing_stubs
            ):
                fault = f"a module whose outputs are {STUBS[value]} passes its testbench."
                return replace(reference, fault=fault)
        return reference

    def _bench(self, reference: Calibration | None, netlist: Design | None) -> _Bench:
        testbench = self._testbench(reference)
        if self._seed:
            testbench = _UNSEEDED_DRAW.sub(r"\1(hwgen_seed)", testbench)
            testbench = f"integer hwgen_seed = {self._seed}; {testbench}"
        modules = hdl_text.module_names(testbench)
        sources = {"testbench.sv": testbench, **self._models(netlist)}
        return _Bench(sources, modules[-1] if modules else None, reference)

    def _run(self, design: Design, bench: _Bench, waves: Path | None = None) -> BenchResult:
        if bench.root is None:
            return BenchResult(Verdict(Status.COMPILE_ERROR, "The testbench holds no module."))
        try:
            return failure.confirmed(lambda: self._attempt(design, bench, waves), icarus.self_test)
        except failure.EndedEarly as ended:
            return BenchResult(ended.verdict)
        except process.LimitExceeded as limit:
            return BenchResult(Verdict(Status.TIMEOUT, f"The simulation ran into the {limit}."))
        except failure.FAILURES as error:
            return _refused(str(error))

    def _attempt(self, design: Design, bench: _Bench, waves: Path | None) -> BenchResult:
        assert bench.root is not None
        # The design comes last, so that nothing it declares can change how the testbench reads.
        sources = {**bench.sources, "design.sv": design.prefixed(PREFIX)}
        reference = bench.reference
        cpu_s = reference.budget_cpu_s if reference else _REFERENCE_CPU_S
        with process.scratch() as folder:
            for path in self._data:
                shutil.copyfile(path, folder / path.name)
            try:
                icarus.compile(folder, sources, bench.root, dump=_WAVES if waves else None)
                finished = icarus.simulate(folder, process.Limits(cpu_s), waves=bool(waves))
            finally:
                if waves and (folder / _WAVES).exists():
                    shutil.copyfile(folder / _WAVES, waves)
        if finished.code != 0:
            raise failure.SimulatorCrashed(f"the simulator crashed with status {finished.code}")
        result = self._report(finished.output, reference)
        reached_end = reference and result.extent and result.extent == reference.extent
        if not (reached_end or result.verdict.passed or result.verdict.checks_passed):
            raise failure.EndedEarly(result.verdict)
        return replace(result, cpu_s=finished.cpu_s)


def incomplete(done: int, reference: Calibration | None, unit: str) -> Verdict | None:
    """A testbench that found no fault proves nothing unless it ran all of its checks."""
    expected = reference.extent if reference else 0
    if done and expected in (0, done):
        return None
    message = f"The testbench ended after {done} {unit}" + f", not {expected}" * bool(expected)
    return Verdict(Status.MISMATCH, f"{message}.")


def _refused(complaint: str) -> BenchResult:
    complaint = re.sub(rf"\b{PREFIX}|^design\.sv:\d+: ", "", complaint)[:300]
    return BenchResult(Verdict(Status.COMPILE_ERROR, f"Icarus Verilog: {complaint}"))
