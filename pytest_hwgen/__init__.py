"""Measures the Verilog that a language model writes."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_hwgen.benches.clocked import Clocked
    from pytest_hwgen.benches.combinational import Combinational
    from pytest_hwgen.benches.custom import Cocotb
    from pytest_hwgen.benches.stream import Stream
    from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
    from pytest_hwgen.core.verdict import Status
    from pytest_hwgen.problem.definition import Problem
    from pytest_hwgen.run.grading import Grade, grade

__all__ = [
    "Clocked",
    "Cocotb",
    "Combinational",
    "Grade",
    "HarnessError",
    "HwgenError",
    "InputError",
    "Problem",
    "Status",
    "Stream",
    "grade",
]

# Every pytest run and every simulation imports this package, so names are loaded on first use.
_HOMES = {
    "Clocked": "benches.clocked",
    "Cocotb": "benches.custom",
    "Combinational": "benches.combinational",
    "Grade": "run.grading",
    "HarnessError": "core.errors",
    "HwgenError": "core.errors",
    "InputError": "core.errors",
    "Problem": "problem.definition",
    "Status": "core.verdict",
    "Stream": "benches.stream",
    "grade": "run.grading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
