"""Runs an author's own cocotb tests on one design."""

import shutil
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.simulation import batch, cocotb_run, failure
from pytest_hwgen.simulation.failure import FAILURES, EndedEarly
from pytest_hwgen.system import process

# A test that raises one of these has found no fault in the design.
_MACHINE_ERRORS = (
    *("OSError", "FileNotFoundError", "PermissionError", "BlockingIOError", "BrokenPipeError"),
    *("ImportError", "ModuleNotFoundError", "KeyboardInterrupt"),
)


def simulate(tests: Path, design: Design, cpu_s: int, waves: Path | None) -> Verdict:
    """A fault of the tools or of the tests raises `HarnessError`."""
    try:
        return failure.confirmed(
            lambda: _attempt(tests, design, process.Limits(cpu_s), waves),
            partial(batch.self_test, cocotb_run.in_verilator(design)),
        )
    except FAILURES as cause:
        return failure.verdict_of(cause)


def _attempt(tests: Path, design: Design, limits: process.Limits, waves: Path | None) -> Verdict:
    sources = {"design.sv": f"`timescale 1ns/1ps\n{design.source}"}
    use_verilator, dumps = cocotb_run.in_verilator(design), bool(waves)
    with process.scratch() as folder:
        for power_up in cocotb_run.compile(
            folder, sources, design.top, use_verilator=use_verilator, waves=dumps
        ):
            finished = cocotb_run.run(
                folder,
                design.top,
                tests.stem,
                limits,
                power_up,
                search=[tests.parent],
                variables={"COCOTB_REWRITE_ASSERTION_FILES": "*.py"},
                waves=dumps,
            )
            verdict = _verdict(tests, folder / cocotb_run.RESULTS_FILE, finished.output)
            if not verdict.passed:
                break
        if waves:
            shutil.copyfile(folder / cocotb_run.WAVES_FILE, waves)
    return verdict


def _verdict(tests: Path, results: Path, output: str) -> Verdict:
    try:
        cases = list(ElementTree.parse(results).iter("testcase"))
    except (FileNotFoundError, ElementTree.ParseError):
        cases = []
    ran = [case for case in cases if case.find("skipped") is None]
    if not ran:
        raise HarnessError(f"No cocotb test of {tests.name} ran:\n{output[-2000:]}")
    messages, kinds = [], []
    for case in ran:
        for report in [report for report in case if report.tag in ("failure", "error")][:1]:
            reason = (report.get("message") or "failed").splitlines()[0]
            messages.append(f"{case.get('name')}: {reason}")
            kinds.append(kind := report.get("type"))
            if kind in _MACHINE_ERRORS:
                raise HarnessError(f"A test of {tests.name} raised {kind}: {messages[-1]}")
    if not messages:
        return Verdict(Status.PASS, "", 1.0)
    verdict = Verdict(Status.MISMATCH, messages[0], 1 - len(messages) / len(ran))
    if "SimFailure" in kinds or "MemoryError" in kinds:
        raise EndedEarly(verdict)
    return verdict
