"""ABC, which optimises logic and maps it to cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_hwgen.netlist import abc
from pytest_hwgen.synthesis.abc_formats import genlib, liberty
from pytest_hwgen.synthesis.cells import Cell, unit_load
from pytest_hwgen.system import process

_LIMITS = process.Limits(cpu_s=600)
# Restructuring for area (`dc2`) would turn a prefix adder into a ripple adder, and so erase what
# the designer chose. `&dch` only offers such structures to the mapper, which may take 40% more than
# the best delay to save area.
_SCRIPT = "strash; &get -n; &dch; &nf -R 40; &put; buffer -p; upsize -J 5; dnsize -J 2"


@dataclass(frozen=True)
class Compiled:
    """A library's logic cells in ABC's own formats."""

    scl: bytes
    genlib: str
    constraints: str


def compile_library(cells: Sequence[Cell], driver: Cell) -> Compiled:
    with process.scratch() as folder:
        (folder / "cells.lib").write_text("\n".join(liberty(cells)), encoding="utf-8")
        _produce("read_lib cells.lib; write_scl cells.scl", folder, ["cells.scl"])
        return Compiled(
            (folder / "cells.scl").read_bytes(),
            "".join(genlib(cells, driver)),
            f"set_driving_cell {driver.name}\nset_load {unit_load(driver) * 1000}\n",
        )


def map_logic(networks: Sequence[str], cells: Compiled) -> list[str]:
    """Maps each network, from BLIF to BLIF."""
    with process.scratch() as folder:
        (folder / "cells.scl").write_bytes(cells.scl)
        (folder / "cells.genlib").write_text(cells.genlib, encoding="utf-8")
        (folder / "ports.constr").write_text(cells.constraints, encoding="utf-8")
        script = "read_scl cells.scl; read_genlib cells.genlib; read_constr ports.constr"
        for n, network in enumerate(networks):
            (folder / f"{n}.blif").write_text(network, encoding="utf-8")
            script += f"; read_blif {n}.blif; {_SCRIPT}; write_blif mapped{n}.blif"
        results = [f"mapped{n}.blif" for n in range(len(networks))]
        _produce(script, folder, results)
        return [(folder / name).read_text(encoding="utf-8") for name in results]


def _produce(script: str, folder: Path, results: list[str]) -> None:
    finished = abc.run(script, folder, _LIMITS)
    # ABC exits 0 after a failed command, so only the files are evidence.
    if finished.code != 0 or not all((folder / name).exists() for name in results):
        raise process.Crashed(f"ABC failed: {finished.output[-1000:].strip()}")
