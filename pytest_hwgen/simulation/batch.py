"""Plays one script to many designs in one simulation, since starting it is most of the cost."""

import pickle
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.design import KNOWN_GOOD, Design
from pytest_hwgen.core.trace import SimulationResult, Trace
from pytest_hwgen.simulation import cocotb_run, failure, icarus, lanes, verilator
from pytest_hwgen.simulation.failure import FAILURES, SimulatorCrashed
from pytest_hwgen.system import process

_MAX_LANES = 32
_LIMITS = process.Limits(cpu_s=1200)  # the driver's watchdog is the budget that counts


def simulate(
    script: Script, designs: Sequence[Design], *, record: bool, waves: Path | None
) -> list[SimulationResult]:
    """Each design's result, as if it were alone. A fault of the tools raises `HarnessError`."""
    alone = [d for d in designs if d.needs_own_simulation or cocotb_run.in_verilator(d)]
    batchable = [design for design in designs if design not in alone]
    groups = [[design] for design in alone]
    groups += [batchable[i : i + _MAX_LANES] for i in range(0, len(batchable), _MAX_LANES)]
    batch = _Batch(script, record, waves)
    outcomes: dict[Design, SimulationResult] = {}
    for group in groups:
        outcomes |= batch.outcomes(group)
    return [outcomes[design] for design in designs]


def self_test(use_verilator: bool, run: bool) -> None:
    """Compile a known-good design, and if asked simulate it under cocotb. Raises if that fails."""
    if run:
        inverter = verilator.prepared(KNOWN_GOOD) if use_verilator else KNOWN_GOOD
        script = Combinational(lambda a: 1 - a).script(inverter.ports)
        [result] = _Batch(script).together([inverter])
        if not result.verdict.passed:
            raise SimulatorCrashed(result.verdict.message)
    elif use_verilator:
        with process.scratch() as folder:
            verilator.translate(folder, {"inverter.sv": KNOWN_GOOD.source}, KNOWN_GOOD.top)
    else:
        icarus.self_test(run=False)


@dataclass(frozen=True)
class _Batch:
    script: Script
    record: bool = False
    waves: Path | None = None

    def outcomes(self, designs: list[Design]) -> dict[Design, SimulationResult]:
        """A design is blamed for a failed simulation only when it was alone in it."""
        if len(designs) < 2:
            return {design: self._alone(design) for design in designs}
        try:
            return dict(zip(designs, self.together(designs), strict=True))
        except failure.CompileError:
            # Compiling is cheap, so finding those designs one by one spares the others a split.
            refused = {d: self._alone(d) for d in designs if not self._compiles(d)}
            if refused:
                return refused | self.outcomes([d for d in designs if d not in refused])
        except (process.Killed, *FAILURES):
            pass
        half = len(designs) // 2
        return self.outcomes(designs[:half]) | self.outcomes(designs[half:])

    def together(self, designs: list[Design]) -> list[SimulationResult]:
        """One simulation of all the designs. Raises one of `FAILURES`."""
        with process.scratch() as folder:
            power_ups = self._compile(folder, designs)
            request = lanes.BatchRequest(self.script, len(designs), self.record)
            (folder / lanes.REQUEST_FILE).write_bytes(pickle.dumps(request))
            for power_up in power_ups:
                results = self._run(folder, power_up)
                if not all(result.verdict.passed for result in results):
                    break
            if self.waves:
                shutil.copyfile(folder / cocotb_run.WAVES_FILE, self.waves)
            return results

    def _alone(self, design: Design) -> SimulationResult:
        control = partial(self_test, cocotb_run.in_verilator(design))
        try:
            return failure.confirmed(lambda: self.together([design])[0], control)
        except FAILURES as cause:
            return SimulationResult(failure.verdict_of(cause))

    def _compiles(self, design: Design) -> bool:
        try:
            with process.scratch() as folder:
                self._compile(folder, [design])
        except FAILURES:
            return False
        return True

    def _compile(self, folder: Path, designs: list[Design]) -> Sequence[cocotb_run.PowerUp]:
        sources = {f"lane{n}.sv": design.prefixed(f"lane{n}__") for n, design in enumerate(designs)}
        modules = [f"lane{n}__{design.top}" for n, design in enumerate(designs)]
        sources["bench.sv"] = lanes.harness(self.script, modules)
        use_verilator = cocotb_run.in_verilator(designs[0])
        return cocotb_run.compile(
            folder, sources, lanes.TOP, use_verilator=use_verilator, waves=bool(self.waves)
        )

    def _run(self, folder: Path, power_up: cocotb_run.PowerUp) -> list[SimulationResult]:
        driver, results = f"{__package__}.driver", folder / lanes.LANES_FILE
        results.write_bytes(b"")
        entry, waves = {"PYGPI_USERS": f"{driver}:start"}, bool(self.waves)
        cocotb_run.run(folder, lanes.TOP, driver, _LIMITS, power_up, variables=entry, waves=waves)
        try:
            return [self._outcome(lane) for lane in pickle.loads(results.read_bytes())]
        except (EOFError, pickle.UnpicklingError) as error:
            raise SimulatorCrashed("the simulation ended before the testbench did") from error

    def _outcome(self, lane: lanes.Lane) -> SimulationResult:
        assert lane.verdict is not None
        inputs, outputs, wiring = self.script.inputs, self.script.outputs, self.script.inputs.wiring
        if not lane.verdict.passed:
            message = lane.verdict.message + wiring.reminder()
            return SimulationResult(replace(lane.verdict, message=message))
        if not self.record:
            return SimulationResult(lane.verdict)
        trace = Trace(
            clock=wiring.clock,
            inputs={
                wiring.name(port.name): [inputs.level(word, port.name) for word in lane.inputs]
                for port in inputs.connected
            },
            outputs={
                wiring.name(name): [
                    None if outputs.field(~read, name) else outputs.field(word, name)
                    for word, read in zip(lane.outputs, lane.read, strict=True)
                ]
                for name in outputs.names
            },
            workload=self.script.workload,
        )
        return SimulationResult(lane.verdict, trace)
