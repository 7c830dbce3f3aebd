"""Plays one script to many designs in one simulation, since starting it is most of the cost."""

import pickle
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_hwgen.benches.bus import CLOCK
from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.trace import SimulationResult, Trace
from pytest_hwgen.simulation import cocotb_run, icarus, lanes
from pytest_hwgen.simulation.failure import FAILURES, verdict_of
from pytest_hwgen.system import process

_MAX_LANES = 32
_LIMITS = process.Limits(cpu_s=1200)  # the driver's watchdog is the budget that counts


def simulate(
    script: Script, designs: Sequence[Design], *, record: bool, waves: Path | None
) -> list[SimulationResult]:
    batchable = [design for design in designs if not design.needs_own_simulation]
    groups = [[design] for design in designs if design.needs_own_simulation]
    groups += [batchable[i : i + _MAX_LANES] for i in range(0, len(batchable), _MAX_LANES)]
    batch = _Batch(script, record, waves)
    outcomes: dict[Design, SimulationResult] = {}
    for group in groups:
        outcomes |= batch.outcomes(group)
    return [outcomes[design] for design in designs]


@dataclass(frozen=True)
class _Batch:
    script: Script
    record: bool
    waves: Path | None

    def outcomes(self, designs: list[Design]) -> dict[Design, SimulationResult]:
        """A design is blamed for a failed simulation only when it was alone in it."""
        if not designs:
            return {}
        with process.scratch() as folder:
            compiled = False
            try:
                self._compile(folder, designs)
                compiled = True
                return dict(zip(designs, self._run(folder, len(designs)), strict=True))
            except FAILURES as failure:
                if len(designs) == 1:
                    return {designs[0]: SimulationResult(verdict_of(failure))}
        # Compiling is cheap, so finding those culprits one by one spares the others a split.
        culprits = {} if compiled else self._refused(designs)
        if culprits:
            return culprits | self.outcomes(
                [design for design in designs if design not in culprits]
            )
        half = len(designs) // 2
        return self.outcomes(designs[:half]) | self.outcomes(designs[half:])

    def _refused(self, designs: list[Design]) -> dict[Design, SimulationResult]:
        refused = {}
        for design in designs:
            with process.scratch() as folder:
                try:
                    self._compile(folder, [design])
                except FAILURES as failure:
                    refused[design] = SimulationResult(verdict_of(failure))
        return refused

    def _compile(self, folder: Path, designs: list[Design]) -> None:
        sources = {f"lane{n}.sv": design.prefixed(f"lane{n}__") for n, design in enumerate(designs)}
        modules = [f"lane{n}__{design.top}" for n, design in enumerate(designs)]
        sources["bench.sv"] = lanes.harness(self.script, modules)
        icarus.compile(folder, sources, lanes.TOP, dump=lanes.WAVES_FILE if self.waves else None)

    def _run(self, folder: Path, count: int) -> list[SimulationResult]:
        request = lanes.BatchRequest(self.script, count, self.record)
        (folder / lanes.REQUEST_FILE).write_bytes(pickle.dumps(request))
        driver = f"{__package__}.driver"
        finished = cocotb_run.run(folder, lanes.TOP, driver, _LIMITS, waves=bool(self.waves))
        if not (folder / lanes.LANES_FILE).exists():
            raise HarnessError(f"The simulation ended without verdicts:\n{finished.output[-2000:]}")
        if self.waves:
            shutil.copyfile(folder / lanes.WAVES_FILE, self.waves)
        return [
            self._outcome(lane) for lane in pickle.loads((folder / lanes.LANES_FILE).read_bytes())
        ]

    def _outcome(self, lane: lanes.Lane) -> SimulationResult:
        assert lane.verdict is not None
        if not (self.record and lane.verdict.passed):
            return SimulationResult(lane.verdict)
        inputs, outputs = self.script.inputs, self.script.outputs
        trace = Trace(
            clock=CLOCK if self.script.clocked else None,
            inputs={
                name: [inputs.field(word, name) for word in lane.inputs] for name in inputs.names
            },
            outputs={
                name: [
                    outputs.field(word, name) if outputs.field(read, name) else None
                    for word, read in zip(lane.outputs, lane.read, strict=True)
                ]
                for name in outputs.names
            },
            workload=self.script.workload,
        )
        return SimulationResult(lane.verdict, trace)
