"""Builds a simulation in either simulator, and runs it under cocotb."""

import functools
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.simulation import icarus, verilator
from pytest_hwgen.simulation.failure import SimulatorCrashed
from pytest_hwgen.system import process

RESULTS_FILE = "results.xml"
WAVES_FILE = "waves.vcd"

PowerUp = tuple[str, ...] | None
"""One of `verilator.POWER_UPS`, or None in Icarus, where unknown bits are X."""


def in_verilator(design: Design) -> bool:
    return isinstance(design, verilator.VerilatorDesign)


def compile(
    folder: Path,
    sources: Mapping[str, str],
    top: str,
    *,
    use_verilator: bool,
    waves: bool,
    beside: Sequence[str] = (),
) -> Sequence[PowerUp]:
    """Returns the runs that a design has to pass. Raises one of `failure.FAILURES`.

    `beside` names more top modules, for Icarus alone.
    """
    dump = WAVES_FILE if waves else None
    if use_verilator:
        verilator.compile(folder, sources, top, dump=dump)
        return verilator.POWER_UPS
    icarus.compile(folder, sources, top, dump=dump, beside=beside)
    return [None]


def run(
    folder: Path,
    top: str,
    module: str,
    limits: process.Limits,
    power_up: PowerUp = None,
    *,
    search: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
    waves: bool = False,
) -> process.Finished:
    """Run the tests in a Python module. Raises one of `failure.FAILURES`.

    vvp exits 0 after a failed test, and after none, so only a file that a test wrote is evidence.
    """
    library, python = embedding()
    environment = {
        "COCOTB_RANDOM_SEED": "0",
        "COCOTB_LOG_LEVEL": "WARNING",
        "COCOTB_ANSI_OUTPUT": "0",
        "COCOTB_REWRITE_ASSERTION_FILES": "",  # it is slow
        **(variables or {}),
        "GPI_USERS": python,
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(
            str(Path(entry).absolute()) for entry in [*map(str, search), *sys.path]
        ),
        "COCOTB_TOPLEVEL": top,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_RESULTS_FILE": RESULTS_FILE,
    }
    (folder / RESULTS_FILE).unlink(missing_ok=True)
    if power_up is None:
        finished = icarus.simulate(
            folder, limits, modules=[library], environment=environment, waves=waves
        )
    else:
        dump = WAVES_FILE if waves else None
        finished = verilator.simulate(folder, limits, power_up, environment, dump)
    # After a Python traceback the tests are at fault, which the caller sees from the results.
    if finished.code < 0 or (finished.code and "Traceback" not in finished.output):
        raise SimulatorCrashed(f"{'Verilator' if power_up else 'Icarus Verilog'} crashed")
    return finished


@functools.cache
def embedding() -> tuple[str, str]:
    """cocotb's VPI module, and what that has to load to start Python."""
    from cocotb_tools import config
    from find_libpython import find_libpython

    libpython = find_libpython()
    if libpython is None:
        raise InputError(
            "cocotb needs Python's shared library, and this Python has none. Install it "
            "(`apt install libpython3-dev`), or use a Python built with --enable-shared."
        )
    return config.lib_entry("vpi", "icarus"), f"{libpython};{config.pygpi_entry_point()}"
