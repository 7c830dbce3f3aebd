"""A `Cocotb` bench with its problem: what to run, and which inputs are clocks and resets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.core.design import Design, Header
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.trace import Recording, SimulationResult
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.problem import dependencies
from pytest_hwgen.problem.dependencies import Dependencies
from pytest_hwgen.problem.origin import Origin
from pytest_hwgen.simulation import authored
from pytest_hwgen.synthesis.clocks import find_roots

_CLOCK = re.compile(r"(^|_)[a-z]?(clk|clock)(_i|_in|\d+)?$", re.I)
_RESET = re.compile(r"((^|_)[a-z]?rst|reset)(n|b|ni)?(_|\d|$)", re.I)


@dataclass(frozen=True)
class CocotbSetup:
    bench: Cocotb
    origin: Origin
    folder: Path
    baseline: Design
    header: Header
    seed: int

    @property
    def dependencies(self) -> Dependencies:
        return dependencies.of(self._tests, self.baseline)

    @property
    def clocks(self) -> tuple[str, ...]:
        """The baseline's clock inputs. An answer could leave a path untimed by adding its own."""
        if self.bench.clock is not None:
            return self._inputs(self.bench.clock)
        try:
            circuit = lower(self.baseline, undriven_is_free=True)
        except Refused:
            return self._named(_CLOCK)
        roots = set(find_roots(circuit))
        found = sorted(name for name, nodes in circuit.inputs.items() if roots.intersection(nodes))
        return tuple(name for name in found if name in self._input_names) or self._named(_CLOCK)

    @property
    def clocked(self) -> bool:
        """Tries the ports' names first, to spare a prompt a synthesis."""
        return bool((self.bench.clock is None and self._named(_CLOCK)) or self.clocks)

    def simulate(self, design: Design, record: bool, waves: Path | None) -> SimulationResult:
        """Only seed 0 is recorded, so that the workload is the same under every seed."""
        record = record and not self.seed
        result = authored.simulate(self._tests, design, record=record, waves=waves)
        if not isinstance(result.trace, Recording):
            return result
        resets = self._named(_RESET) if self.bench.reset is None else self._inputs(self.bench.reset)
        return replace(result, trace=replace(result.trace, clocks=self.clocks, resets=resets))

    @property
    def _tests(self) -> authored.AuthoredTests:
        bench = self.bench
        file = self.origin.file if bench.module else self.origin.cocotb_tests
        search = [(self.folder / entry).resolve() for entry in bench.python_search]
        return authored.AuthoredTests(
            modules=tuple(bench.module or [file.stem]),
            search=(*search, *[self.folder] * bool(bench.module), file.parent),
            variables=bench.extra_env,
            cpu_s=bench.cpu_s,
            parameters=self.header.values,
            seed=self.seed,
        )

    @property
    def _input_names(self) -> list[str]:
        return [port.name for port in self.baseline.ports if port.direction == "input"]

    def _named(self, pattern: re.Pattern[str]) -> tuple[str, ...]:
        singles = {port.name for port in self.baseline.ports if port.width == 1}
        return tuple(name for name in self._input_names if name in singles and pattern.search(name))

    def _inputs(self, names: Sequence[str]) -> tuple[str, ...]:
        for name in names:
            if name not in self._input_names:
                raise InputError(
                    f"The Cocotb bench names {name} as a clock or reset, but {self.baseline.top} "
                    f"has no such input. Choose from {', '.join(self._input_names)}."
                )
        return tuple(names)
