"""One problem of CVDP: its prompt, and its harness as a list of steps."""

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import msgspec

from pytest_hwgen import verilog
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design, Interface, described
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.prompts import commented
from pytest_hwgen.simulation import icarus
from pytest_hwgen.suites import hdl_text
from pytest_hwgen.suites.cvdp import checks, compose, empty, in_pytest
from pytest_hwgen.suites.cvdp.compose import Unusable
from pytest_hwgen.suites.cvdp.dataset import Row
from pytest_hwgen.suites.cvdp.in_pytest import Check, Simulation
from pytest_hwgen.suites.cvdp.simulations import Bench
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_SURVEY_LIMITS = process.Limits(cpu_s=30)
_EMPTY_DESIGN_CPU_S = 5
_NOT_A_NUMBER = re.compile(r"ValueError: Can(?:no|')t convert")
_TOP = re.compile(r"^\s*TOPLEVEL\s*=\s*[\"']?(\w+)", re.M)


@dataclass(frozen=True)
class _Steps:
    simulations: tuple[Simulation, ...] = ()
    checks: tuple[Check, ...] = ()


_surveys = Cache[_Steps]("cvdp-surveys", _Steps, ("simulation", "suites"))
_faults = Cache[str]("cvdp-faults", str, ("netlist", "simulation", "suites"))


