"""Measures a user's own project, which has no testbench."""

from dataclasses import replace
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.synthesis.library import Library
from pytest_hwgen.system import process
from pytest_hwgen.verilog.project import Project

_LIMITS = process.Limits(cpu_s=300, memory_mb=8000)
_TIMES_AN_ANSWER = 4


def measure_project(project: Project, library: Library) -> Measurement:
    """Power is that under random inputs. Raises `InputError` for source that is not legal."""
    from pytest_hwgen.synthesis.flow import measure_circuit  # imports NumPy
    from pytest_hwgen.verilog.assembly import assemble  # imports pyslang

    if not project.files and not project.text:
        raise InputError("There is no Verilog to measure. Name a file, or a list of them.")
    for folder in project.includes:
        if not folder.is_dir():
            raise InputError(f"{folder} is no folder to find includes in. Check the path.")
    design, boxes = process.call(assemble, project, Path.cwd(), limits=_LIMITS)
    try:
        circuit = lower(design, undriven_is_free=False, scale=_TIMES_AN_ANSWER)
        measurement = measure_circuit(circuit, None, library)
    except Refused as refusal:
        measurement = Measurement(reason=f"Not measured: {refusal}.")
    return replace(measurement, black_boxes=boxes)
