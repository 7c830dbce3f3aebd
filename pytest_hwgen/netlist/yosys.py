"""Yosys, for use inside `process.call` only: an error in a pass kills the process."""

from pathlib import Path

from pyosys import libyosys

from pytest_hwgen.core.design import Design


class Yosys:
    """One design, read through the front end that every step shares."""

    def __init__(
        self, design: Design, *, keep_hierarchy: bool = False, keep_processes: bool = False
    ) -> None:
        self._design = libyosys.Design()
        Path("design.sv").write_text(design.source, encoding="utf-8")
        self.run(
            f"read_slang design.sv --top {design.top} --threads 1 --unroll-limit 100000"
            " --allow-use-before-declare --relax-enum-conversions"
            # What a simulator lets through is no error here either.
            " --allow-dup-initial-drivers -Wno-index-oob -Wno-range-oob -Wno-range-width-oob"
            + (" --keep-hierarchy" if keep_hierarchy else "")
            + (" --no-proc --allow-dual-edge-ff" if keep_processes else "")
        )

    def run(self, script: str) -> None:
        libyosys.run_pass(script, self._design)
