"""A checkout of hkust-zhiyao/RTLLM."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Interface
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.problem.prompts import commented
from pytest_hwgen.suites import hdl_text
from pytest_hwgen.suites.checkout import checkout
from pytest_hwgen.suites.errata.rtllm import ERRATA
from pytest_hwgen.suites.imported import PREFIX, BenchResult, Calibration, ImportedProblem

_DESCRIPTION = "design_description.txt"
_TESTBENCH = "testbench.v"
_LONGER_THAN_REFERENCE = 100

_INSTANCE = re.compile(
    r"\b(?P<module>\w+)(?:\s*#\s*\((?P<parameters>[^;]*?)\)\s*|\s+)(?P<name>\w+)\s*"
    r"\((?P<ports>[^;]*)\)\s*;"
)
_PASSED = re.compile(r"^=+ ?Your Design Passed ?=+$", re.M)
_COMPLAINT = re.compile(r"^(?!WARNING|VCD).*(?:fail|error).*", re.M | re.I)
_ENDED = re.compile(r"^Ended at (\d+)$", re.M)
_STOPPED = "Stopped by the watchdog"


@checkout("rtllm", "a checkout of hkust-zhiyao/RTLLM")
def problems(folder: Path) -> list["RtllmProblem"]:
    found = [RtllmProblem(path.parent) for path in folder.rglob(_DESCRIPTION)]
    return sorted(found, key=lambda problem: problem.id)


class RtllmProblem(ImportedProblem):
    _errata = ERRATA

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._references = sorted(folder.glob("verified_*.v"))[:1]
        files = [folder / _DESCRIPTION, folder / _TESTBENCH, *self._references, *self._data]
        super().__init__(folder.name, files)

    @cached_property
    def designs(self) -> Mapping[str, str]:
        """The reference's top module is often not named as the description asks."""
        source = "".join(hdl_text.read(path) for path in self._references)
        code = hdl_text.without_comments(source)
        names = hdl_text.module_names(source)
        roots = [name for name in names if len(re.findall(rf"\b{name}\b", code)) == 1]
        roots.sort(key=lambda name: not name.startswith(("verified_", self._top)))
        return {"baseline": hdl_text.renamed(source, roots[0], self._top) if roots else source}

    def interface(self, task: Task) -> Interface:
        """Descriptions leave some widths open."""
        return replace(super().interface(task), parameters=self._parameters, exact_widths=False)

    def _prompt(self, task: Task) -> Prompt:
        text = hdl_text.read(self._folder / _DESCRIPTION)
        return hdl_text.prompt(text, f"{commented(text)}\n\n{self._header}")

    @cached_property
    def _top(self) -> str:
        """The name that the model is told, which the testbench may spell differently."""
        told = re.search(r"Module name\s*:\s*(\w+)", hdl_text.read(self._folder / _DESCRIPTION))
        return told[1] if told else self.id

    @cached_property
    def _header(self) -> str:
        return hdl_text.header(self.designs["baseline"], self._top)

    @cached_property
    def _data(self) -> Sequence[Path]:
        paths = [*self._folder.glob("[!.]*.txt"), *self._folder.glob("[!.]*.dat")]
        return sorted(path for path in paths if f'"{path.name}"' in self._code)

    @cached_property
    def _code(self) -> str:
        return hdl_text.without_comments(hdl_text.read(self._folder / _TESTBENCH))

    @cached_property
    def _instance(self) -> re.Match[str] | None:
        starts = re.finditer(rf"\b(?:{re.escape(self.id)}|{self._top})\b", self._code)
        return next(filter(None, (_INSTANCE.match(self._code, at.start()) for at in starts)), None)

    @cached_property
    def _parameters(self) -> tuple[tuple[str, str], ...]:
        """What the testbench sets. It goes into the checked source, where every tool sees it."""
        settings = (self._instance and self._instance["parameters"]) or ""
        constants = dict(re.findall(r"\b(?:parameter|localparam)\s+(\w+)\s*=\s*(\d+)", self._code))
        return tuple(
            (name, constants.get(value, value))
            for name, value in re.findall(r"\.(\w+)\s*\(\s*(\w+)\s*\)", settings)
            if constants.get(value, value).isdigit()
        )

    def _testbench(self, reference: Calibration | None) -> str:
        instance = self._instance
        if instance is None:
            return self._code
        ports = instance["ports"]
        if "." not in ports:  # the description does not fix the order of the ports
            pairs = zip(self._ports, ports.split(","), strict=False)
            ports = ", ".join(f".{port.name}({signal})" for port, signal in pairs)
        additions = 'final $display("Ended at %0d", $time);'
        if reference and reference.extent:
            # Some testbenches wait for ever for a design that never says "done".
            limit = _LONGER_THAN_REFERENCE * reference.extent
            additions += f' initial begin #(64\'d{limit}) $display("{_STOPPED}"); $finish; end'
        return (
            f"{self._code[: instance.start()]}{PREFIX}{self._top} {instance['name']}({ports});"
            f" {additions}{self._code[instance.end() :]}"
        )

    def _report(self, output: str, reference: Calibration | None) -> BenchResult:
        ended = _ENDED.search(output)
        extent = int(ended[1]) if ended else 0
        # The testbench prints its success line only after its last check.
        if _PASSED.search(output):
            return BenchResult(Verdict(Status.PASS, checks_passed=1), extent)
        complaints = [" ".join(line.strip("= ").split()) for line in _COMPLAINT.findall(output)]
        if complaints:
            said = " / ".join(dict.fromkeys([complaints[0][:200], complaints[-1][:200]]))
            return BenchResult(Verdict(Status.MISMATCH, f"The testbench says: {said}"), extent)
        if _STOPPED in output:
            message = (
                f"The testbench was still waiting after {_LONGER_THAN_REFERENCE} times "
                "the simulated time that the reference takes."
            )
            return BenchResult(Verdict(Status.TIMEOUT, message), extent)
        return BenchResult(Verdict(Status.MISMATCH, "The testbench ended without a pass."), extent)
