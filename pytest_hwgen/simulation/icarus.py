"""Icarus Verilog's two programs."""

import functools
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.simulation.failure import CompileError, SimulatorCrashed
from pytest_hwgen.system import process

_COMPILE_LIMITS = process.Limits(cpu_s=10)
_PROGRAM = "simulation.vvp"
_OLDEST = 11
_WAITS_FOR_START = re.compile(rb"^(Ewait_\d+) \.event/or (.*), E_0x0;", re.M)


@functools.cache
def version() -> str:
    found = re.search(r"version ((\d+)\.\d+)", process.ask(_find("vvp"), "-V"))
    if not found or int(found[2]) < _OLDEST:
        raise InputError(
            f"{_find('vvp')} is not Icarus Verilog {_OLDEST} or newer. Put a newer one on PATH."
        )
    return found[1]


def compile(
    folder: Path,
    sources: Mapping[str, str],
    top: str,
    *,
    dump: str | None = None,
    beside: Sequence[str] = (),
    options: Sequence[str] = (),
) -> None:
    """Write the sources, by file name, and compile them in that order.

    `dump` names a VCD file for every signal, and `beside` more top modules. Raises `CompileError`
    or `process.LimitExceeded`.
    """
    roots = [word for name in (top, *beside) for word in ("-s", name)]
    if dump:
        dumping = f'initial begin $dumpfile("{dump}"); $dumpvars(0, {top}); end'
        sources = {**sources, "dump.sv": f"module hwgen_dump; {dumping} endmodule"}
        roots += ["-s", "hwgen_dump"]
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    command = [_find("iverilog"), "-g2012", *roots, *options, "-o", _PROGRAM, *sources]
    finished = process.run(command, folder, limits=_COMPILE_LIMITS)
    # The exit status is the number of errors, so it is 0 again for 256 of them.
    if finished.code != 0 or not (folder / _PROGRAM).exists():
        lines = finished.output.splitlines() or [f"iverilog exited with status {finished.code}"]
        raise CompileError(next((line for line in lines if "error" in line), lines[0]))
    if version().startswith("11."):
        _separate_processes(folder / _PROGRAM)


def _separate_processes(program: Path) -> None:
    """Gives each always_comb its own copy of the event that starts it at time 0.

    In Icarus 11, the shared event lets whatever wakes one such block wake all those before it.
    Blocks that set a default and override it then wake each other for ever.
    """
    # The copy comes first, as only the last input can still be shared with other blocks.
    text, changes = _WAITS_FOR_START.subn(
        rb"\1_start .event/or E_0x0;\n\1 .event/or \1_start, \2;", program.read_bytes()
    )
    if changes > 1:
        program.write_bytes(text)


def simulate(
    folder: Path,
    limits: process.Limits,
    *,
    modules: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
    waves: bool = False,
) -> process.Finished:
    """Run what `compile` left in the folder. Raises `process.LimitExceeded`."""
    command = [_find("vvp"), "-n", *(f"-m{module}" for module in modules), _PROGRAM]
    command.append("-vcd" if waves else "-none")
    return process.run(command, folder, limits=limits, environment=environment)


def self_test(run: bool) -> None:
    """Compile a known-good design, and if asked simulate it. Raises one of `failure.FAILURES`."""
    source = 'module good; wire [3:0] y = 2 + 3; initial #1 $display("y=%0d", y); endmodule'
    with process.scratch() as folder:
        compile(folder, {"good.sv": source}, "good")
        if run and "y=5" not in simulate(folder, _COMPILE_LIMITS).output:
            raise SimulatorCrashed("vvp ended without a result")


def _find(program: str) -> str:
    return _find_on(program, os.environ.get("PATH"))


@functools.cache
def _find_on(program: str, search: str | None) -> str:
    path = shutil.which(program, path=search)
    if path is None:
        raise InputError(
            "Icarus Verilog was not found on PATH. "
            "Install it with `apt install iverilog` or `brew install icarus-verilog`."
        )
    return str(Path(path).absolute())
