"""A problem as an author writes it: a specification and a bench, beside a few designs."""

import inspect
import pickle
import re
import secrets
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from pytest_hwgen import verilog
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design, Header, Interface, described
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.core.trace import SimulationResult
from pytest_hwgen.problem import arguments, clock, figures, imports, own_model, prompts, sources
from pytest_hwgen.problem.arguments import DESIGNS
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.cocotb_setup import CocotbSetup
from pytest_hwgen.problem.origin import Origin, self_contained
from pytest_hwgen.problem.parameters import ParameterSet, as_verilog, bench_at, sets_of
from pytest_hwgen.simulation import batch
from pytest_hwgen.synthesis import Library, load_library
from pytest_hwgen.system.files import read_text

DIFFICULTIES = ("easy", "medium", "hard", "composed")
_SAME_AT_EACH_SET = ("id", "_sources", "_given", "_code")
_P = TypeVar("_P", bound="Problem")


class Problem(BaseProblem):
    """A specification, a testbench and some correct designs.

    For pytest to collect it, assign it to a `test_` name in `test_<name>.py`. Its designs are the
    files beside that, unless `designs` gives them. A problem can be pickled with its Python model,
    even a lambda or a local class, and so be sent to a `multiprocessing` or Ray worker.

    Args:
        spec: What the design must do. The bench adds the rules on timing and reset.
        bench: A `Combinational`, `Clocked`, `Stream` or `Cocotb` testbench. With `parameters`,
            it may be a function that takes some of their values by name, and returns one.
        parameters: The sets of the top module's parameters at which an answer must be right, such
            as `[{"WIDTH": 8}, {"WIDTH": 5}]`. Efficiency is measured at the first.
        topics: Become pytest markers.
        difficulty: Also a marker. By default the parent folder's name, if that is a difficulty.
        shared: `{"power": "area"}` where one design is the best for two metrics.
        free: The mutants, as `hwgen check` prints them, that the specification allows, and why.
        folder: Holds `baseline.sv`, and any of `area.sv`, `delay.sv`, `power.sv` and `given.sv`.
        id: The name in reports. By default `<name>`, or the name of `folder`. Where a file makes
            several problems with one default, each takes the name of its variable.
        designs: Verilog by name, in place of a folder: `baseline`, and any of `area`, `delay` and
            `power`, the references against which eff@k is scored. Needs an `id`.
        given: Verilog modules to build from, in place of `given.sv`. The one task is `elaborate`.

    Raises:
        InputError: The arguments contradict each other. A fault in a file shows on first use.

    Example:
        Problem(
            "`y` is the inverse of `a`.",
            Combinational(lambda a: 1 - a),
            id="inverter",
            designs={"baseline": "module inverter(input a, output y); assign y = ~a; endmodule"},
        )
    """

    def __init__(
        self,
        spec: str,
        bench: ModelBench | Cocotb | Callable[..., ModelBench | Cocotb],
        *,
        parameters: ParameterSet | Sequence[ParameterSet] | None = None,
        topics: Sequence[str] = (),
        difficulty: str | None = None,
        shared: Mapping[str, str] | None = None,
        free: Mapping[str, str] | None = None,
        folder: Path | str | None = None,
        id: str | None = None,
        designs: Mapping[str, str] | None = None,
        given: str | None = None,
    ) -> None:
        arguments.check_arguments(spec, bench, parameters, folder, id, designs)
        if isinstance(bench, Cocotb) and bench.parameters:
            parameters = bench.parameters
        self._sets = [] if parameters is None else sets_of(parameters)
        self.parameters = self._sets[0] if self._sets else {}
        self.overrides = as_verilog(self.parameters)
        self._origin = Origin.of(sys._getframe(1))
        self.file = self._origin.file
        self.folder = Path(folder).absolute() if folder else self._origin.folder
        self.in_memory = designs is not None
        self.imports = imports.current()
        self.spec = inspect.cleandoc(spec)
        self._bench = bench
        self.topics = (topics,) if isinstance(topics, str) else tuple(topics)
        above = self.folder.parent.name
        self.difficulty = difficulty or (above if above in DIFFICULTIES else None)
        self.free = dict(free or {})
        self._shared = dict(shared or {})
        self._seed = self._workload_seed = 0
        self._afresh = False
        self._token = secrets.token_hex()
        self._default_id = id or (
            self.folder.name if folder else self.file.stem.removeprefix("test_")
        )
        if id:
            self.id = id
        if designs is not None:
            self._sources = {name: designs[name] for name in DESIGNS if name in designs}
        if designs is not None or given is not None:
            self._given = given or ""

    def __repr__(self) -> str:
        return f"<Problem {self.id}>"

    def __copy__(self) -> Self:
        return self._copy_with()

    def _copy_with(self, **changes: object) -> Self:
        # A default id is found by the object's identity, so a copy could not work it out.
        return _restore(type(self), vars(self) | {"id": self.id} | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        from pytest_hwgen.problem import pickling  # imports cloudpickle

        # The files are read now, since the other process may not see them.
        read = {name: getattr(self, name) for name in _SAME_AT_EACH_SET}
        state = vars(self) | read | {"_origin": replace(self._origin, variables={})}
        state.pop("bench", None)  # it refers back to this object
        return _unpickle, (pickling.dumps((type(self), state), self.imports, self._origin.modules),)

    @cached_property
    def id(self) -> str:  # type: ignore[override]
        namesakes = {
            value: name.removeprefix("test_")
            for name, value in list(self._origin.variables.items())
            if isinstance(value, Problem) and value._default_id == self._default_id
        }
        return namesakes.get(self, self._default_id) if len(namesakes) > 1 else self._default_id

    @cached_property
    def bench(self) -> ModelBench | Cocotb:
        bench = self._bench
        if callable(bench):
            with self.imports.active():
                bench = arguments.check_bench_of_function(bench_at(bench, self._header, self.id))
        return own_model.bound(bench, lambda: (self._baseline, self._header, self.overrides))

    @cached_property
    def others(self) -> Sequence[Self]:
        kept = {name: getattr(self, name) for name in _SAME_AT_EACH_SET if self._sets[1:]}
        state = {
            k: v
            for k, v in vars(self).items()
            if not isinstance(getattr(type(self), k, None), cached_property)
        }
        return [
            _restore(
                type(self),
                state | kept | {"_sets": [s], "parameters": s, "overrides": as_verilog(s)},
            )
            for s in self._sets[1:]
        ]

    @cached_property
    def designs(self) -> Mapping[str, str]:
        names = list(self._sources)
        arguments.check_shared(self._shared, names, self.file.name)
        suffix = "" if self.in_memory else ".sv"
        unused = [name + suffix for name in names[1:]] + ["`shared`"] * bool(self._shared)
        if unused and self._given:
            raise InputError(
                f"{self.id}: a problem with given modules has no efficiency tasks, so nothing "
                f"would be scored against {' or '.join(unused)}. Remove that, or do without them."
            )
        return self._sources

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        if self.designs and self._given:  # reading the designs refuses a contradiction early
            return (Task.ELABORATE,)
        if not self.needs_figures and any(p.direction == "inout" for p in self._baseline.ports):
            return Task.GENERATE, Task.REWRITE  # no netlist has such a port
        return tuple(task for task in Task if task is not Task.ELABORATE)

    def has_reference(self, metric: Metric) -> bool:
        return metric in self.designs or metric in self._shared

    @property
    def needs_figures(self) -> bool:
        return isinstance(self.bench, ModelBench) or len(self.designs) > 1

    @property
    def recorded(self) -> figures.Measurements | None:
        """What `hwgen check --record` measured, unless the problem has changed since."""
        return None if self.in_memory else figures.recorded(self.folder, self.version)

    def shipped_figures(self, library: Library) -> figures.Measurements | None:
        usable = library.is_default and not self._afresh and figures.can_be_scored(self.folder)
        return self.recorded if usable else None

    def afresh(self) -> Self:
        """The problem, with all its figures to be measured."""
        return self._copy_with(_afresh=True)

    def clock_ns(self, library: Library) -> int:
        if (shipped := self.shipped_figures(library)) and (period := shipped["baseline"].clock):
            return int(period)
        return clock.period_ns(self._baseline, library)

    @property
    def clocks(self) -> tuple[str, ...]:
        """The names of the clock inputs."""
        if isinstance(self.bench, Cocotb):
            return self._cocotb.clocks
        return tuple(filter(None, [self.bench.wiring.clock]))

    @property
    def clocked(self) -> bool:
        return self._cocotb.clocked if isinstance(self.bench, Cocotb) else bool(self.clocks)

    @property
    def latency_free(self) -> bool:
        return isinstance(self.bench, ModelBench) and len(self.bench.latencies) > 1

    @cached_property
    def self_contained(self) -> bool:
        """Whether the text of its Python files says all that its bench does."""
        plain = isinstance(self.bench, ModelBench) and self._origin.at_top_level
        here = self.file.parent == self.folder
        return plain and here and bool(self._code) and all(map(self_contained, self._code))

    @cached_property
    def version(self) -> str:
        written: tuple[object, ...] = (self.id, self.spec, self._code, self.designs, self._given)
        if self.self_contained:
            return digest(*written)
        if self._sets:
            written += (self.overrides, [other.version for other in self.others])
        try:
            if isinstance(self.bench, Cocotb):
                return digest(*written, self.bench.extra_env, self._cocotb.dependencies.own)
            # The script shows the effect of data files, closures and installed packages.
            script = self.script
        except HarnessError:  # it is raised again when an answer is judged, and fails that alone
            return digest(*written)
        helpers = sorted(read_text(path, errors="replace") for path in self.imports.files)
        return digest(*written, self._shared, script, helpers)

    @property
    def bench_version(self) -> str:
        if isinstance(self.bench, Cocotb):  # never kept, as each simulation reads the files again
            found = self._cocotb.dependencies
            return digest(self.version, self.bench, self._seed, found.own, found.packages)
        return self._script_digest

    @property
    def model_key(self) -> str:
        """What stands in a cache key for the Python model and its rules, on all inputs.

        Code outside the problem's folder is not hashed, so its key is this object's alone.
        """
        hashed = not self.in_memory and self.file.parent == self.folder
        return digest(self.bench_key, self.version, self.overrides, "" if hashed else self._token)

    def interface(self, task: Task) -> Interface:
        top, ports = self._baseline.top, self._baseline.ports
        header, original = self._header, ""
        given = "\n\n".join(filter(None, [header.declarations, self._given]))
        if task is Task.REWRITE:
            original = f"{top}_original"
            declaration = rf"\b(module\s+|endmodule\s*:\s*){re.escape(top)}\b"
            given = re.sub(declaration, rf"\g<1>{original}", self.designs["baseline"])
        others = tuple(other.interface(task) for other in self.others)
        return Interface(
            top, ports, header.text, given, self.overrides, True, original, header.settable, others
        )

    def prompt(self, task: Task) -> Prompt:
        return self.prompt_for(task, None)

    def prompt_for(self, task: Task, library: Library | None) -> Prompt:
        def stated_clock() -> int:
            recorded = self.recorded if library is None or library.is_default else None
            if recorded and (period := recorded["baseline"].clock):
                return int(period)
            return self.clock_ns(library or load_library())

        return prompts.compose(
            task,
            self.interface(task),
            spec=self.spec,
            rules=[each.bench.rules() for each in (self, *self.others)],
            bench=self.bench,
            baseline=self.designs["baseline"],
            clocked=self.clocked,
            clock_ns=stated_clock,
        )

    def reference(self, task: Task) -> str:
        if task.metric and self.has_reference(task.metric):
            return self._shared.get(task.metric, task.metric.value)
        return "baseline"

    def simulate(
        self, designs: Sequence[Design], *, record: bool = False, waves: Path | None = None
    ) -> list[SimulationResult]:
        if isinstance(self.bench, Cocotb):
            return [self._cocotb.simulate(design, record, waves) for design in designs]
        return batch.simulate(self.script, designs, record=record, waves=waves)

    def seeded(self, *seeds: int) -> Self:
        if any(seeds) and isinstance(self.bench, Cocotb):
            [seed] = seeds  # one simulation has one
            return self._copy_with(_seed=seed)
        return self if {*seeds} <= {self._workload_seed} else self.playing(self._written(*seeds))

    def for_feedback(self, seed: int) -> Self:
        state = vars(self) | {"id": self.id, "version": self.version, "_workload_seed": seed}
        stale = ("script", "_script_digest", "others")
        return _restore(type(self), {k: v for k, v in state.items() if k not in stale})

    def playing(self, script: Script) -> Self:
        """The problem with another script in place of its bench's own."""
        return self._copy_with(version=self.version, script=script, _script_digest=digest(script))

    @property
    def _cocotb(self) -> CocotbSetup:
        assert isinstance(self.bench, Cocotb)
        baseline, header = self._baseline, self._header
        return CocotbSetup(self.bench, self._origin, self.folder, baseline, header, self._seed)

    @cached_property
    def _code(self) -> list[str]:
        paths = [] if self.in_memory else sorted(self.folder.glob("[!.]*.py"))
        return [read_text(path, errors="replace") for path in paths]

    @cached_property
    def _sources(self) -> Mapping[str, str]:
        return sources.designs_in(self.folder, self._bench)

    @cached_property
    def _given(self) -> str:
        path = self.folder / "given.sv"
        return read_text(path, errors="replace") if path.exists() else ""

    @cached_property
    def _baseline(self) -> Design:
        return verilog.read_design(
            self.designs["baseline"],
            self._bench.toplevel if isinstance(self._bench, Cocotb) else None,
            given=self._given,
            origin=self._place,
            parameters=self.overrides,
        )

    @property
    def _place(self) -> str:
        as_saved = not (self.in_memory or sources.is_joined(self._bench))
        place = f"{self.folder.name}/baseline.sv" if as_saved else f"{self.id}'s baseline"
        return f"{place} with {described(self.overrides)}" if self.overrides else place

    @cached_property
    def _header(self) -> Header:
        baseline = self._baseline
        if not (self._sets or baseline.parameters):
            return Header(prompts.header(baseline.top, baseline.ports))
        header = verilog.read_header(self.designs["baseline"], self._given, baseline, self._place)
        if strangers := self.parameters.keys() - header.values.keys():
            raise InputError(
                f"{self.id}: `parameters` sets {min(strangers)}, but those of {baseline.top} that "
                f"take a value are: {', '.join(header.values) or 'none'}."
            )
        return header

    @cached_property
    def script(self) -> Script:
        """What a shared bench plays to every design."""
        return self._written()

    def _written(self, *seeds: int) -> Script:
        assert isinstance(self.bench, ModelBench)
        try:
            with self.imports.active():
                ports = self._baseline.ports
                return self.bench.script(ports, *seeds, workload_seed=self._workload_seed)
        except HarnessError as error:
            raise HarnessError(f"{self.id}: {error}") from error

    @cached_property
    def _script_digest(self) -> str:
        return digest(self.script)


def _restore(kind: type[_P], state: Mapping[str, Any]) -> _P:
    problem = object.__new__(kind)
    vars(problem).update(state)
    return problem


def _unpickle(data: bytes) -> Problem:
    problem: Problem = _restore(*pickle.loads(data))
    return problem
