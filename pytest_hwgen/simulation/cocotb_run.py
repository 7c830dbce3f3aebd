"""Runs a compiled simulation under cocotb."""

import functools
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.simulation import icarus
from pytest_hwgen.system import process

RESULTS_FILE = "results.xml"


def run(
    folder: Path,
    top: str,
    module: str,
    limits: process.Limits,
    *,
    search: Sequence[Path] = (),
    waves: bool = False,
) -> process.Finished:
    """Run the tests in a Python module. Raises `icarus.CompileError` or `process.LimitExceeded`.

    vvp exits 0 after a failed test, and after none, so only a file that a test wrote is evidence.
    """
    library, python = embedding()
    environment = {
        "GPI_USERS": python,
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(
            str(Path(entry).absolute()) for entry in [*map(str, search), *sys.path]
        ),
        "COCOTB_TOPLEVEL": top,
        "COCOTB_TEST_MODULES": module,
        "COCOTB_RESULTS_FILE": RESULTS_FILE,
        "COCOTB_RANDOM_SEED": "0",
        "COCOTB_LOG_LEVEL": "WARNING",
        "COCOTB_ANSI_OUTPUT": "0",
    }
    if not search:  # assertions need rewriting only in an author's tests, and it is slow
        environment["COCOTB_REWRITE_ASSERTION_FILES"] = ""
    finished = icarus.simulate(
        folder, limits, modules=[library], environment=environment, waves=waves
    )
    if finished.code < 0 or "Program not runnable" in finished.output:
        raise icarus.CompileError("Icarus Verilog crashed on the design")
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
