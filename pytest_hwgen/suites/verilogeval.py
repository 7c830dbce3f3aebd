"""Either dataset folder of NVlabs/verilog-eval."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status, Verdict
from pytest_hwgen.problem.prompts import commented
from pytest_hwgen.problem.stubs import STUBS
from pytest_hwgen.suites import hdl_text, sv_generate
from pytest_hwgen.suites.checkout import checkout
from pytest_hwgen.suites.errata.verilogeval import ERRATA
from pytest_hwgen.suites.imported import (
    PREFIX,
    BenchResult,
    Calibration,
    ImportedProblem,
    incomplete,
)

_TOP = "TopModule"
_MODEL = "RefModule"
_WIDEST_SHOWN = 64
_ENOUGH_MISMATCHES = 500

_DUMP = re.compile(r"\$dump(?:file|vars)\s*\([^;]*;")
_OUTPUT = re.compile(r"\blogic((?: \[[^]]*\])? \w+_dut;)")
_COMPARISON = re.compile(r"assign\s+tb_match\s*=([^;]*);")
_EACH_MISMATCH = re.compile(r"stats1\.errors\+\+;")
_EACH_SAMPLE = "stats1.clocks++;"
_SUMMARY = re.compile(r"^Mismatches: (\d+) in (\d+) samples$", re.M)
_HINT = re.compile(r"^Hint: (?!Total mismatched|Output '\w+' has no| )(.*)", re.M)


@checkout(
    "verilogeval", "dataset_spec-to-rtl or dataset_code-complete-iccad2023 in NVlabs/verilog-eval"
)
def problems(folder: Path) -> list["VerilogEvalProblem"]:
    names = names_in(folder)
    wording = sv_generate.wording(folder.resolve().parent) if names else None
    return [VerilogEvalProblem(folder, name, wording) for name in names]


def names_in(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix("_test.sv") for path in folder.glob("[!.]*_test.sv"))


class VerilogEvalProblem(ImportedProblem):
    _errata = ERRATA

    def __init__(self, folder: Path, name: str, wording: sv_generate.Wording | None) -> None:
        self._wording = wording
        files = [folder / f"{name}_{end}" for end in ("prompt.txt", "ref.sv", "test.sv")]
        self._prompt_file, self._model_file, self._test_file = files
        super().__init__(name, files)

    @cached_property
    def designs(self) -> Mapping[str, str]:
        return {"baseline": hdl_text.renamed(self._model, _MODEL, _TOP)}

    @property
    def _model(self) -> str:
        """The reference, under the name by which the testbench knows it."""
        return hdl_text.read(self._model_file)

    def _prompt(self, task: Task) -> Prompt:
        text = hdl_text.read(self._prompt_file)
        # A code-completion prompt ends in the header already.
        description = text.strip().removesuffix(hdl_text.header(text, _TOP))
        if self._wording is None:
            return hdl_text.prompt(text, f"{commented(description)}\n\n{self._header}")
        if description == text.strip():
            return self._wording.specification(text, self._header)
        return self._wording.completion(text, _TOP)

    @property
    def _top(self) -> str:
        return _TOP

    @cached_property
    def _header(self) -> str:
        return hdl_text.header(self.designs["baseline"], _TOP)

    def _models(self, netlist: Design | None) -> Mapping[str, str]:
        if netlist:
            return {"reference.sv": hdl_text.renamed(netlist.source, _TOP, _MODEL)}
        return {"reference.sv": self._model}

    def _testbench(self, reference: Calibration | None) -> str:
        text = hdl_text.renamed(
            hdl_text.without_comments(hdl_text.read(self._test_file)), _TOP, PREFIX + _TOP
        )
        # Icarus 13 refuses these, since they name a wire before its declaration.
        text = _DUMP.sub(";", text)
        # A variable takes one driver only, but an output may have several tri-state ones.
        text = _OUTPUT.sub(r"wire\1", text)
        stop = f"if (stats1.errors == {_ENOUGH_MISMATCHES}) $finish;"
        text = _EACH_MISMATCH.sub(lambda found: f"{found[0]} {stop} {self._show_ports(text)}", text)
        return text if reference else _with_stubs(text)

    def _show_ports(self, testbench: str) -> str:
        """A statement that describes the first mismatch."""

        def show(label: str, ending: str, direction: str) -> str:
            shown = [
                f'$write(" {port.name}={"%b" if port.width == 1 else "0x%h"}", {signal});'
                for port in self._ports
                if port.direction == direction and port.width <= _WIDEST_SHOWN
                if re.search(rf"\b{(signal := port.name + ending)}\s*[;=]", testbench)
            ]
            return f'$write(" {label}"); {" ".join(shown)} $write(".");' if shown else ""

        values = [
            show("Inputs:", "", "input"),
            show("Expected:", "_ref", "output"),
            show("Got:", "_dut", "output"),
        ]
        first = '$write("The first is at time %0d.", $time);'
        return f"if (stats1.errors == 1) begin {first} {' '.join(values)} $display; end"

    def _report(self, output: str, reference: Calibration | None) -> BenchResult:
        # The testbench's own watchdog prints TIMEOUT also on references, so the count decides.
        summary = _SUMMARY.search(output)
        wrong, samples = (int(summary[1]), int(summary[2])) if summary else (0, 0)
        if wrong:
            seen = f"the first {samples}" if wrong >= _ENOUGH_MISMATCHES else samples
            first = re.findall(r"^The first is at .*", output, re.M)
            hints = [hint.partition(" First mismatch")[0] for hint in _HINT.findall(output)]
            parts = [
                f"{wrong} of {seen} samples differ.",
                *first,
                *list(dict.fromkeys(hints))[:4],
            ]
            total = max(samples, reference.extent if reference else 0)
            return BenchResult(
                Verdict(Status.MISMATCH, " ".join(parts), (samples - wrong) / total), samples
            )
        verdict = incomplete(samples, reference, "samples") or Verdict(Status.PASS, checks_passed=1)
        caught = re.search(r"^Stubs caught: ([01]+)$", output, re.M)
        stubs = None
        if caught:
            stubs = tuple(value for value, bit in zip(STUBS, caught[1], strict=True) if bit == "0")
        return BenchResult(verdict, samples, passing_stubs=stubs)


def _with_stubs(testbench: str) -> str:
    """Put each stub's outputs through the testbench's own comparison, in the reference's run.

    That saves four simulations for each problem.
    """
    comparison = _COMPARISON.search(testbench)
    if not comparison or _EACH_SAMPLE not in testbench:
        return testbench
    matches = [
        re.sub(r"\b\w+_dut\b", rf"{{$bits(\g<0>){{1'b{value}}}}}", comparison[1]) for value in STUBS
    ]
    count = len(STUBS)
    state = f'bit [{count - 1}:0] caught = 0; final $display("Stubs caught: %b", caught);'
    sample = f"if (!(&caught)) caught = caught | ~{{{', '.join(matches)}}};"
    testbench = testbench.replace(comparison[0], f"{comparison[0]} {state}")
    return testbench.replace(_EACH_SAMPLE, f"{_EACH_SAMPLE} {sample}")
