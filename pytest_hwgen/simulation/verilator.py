"""Verilator, for the legal code that neither Icarus nor Yosys runs rightly."""

import functools
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError, HwgenError
from pytest_hwgen.simulation.failure import CompileError, SimulatorCrashed
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

OLDEST = "5.036"
"""cocotb 2 runs on no older one."""

POWER_UPS = (
    ("+verilator+rand+reset+0",),
    ("+verilator+rand+reset+1",),
    *(("+verilator+rand+reset+2", f"+verilator+seed+{seed}") for seed in range(1, 15)),
)
"""Verilator has no X. So a design must pass with every unknown bit at 0, at 1, and at random."""

_INSTALL = (
    f"Put Verilator {OLDEST} or newer on PATH: `conda install -c conda-forge verilator` "
    "or `brew install verilator`."
)
_BUILD = "build"
_PROGRAM = "simulation"
_TRANSLATE_LIMITS = process.Limits(cpu_s=30)
_BUILD_LIMITS = process.Limits(cpu_s=120)
_OPTIONS = (
    *("--timing", "--x-assign", "unique", "--x-initial", "unique", "--no-assert"),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK"),
    *("--stats", "-o", _PROGRAM),
)
_ALL_Z = re.compile(
    r"(?P<condition>\?\s*)?\d*\s*'[sS]?[bohBOH]?\s*[zZ][zZ_]*(?![\w?])(?P<colon>\s*[:,])?"
)
# Compiling takes far longer than simulating, so optimising the C++ doesn't pay.
_MAKE_OPTIONS = ("OPT_FAST=-O0", "OPT_GLOBAL=-O0")

# Verilator's own object files are the same for every design, and take most of a build's time.
_runtimes = Cache[dict[str, bytes]]("verilator", dict[str, bytes], ("simulation",))


@dataclass(frozen=True)
class VerilatorDesign(Design):
    """A design that is to be simulated in Verilator instead of Icarus."""


class VerilatorMissing(HarnessError):
    """No Verilator that cocotb can use is on PATH."""


def prepared(design: Design) -> VerilatorDesign:
    """Verilator reads Z as 0, which may be right by luck, so each all-Z value becomes X."""

    def unknown(found: re.Match[str]) -> str:
        is_case_label = found["colon"] and not found["condition"]
        return found[0] if is_case_label else found[0].replace("z", "x").replace("Z", "x")

    return VerilatorDesign(**vars(replace(design, source=_ALL_Z.sub(unknown, design.source))))


def is_installed(wanted: str) -> bool:
    """Whether the Verilator on PATH has this version."""
    try:
        return version() == wanted
    except VerilatorMissing:
        return False


def version() -> str:
    """Raises `VerilatorMissing`, which says how to install it."""
    return _version(_find())


def compile(folder: Path, sources: Mapping[str, str], top: str, *, dump: str | None = None) -> None:
    """Build a program that runs the sources under cocotb. Raises one of `failure.FAILURES`."""
    make = translate(folder, sources, top, dump=dump)
    build = folder / _BUILD
    classes = (build / "Vtop_classes.mk").read_text(encoding="utf-8")
    switches = re.findall(r"VM_\w+ = \d|verilated\w*", classes)
    key = (str(_find()), version(), switches)
    runtime = _runtimes.get(key)
    for name, content in (runtime or {}).items():
        (build / name).write_bytes(content)
    finished = process.run(make, folder, limits=_BUILD_LIMITS, environment=_environment())
    if finished.code != 0:
        lines = finished.output.splitlines() or [f"make exited with status {finished.code}"]
        complaint = next(
            (line for line in lines if re.search(r"[Ee]rror|No such", line)), lines[-1]
        )
        raise SimulatorCrashed(f"Verilator's C++ did not build: {_without(folder, complaint)}")
    if runtime is None:
        _runtimes.put(key, {path.name: path.read_bytes() for path in build.glob("verilated*.o")})


def translate(
    folder: Path, sources: Mapping[str, str], top: str, *, dump: str | None = None
) -> list[str]:
    """The quick first step of `compile`: write the C++, and return the command that builds it."""
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    files = [str(folder / name) for name in sources]
    options = [*_OPTIONS, "--trace"] if dump else [*_OPTIONS]
    arguments = (_environment(), str(folder / _BUILD), files, top, options)
    verilate, make = process.call(_commands, *arguments, limits=_TRANSLATE_LIMITS)
    finished = process.run(verilate, folder, limits=_TRANSLATE_LIMITS, environment=_environment())
    if finished.code != 0:
        found = re.search(r"^%Error\S* (?:.*?\.sv:\d+:\d+: )?(.*)", finished.output, re.M)
        complaint = found[1] if found else f"exit status {finished.code}"
        raise CompileError(f"Verilator: {_without(folder, complaint)}")
    statistics = folder / _BUILD / "Vtop__stats.txt"  # the last file that it writes
    if not statistics.exists():
        raise CompileError("Verilator wrote no C++")
    if re.search(rb"Tristate resolved nets +[1-9]", statistics.read_bytes()):
        raise CompileError("the design has tri-state drivers, in code that Icarus can't run")
    return make


def simulate(
    folder: Path,
    limits: process.Limits,
    power_up: tuple[str, ...],
    environment: Mapping[str, str],
    dump: str | None,
) -> process.Finished:
    """Run what `compile` left in the folder, from one of `POWER_UPS`."""
    command = [str(folder / _BUILD / _PROGRAM), *power_up]
    command += ["--trace", "--trace-file", dump] if dump else []
    return process.run(command, folder, limits=limits, environment=environment)


def _commands(
    environment: Mapping[str, str], build: str, files: list[str], top: str, options: list[str]
) -> list[list[str]]:
    """For `process.call`, since cocotb-test takes over its process's signals and logging."""
    from cocotb_test.simulator import Verilator

    os.environ.update(environment)
    simulator = Verilator(
        toplevel=top,
        module="",
        verilog_sources=files,
        sim_build=build,
        compile_args=options,
        make_args=[*_MAKE_OPTIONS],
        compile_only=True,
    )
    commands: list[list[str]] = simulator.build_command()
    return commands


def _environment() -> dict[str, str]:
    """conda's Verilator builds with the compiler and the Python that are beside it."""
    search = os.pathsep.join([str(_find().parent), os.environ.get("PATH", "")])
    return {"PATH": search, "PYTHONPATH": ""}


def _without(folder: Path, message: str) -> str:
    return message.replace(f"{folder}/", "").replace(str(folder), ".")


def _find() -> Path:
    path = shutil.which("verilator")
    if path is None:
        raise VerilatorMissing(f"Verilator was not found. {_INSTALL}")
    return Path(path).resolve()


@functools.cache
def _version(program: Path) -> str:
    try:
        found = re.search(r"Verilator (\d+\.\d+)", process.ask(str(program), "--version"))
    except HwgenError:
        found = None
    if not found:
        raise VerilatorMissing(f"Verilator does not run. {_INSTALL}")
    if float(found[1]) < float(OLDEST):
        raise VerilatorMissing(f"Verilator {found[1]} is too old. {_INSTALL}")
    return found[1]
