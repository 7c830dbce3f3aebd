"""Reads a problem's designs, each as the one text that its checks and prompts need."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeGuard

from pytest_hwgen.benches.custom import Cocotb
from pytest_hwgen.problem.arguments import DESIGNS
from pytest_hwgen.system.files import read_text

_COMMENT_OR_INCLUDE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|`include\s*"([^"\n]+)"')


def is_joined(bench: object) -> TypeGuard[Cocotb]:
    """Whether the baseline is more than the text of baseline.sv."""
    return isinstance(bench, Cocotb) and any([bench.verilog_sources, bench.includes, bench.defines])


def designs_in(folder: Path, bench: object) -> dict[str, str]:
    """The baseline and each reference that is there. A `Cocotb` bench may name other files."""
    if is_joined(bench):
        files = [folder / name for name in bench.verilog_sources or ["baseline.sv"]]
        baseline = joined(files, [folder / name for name in bench.includes], bench.defines)
    else:
        baseline = read_text(folder / "baseline.sv", errors="replace")
    paths = {name: folder / f"{name}.sv" for name in DESIGNS[1:]}
    present = {name: read_text(p, errors="replace") for name, p in paths.items() if p.exists()}
    return {"baseline": baseline, **present}


def joined(files: Sequence[Path], includes: Sequence[Path], defines: Sequence[str]) -> str:
    """The defines, each `NAME` or `NAME=value`, then the files with their includes written in."""

    def expanded(file: Path, within: tuple[Path, ...]) -> str:
        def included(found: re.Match[str]) -> str:
            places = [folder / found[1] for folder in (*includes, file.parent)] if found[1] else []
            path = next((place.resolve() for place in places if place.is_file()), None)
            if path is None:  # a missing file is refused later, unless an `ifdef leaves it out
                return found[0]
            return "" if path in within else expanded(path, (*within, path)) + "\n"

        return _COMMENT_OR_INCLUDE.sub(included, read_text(file, errors="replace"))

    pairs = [define.partition("=") for define in defines]
    macros = [f"`define {name} {value if equals else 1}" for name, equals, value in pairs]
    return "\n".join([*macros, *(expanded(file, (file.resolve(),)) for file in files)])