class CvdpProblem(BaseProblem):
    imported = True
    chooses_forms = True
    _seed = 0

    def __init__(self, row: Row) -> None:
        self._row = row
        self.id = row.id
        labels = [label for label in row.categories if label.isidentifier() and label[0] != "_"]
        self.category = next((label for label in labels if label.startswith("cid")), "")
        self.difficulty = next((label for label in labels if label != self.category), None)
        self.topics = (self.category,) if self.category else ()

    @property
    def tasks(self) -> tuple[Task, ...]:
        return (Task.GENERATE,)

    @cached_property
    def designs(self) -> Mapping[str, str]:
        """The baseline is empty, unless the file holds solutions."""
        return {"baseline": "\n".join(self._row.output.context.values()).strip()}

    @cached_property
    def version(self) -> str:
        return digest(msgspec.to_builtins(self._row))

    @property
    def bench_version(self) -> str:
        return digest(self.version, self._seed, self._tools)

    def seeded(self, *seeds: int) -> Self:
        other = copy.copy(self)
        other._seed = int(digest(seeds)[:7], 16) if any(seeds) else 0
        return other

    def prompt(self, task: Task) -> Prompt:
        request, wanted = self._row.input, list(self._row.output.context)
        parts = [
            f"The file {name}:\n\n```\n{text.rstrip()}\n```"
            for name, text in request.context.items()
        ]
        parts.append(request.prompt.strip())
        closing = f"Reply with the complete file {wanted[0]}, in one code block."
        if len(wanted) > 1:
            closing = (
                f"Reply with each of these files, complete, in a code block: {', '.join(wanted)}."
            )
        text = "\n\n".join(parts)
        return Prompt(f"{text}\n\n{closing}", f"{commented(text)}\n\nmodule {self._top}\n")

    def interface(self, task: Task) -> Interface:
        simulations = self._simulations
        defines = {name: value for each in simulations for name, value in each.defines.items()}
        fixed = (self._files[name] for name in self._sources if name not in self._targets)
        return Interface(
            self._top,
            (),
            f"module {self._top}",
            "\n".join([*(f"`define {name} {value}" for name, value in defines.items()), *fixed]),
            settable=tuple(dict.fromkeys(name for each in simulations for name in each.parameters)),
            files=tuple(self._row.output.context),
        )

    def fault(self) -> str:
        return self._fault

    def simulate(
        self, designs: Sequence[Design], *, record: bool = False, waves: Path | None = None
    ) -> list[SimulationResult]:
        try:
            return [SimulationResult(self._judge(design, waves)) for design in designs]
        except Unusable as error:
            raise HarnessError(f"The harness of {self.id} {error}") from None

    @cached_property
    def _files(self) -> Mapping[str, str]:
        """The working folder, without the answer."""
        row = self._row
        project = {**row.input.context, **dict.fromkeys(row.output.context, "")}
        return compose.mounted(row.harness.files, project)

    @cached_property
    def _top(self) -> str:
        """Found as text, since prompts are needed before any tool may run."""
        named = _TOP.search("\n".join(self._row.harness.files.values()))
        return named[1] if named else Path(self._targets[0]).stem

    @cached_property
    def _targets(self) -> list[str]:
        return [compose.project_path(name) for name in self._row.output.context]

    @cached_property
    def _sources(self) -> list[str]:
        """The files that are compiled, in their order."""
        listed = [n for each in self._simulations for n in each.sources if n in self._files]
        return list(dict.fromkeys([*listed, *self._targets]))

    @cached_property
    def _steps(self) -> _Steps | Unusable:
        try:
            return _surveys.fetch(self.version, self._survey)
        except Unusable as error:  # not stored, since an installation may mend it
            return error

    @property
    def _simulations(self) -> tuple[Simulation, ...]:
        """An unusable harness has none."""
        return self._steps.simulations if isinstance(self._steps, _Steps) else ()

    def _usable_steps(self) -> _Steps:
        if isinstance(self._steps, Unusable):
            raise Unusable(*self._steps.args)
        return self._steps

    @cached_property
    def _tools(self) -> list[str]:
        try:
            return self._require_tools()
        except Unusable as error:
            return [str(error)]

    def _require_tools(self) -> list[str]:
        """The versions of the programs that the checks start. Raises `Unusable`."""
        programs = {name for check in self._usable_steps().checks for name in check.programs}
        return [checks.version(program) for program in sorted(programs)]

    def _survey(self) -> _Steps:
        steps = _Steps()
        for service in compose.services(self._files):
            try:
                simulations, check = process.call(
                    in_pytest.survey, self._files, service, limits=_SURVEY_LIMITS
                )
            except (process.LimitExceeded, process.Crashed) as error:
                raise Unusable(f"fails by itself: {str(error).splitlines()[-1]}") from None
            steps = _Steps(
                (*steps.simulations, *simulations), steps.checks + (check,) * bool(check.tests)
            )
        if not (steps.simulations or steps.checks):
            raise Unusable("runs no test.")
        for simulation in steps.simulations:
            if simulation.top != self._top:
                raise Unusable(f"tests {simulation.top} in place of its TOPLEVEL, {self._top}.")
            for name in simulation.sources:
                if name not in self._files:
                    raise Unusable(f"lacks the file /{name}.")
                if name.startswith(("src/", "code/src/")):
                    raise Unusable(f"has Verilog of its own, /{name}, which is not supported.")
        return steps

    def _benches(self) -> Iterator[Bench]:
        """A harness may repeat a simulation, to have other random numbers."""
        for number, simulation in enumerate(self._usable_steps().simulations):
            yield Bench(self._files, simulation, self._seed + number)

    def _judge(self, design: Design, waves: Path | None) -> Verdict:
        """Every step must pass. The first that fails ends the run."""
        self._require_tools()
        steps: list[tuple[Mapping[str, str], Callable[[], Verdict]]] = [
            (bench.simulation.parameters, partial(bench.judge, design, waves))
            for bench in self._benches()
        ]
        for check in self._usable_steps().checks:
            steps.append(({}, partial(checks.judge, self._with(design), check)))
        via_netlist = False
        for number, (parameters, step) in enumerate(steps):
            verdict = step()
            via_netlist |= verdict.via_netlist
            if not verdict.passed:
                where = f"with {described(tuple(parameters.items()))}: " if parameters else ""
                share = (number + verdict.checks_passed) / len(steps)
                return Verdict(
                    verdict.status, where + verdict.message, share, via_netlist=via_netlist
                )
        return Verdict(Status.PASS, checks_passed=1, via_netlist=via_netlist)

    def _with(self, design: Design) -> dict[str, str]:
        """The working folder with the checked design. No tool reads the reply's own text."""
        homes = {
            module: path
            for name, text in self._row.input.context.items()
            if (path := compose.project_path(name)) in self._sources
            for module in hdl_text.module_names(text)
        }
        return {**self._files, **checks.as_files(design, self._sources, homes)}

    @cached_property
    def _fault(self) -> str:
        key = (self.bench_key, icarus.version())
        try:
            self._require_tools()
            with _faults.lock(key):
                return _faults.fetch(key, self._calibrate)
        except Unusable as error:
            return f"its harness {error}"

    def _calibrate(self) -> str:
        if refusal := _refusal(self.interface(Task.GENERATE).given):
            return f"a file that comes with it is refused: {refusal}"
        # Any other fault in these may be the one that the model is to fix.
        drafts = [self._row.input.context.get(name, "") for name in self._row.output.context]
        if "reaches outside" in (refusal := _refusal("\n".join(drafts))):
            return f"the design that it asks to change is refused: {refusal}"
        steps = self._usable_steps()
        for name in (name for each in steps.simulations for name in each.defines if steps.checks):
            if re.search(rf"`ifn?def\s+{re.escape(name)}\b", "\n".join(drafts)):
                return f"its harness simulates one design and checks another, by the macro {name}."
        objection = self._objection_to_empty("z")
        # A test that only logs each output as a number stumbles on Z, and on nothing else.
        if not objection or (
            _NOT_A_NUMBER.search(objection) and not any(map(self._objection_to_empty, "01"))
        ):
            return "an empty design passes its harness."
        if self.designs["baseline"]:
            solution = verilog.check_reply(self.designs["baseline"], self.interface(Task.GENERATE))
            verdict = self._judge(solution, None) if isinstance(solution, Design) else solution
            if verdict.status is Status.ERROR:
                raise HarnessError(verdict.message)
            if not verdict.passed:
                return f"its solution fails its harness: {verdict.message}"
        return ""

    def _objection_to_empty(self, value: str) -> str:
        tests = [text for name, text in self._files.items() if re.fullmatch(r"src/.*\.py", name)]
        design = empty.empty_design(self._top, tests, self.interface(Task.GENERATE).settable, value)
        # A lint objects to a guessed design, but would pass an empty one with the right ports.
        if benches := [replace(bench, cpu_s=_EMPTY_DESIGN_CPU_S) for bench in self._benches()]:
            return next(filter(None, (bench.objection(design) for bench in benches)), "")
        return self._judge(design, None).message


def _refusal(source: str) -> str:
    """What the front end says against any of these modules."""
    names = hdl_text.module_names(source)
    if not names:
        return ""
    instances = "".join(f"{name} u{number}(); " for number, name in enumerate(names))
    interface = Interface("hwgen_all", (), "", files=("all.sv",))
    found = verilog.check_reply(f"{source}\nmodule hwgen_all; {instances}endmodule", interface)
    if isinstance(found, Design) or "unknown" in found.message:  # such as the answer's modules
        return ""
    if found.status is Status.ERROR:
        raise HarnessError(found.message)
    return found.message
