"""Yosys, for use inside `process.call` only: an error in a pass kills the process."""

import gc
import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pytest_hwgen.core.design import Design

T = TypeVar("T")

_READ = (
    "read_slang design.sv --threads 1 --no-proc --allow-dual-edge-ff"
    " --allow-use-before-declare --relax-enum-conversions"
    # What a simulator lets through is no error here either.
    " --allow-dup-initial-drivers -Wno-index-oob -Wno-range-oob -Wno-range-width-oob"
)


class YosysModule:
    """Unpickles as pyosys, so that the fork server imports it once and the caller never does."""

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, ("pyosys.libyosys",)


class Yosys:
    """The modules that Yosys holds, and the passes that can be run on them."""

    def __init__(self, libyosys: Any) -> None:
        self._run_pass = libyosys.run_pass
        self._design = libyosys.Design()

    def run(self, script: str) -> None:
        for line in script.strip().splitlines():
            try:
                self._run_pass(line, self._design)
            except (RuntimeError, LookupError, ValueError, OverflowError) as error:
                # A C++ exception, which ends a stand-alone Yosys just as any other error does.
                os.write(2, f"ERROR: {error}\n".encode())
                os._exit(1)

    def modules(self) -> dict[str, Any]:
        """The modules by name, in Yosys's JSON format."""
        self.run("write_json out.json")
        modules: dict[str, Any] = msgspec.json.decode(Path("out.json").read_bytes())["modules"]
        return modules

    def load(self, modules: dict[str, Any]) -> None:
        """Adds modules that are in Yosys's JSON format."""
        Path("in.json").write_bytes(msgspec.json.encode({"modules": modules}))
        self.run("read_json in.json")


def apply(
    recipe: Callable[..., T], design: Design | None, options: str, libyosys: Any, *arguments: Any
) -> T:
    """Calls `recipe(yosys, *arguments)`. All recipes start here, so one fork server runs them."""
    gc.disable()  # a netlist is many small objects, and this process is about to end
    yosys = Yosys(libyosys)
    if design:
        Path("design.sv").write_text(design.source, encoding="utf-8")
        yosys.run(f"{_READ} --top {design.top} {options}")
    return recipe(yosys, *arguments)
