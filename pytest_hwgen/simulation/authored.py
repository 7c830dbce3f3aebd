"""Runs an author's own cocotb tests on one design."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation import cocotb_run, icarus
from pytest_hwgen.simulation.failure import FAILURES, verdict_of
from pytest_hwgen.simulation.lanes import WAVES_FILE
from pytest_hwgen.system import process


def simulate(tests: Path, design: Design, cpu_s: int, waves: Path | None) -> Verdict:
    source = f"`timescale 1ns/1ps\n{design.source}"
    with process.scratch() as folder:
        try:
            icarus.compile(
                folder, {"design.sv": source}, design.top, dump=WAVES_FILE if waves else None
            )
            finished = cocotb_run.run(
                folder,
                design.top,
                tests.stem,
                process.Limits(cpu_s),
                search=[tests.parent],
                waves=bool(waves),
            )
        except FAILURES as failure:
            return verdict_of(failure)
        results = folder / cocotb_run.RESULTS_FILE
        cases = ElementTree.parse(results).iter("testcase") if results.exists() else ()
        ran = [case for case in cases if case.find("skipped") is None]
        if not ran:
            raise HarnessError(f"No cocotb test of {tests.name} ran:\n{finished.output[-2000:]}")
        if waves:
            shutil.copyfile(folder / WAVES_FILE, waves)
    messages = [message for case in ran if (message := _failure(case))]
    if not messages:
        return Verdict(Status.PASS, "", 1.0)
    return Verdict(Status.MISMATCH, messages[0], 1 - len(messages) / len(ran))


def _failure(case: ElementTree.Element) -> str:
    for report in case:
        if report.tag in ("failure", "error"):
            reason = report.get("message") or "failed"
            return f"{case.get('name')}: {reason.splitlines()[0]}"
    return ""
