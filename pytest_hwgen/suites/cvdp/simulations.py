"""Runs one of a harness's simulations on a checked design."""

import contextlib
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pytest_hwgen import netlist, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation import batch, cocotb_results, cocotb_run, failure, icarus
from pytest_hwgen.suites.cvdp import compose
from pytest_hwgen.suites.cvdp.compose import Unusable
from pytest_hwgen.suites.cvdp.in_pytest import Simulation
from pytest_hwgen.system import process

_CPU_S = 120
_PRELUDE = """import cocotb
from pytest_hwgen.simulation import old_cocotb, probe
from pytest_hwgen.system.process import offline
cocotb.plusargs.update({plusargs!r})
probe.supply({parameters!r})
old_cocotb.restore({inputs!r})
old_cocotb.ignore_clock_seeds()
offline.confine()
old_cocotb.import_tests({modules!r})
"""
_NO_SUCH_NAME = re.compile(r"Error: \S+ contains no child object named (\w+)")
_NOT_THE_DESIGN = re.compile(
    r"AttributeError: module '[\w.]+' has no|it may not (?:use the network|start)"
)
_TOO_COARSE = re.compile("Unable to accurately represent|Bad `period`: Must be divisible")
_FINEST = "1ns/1ps"


@dataclass(frozen=True)
class Bench:
    files: Mapping[str, str]
    simulation: Simulation
    seed: int
    cpu_s: int = _CPU_S

    def judge(self, design: Design, waves: Path | None = None) -> Verdict:
        """By the source, or by the netlist where Icarus can't run the source rightly."""
        verdict = self._confirmed(design, {}, waves)
        refused = verdict.status is Status.COMPILE_ERROR
        if refused or (design.needs_netlist and not verdict.passed):
            gates, parameters = self._netlist(design)
            other = self._confirmed(gates, parameters, waves) if gates else verdict
            # A netlist lacks some of the names that a test may look for.
            if other.passed or (refused and other.status in (Status.MISMATCH, Status.TIMEOUT)):
                return replace(other, via_netlist=True)
        return verdict

    def objection(self, design: Design) -> str:
        """Why a design fails, if it does, from one attempt that is charged to no one."""
        try:
            return self._attempt(design, {}, None).message
        except Unusable:
            _require_sound_tools()
            raise
        except failure.FAILURES as error:
            if not isinstance(error, process.LimitExceeded):
                _require_sound_tools()
            return repr(error)

    def _netlist(self, design: Design) -> tuple[Design | None, Mapping[str, int | str]]:
        """At this simulation's parameters, with the values that the tests may read."""
        parameters = tuple(self.simulation.parameters.items())
        values: Mapping[str, int | str] = {}
        try:
            design = verilog.read_design(design.source, design.top, parameters=parameters)
        except InputError:
            return None, values
        with contextlib.suppress(InputError):
            values = verilog.read_header(design.source, "", design, design.top).values
        return netlist.elaborated(design), values or dict.fromkeys(self.simulation.parameters, "")

    def _confirmed(
        self, design: Design, baked: Mapping[str, int | str], waves: Path | None
    ) -> Verdict:
        try:
            return failure.confirmed(
                partial(self._attempt, design, baked, waves), partial(batch.self_test, False)
            )
        except process.LimitExceeded as limit:
            cause = "does the harness wait for an output that never comes?"
            return Verdict(Status.TIMEOUT, f"the simulation passed its {limit}: {cause}")
        except failure.FAILURES as failed:
            return failure.verdict_of(failed)

    def _attempt(
        self, design: Design, baked: Mapping[str, int | str], waves: Path | None
    ) -> Verdict:
        """`baked` has the parameters of a netlist, which can't be set any more."""
        simulation = self.simulation
        settings = () if baked else simulation.parameters.items()
        prelude = _PRELUDE.format(
            plusargs=dict(map(_plusarg, simulation.plusargs)),
            parameters=baked,
            modules=[name.strip() for name in simulation.modules.split(",")],
            inputs=[port.name for port in design.ports if port.direction == "input"],
        )
        with process.scratch() as folder:
            compose.write(folder, {**self.files, "hwgen_prelude.py": prelude})
            icarus.compile(
                folder,
                {"design.sv": f"`timescale {simulation.timescale}\n{design.source}"},
                design.top,
                dump=cocotb_run.WAVES_FILE if waves else None,
                options=[f"-P{design.top}.{name}={value}" for name, value in settings],
            )
            finished = cocotb_run.run(
                folder,
                design.top,
                f"hwgen_prelude,{simulation.modules}",
                process.Limits(self.cpu_s),
                search=[folder, folder / "src"],
                variables=self._variables(folder),
                waves=bool(waves),
            )
            if waves:
                shutil.copyfile(folder / cocotb_run.WAVES_FILE, waves)
            verdict = _verdict(folder, simulation.modules, finished.output)
        if _TOO_COARSE.search(verdict.message) and simulation.timescale != _FINEST:
            # The harness counts on a `timescale in the design, and ours have none.
            finer = replace(self, simulation=replace(simulation, timescale=_FINEST))
            return finer._attempt(design, baked, waves)
        return verdict

    def _variables(self, folder: Path) -> dict[str, str]:
        own = self.simulation.variables
        fixed = own.get("COCOTB_RANDOM_SEED") or own.get("RANDOM_SEED")
        return {
            **own,
            "COCOTB_RANDOM_SEED": fixed or str(self.seed),
            "COCOTB_REWRITE_ASSERTION_FILES": f"*/{folder.name}/src/*.py",
            "COCOTB_MAX_FAILURES": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }


def _require_sound_tools() -> None:
    """A harness is not broken because the machine is."""
    try:
        batch.self_test(use_verilator=False, run=True)
    except failure.FAILURES as error:
        raise HarnessError(f"cocotb fails on a good design: {error}. Run `hwgen doctor`.") from None


def _plusarg(word: str) -> tuple[str, str | bool]:
    name, has_value, value = word.removeprefix("+").partition("=")
    return name, value if has_value else True


def _verdict(folder: Path, modules: str, output: str) -> Verdict:
    try:
        verdict = cocotb_results.verdict(folder / cocotb_run.RESULTS_FILE, modules, output)
    except HarnessError as error:
        cause = str(error).partition("\n")[0]
        raise Unusable(f"fails by itself: {cause}") from None
    if _NOT_THE_DESIGN.search(verdict.message):
        raise Unusable(f"fails by itself: {verdict.message}")
    if missing := _NO_SUCH_NAME.search(verdict.message):
        cause = f"the harness needs a port, signal or parameter named `{missing[1]}`."
        return Verdict(Status.WRONG_INTERFACE, cause, verdict.checks_passed)
    return verdict
