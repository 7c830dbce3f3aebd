"""Measures the Verilog that a language model writes."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_hwgen.benches.baseline import Baseline
    from pytest_hwgen.benches.clocked import Clocked
    from pytest_hwgen.benches.combinational import Combinational
    from pytest_hwgen.benches.custom import Cocotb
    from pytest_hwgen.benches.stream import Stream
    from pytest_hwgen.benches.wiring import Reset
    from pytest_hwgen.core.answers import Answer, Delivery, Question
    from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
    from pytest_hwgen.core.verdict import Evidence, Status
    from pytest_hwgen.models.base import Model, ModelOptions
    from pytest_hwgen.problem.definition import Problem
    from pytest_hwgen.run.grading import Grade, grade
    from pytest_hwgen.simulation.probe import workload
    from pytest_hwgen.suites.lookup import load

__all__ = [
    "Answer",
    "Baseline",
    "Clocked",
    "Cocotb",
    "Combinational",
    "Delivery",
    "Evidence",
    "Grade",
    "HarnessError",
    "HwgenError",
    "InputError",
    "Model",
    "ModelOptions",
    "Problem",
    "Question",
    "Reset",
    "Status",
    "Stream",
    "grade",
    "load",
    "workload",
]

# Every pytest run and every simulation imports this package, so names are loaded on first use.
_HOMES = {
    "Answer": "core.answers",
    "Baseline": "benches.baseline",
    "Clocked": "benches.clocked",
    "Cocotb": "benches.custom",
    "Combinational": "benches.combinational",
    "Delivery": "core.answers",
    "Evidence": "core.verdict",
    "Grade": "run.grading",
    "HarnessError": "core.errors",
    "HwgenError": "core.errors",
    "InputError": "core.errors",
    "Model": "models.base",
    "ModelOptions": "models.base",
    "Problem": "problem.definition",
    "Question": "core.answers",
    "Reset": "benches.wiring",
    "Status": "core.verdict",
    "Stream": "benches.stream",
    "grade": "run.grading",
    "workload": "simulation.probe",
    "load": "suites.lookup",
}


def __getattr__(name: str) -> object:
    if name == "rewards":
        return importlib.import_module(f"{__name__}.rewards")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
