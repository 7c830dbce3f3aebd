"""Runs the ABC that pyosys ships."""

import importlib.util
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system import process


def run(script: str, folder: Path, limits: process.Limits) -> process.Finished:
    package = importlib.util.find_spec("pyosys")  # importing it would load all of Yosys
    if package is None or package.origin is None:
        raise InputError("pyosys is missing. Install pytest-hwgen again with pip.")
    program = Path(package.origin).with_name("yosys-abc")
    # ABC frees and takes many small blocks, and a larger pool of them saves it a few percent.
    pool = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=65535"}
    return process.run([program, "-s", "-q", script], folder, limits=limits, environment=pool)
