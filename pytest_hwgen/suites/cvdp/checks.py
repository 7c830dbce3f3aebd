"""Runs a harness's lint or synthesis tests on a checked design."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from pytest_hwgen.core.design import KNOWN_GOOD, Design
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.suites.cvdp import in_pytest
from pytest_hwgen.suites.cvdp.compose import Unusable
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=120)
_TOOLS = {
    "verilator": (r"Verilator 5\.", "Verilator 5", ["--lint-only", "good.sv"]),
    # The harnesses' limits are counts of the cells and wires that this version makes.
    "yosys": (r"Yosys 0\.40\b", "Yosys 0.40", ["-p", "read_verilog good.sv; synth"]),
}
"""How each tool's version must begin, that in words, and its arguments for a known-good design."""
# The model did not choose which module is in which file.
_WAIVER = "/* verilator lint_off DECLFILENAME */\n"


class _Failed(Exception):
    pass


def version(program: str) -> str:
    """Raises `Unusable` unless the program is here in a version that the harnesses can use."""
    if program not in _TOOLS:
        raise Unusable(f"runs {PurePosixPath(program).name}, which is not supported.")
    pattern, wanted, _ = _TOOLS[program]
    found = process.ask(program, "--version").strip() if shutil.which(program) else ""
    if not re.match(pattern, found):
        raise Unusable(f"needs {wanted} on PATH.")
    return found


def judge(files: Mapping[str, str], check: in_pytest.Check) -> Verdict:
    """`files` hold the design. A fault of a tool or of the harness raises `HarnessError`."""

    def attempt() -> None:
        if failure := process.call(in_pytest.check, files, check, limits=_LIMITS):
            raise _Failed(failure)

    def control() -> None:
        with process.scratch() as folder:
            (folder / "good.sv").write_text(KNOWN_GOOD.source, encoding="utf-8")
            for program in check.programs:
                if process.run([program, *_TOOLS[program][2]], folder, limits=_LIMITS).code:
                    raise _Failed(f"{program} fails")

    try:
        process.confirmed(attempt, control, (_Failed, process.LimitExceeded))
    except _Failed as failed:
        return Verdict(Status.MISMATCH, str(failed))
    except process.LimitExceeded as limit:
        return Verdict(Status.TIMEOUT, f"{check.tests[0]} passed its {limit}.")
    return Verdict(Status.PASS, checks_passed=1)


def as_files(design: Design, names: Sequence[str], homes: Mapping[str, str]) -> dict[str, str]:
    """The checked source, spread over these files, since a lint's waivers go by file.

    `homes` has the file of each module that has one. Any other goes with the top module.
    """
    shared, *modules = re.split(r"^(?=module )", design.source, flags=re.M)
    homes = {PurePosixPath(name).stem: name for name in names} | dict(homes)
    files = dict.fromkeys(names, _WAIVER)
    files[names[0]] += shared
    for module in modules:
        home = homes.get(re.split(r"[\s(#;]", module)[1]) or homes.get(design.top, names[0])
        files[home] += module
    return files
