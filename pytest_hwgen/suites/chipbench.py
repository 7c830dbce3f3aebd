"""The generation and debugging sets of zhongkaiyu/ChipBench, in VerilogEval's layout."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_hwgen import verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.netlist import elaborated
from pytest_hwgen.suites import hdl_text, sv_generate
from pytest_hwgen.suites.checkout import checkout
from pytest_hwgen.suites.errata import Erratum
from pytest_hwgen.suites.errata.chipbench import ERRATA
from pytest_hwgen.suites.imported import Calibration
from pytest_hwgen.suites.verilogeval import VerilogEvalProblem, names_in

_CODE_BLOCK = re.compile(r"^```\w*[ \t]*\n(.*?)^[ \t]*```", re.M | re.S)
_MODULE = re.compile(r"\bmodule\s+(\w+).*?\bendmodule\b", re.S)
_DEFINE = re.compile(r"^[ \t]*`define[ \t]+(\w+)[ \t]+(.*\S)", re.M)
_DEBUGGING = re.compile(r"debug_((?:zero|one)_shot)_(\w+)")
_REFERENCE_SIDE = re.compile(r"(\{[^{}]*\}|\b\w+_ref)(\s*[=!]==\s*\(\s*\1\s*\^)")
_SUMMARY = 'final $display("Mismatches: %0d in %0d samples", stats1.errors, stats1.clocks);'
_DEEPEST_MACRO = 8


@checkout("chipbench", "`Verilog Gen` or `Verilog Debugging` in zhongkaiyu/ChipBench, or one set")
def problems(folder: Path) -> list["ChipBenchProblem"]:
    sets = [folder] if names_in(folder) else sorted(folder.glob("[!.]*/"))
    found = [(path, name) for path in sets for name in names_in(path)]
    wording = sv_generate.wording(found[0][0].resolve().parent.parent) if found else None
    # The debugging sets put different faults into the same designs, under the same names.
    repeats = max(Counter(name for _, name in found).values(), default=0) > 1
    return [ChipBenchProblem(path, name, wording, qualified=repeats) for path, name in found]


class ChipBenchProblem(VerilogEvalProblem):
    _errata = ERRATA

    def __init__(
        self, folder: Path, name: str, wording: sv_generate.Wording | None, *, qualified: bool
    ) -> None:
        super().__init__(folder, name, wording)
        label = re.sub(r"\W", "_", folder.resolve().name.removeprefix("dataset_"))
        debugging = _DEBUGGING.fullmatch(label)
        self.topics = debugging.groups() if debugging else (label,)
        self.category = label.removeprefix("debug_")
        if qualified:
            self.id = f"{self.category}-{name}"

    @property
    def _erratum(self) -> Erratum:
        unnumbered = self._test_file.name.removesuffix("_test.sv").partition("_")[2]
        return self._errata.get(unnumbered, Erratum())

    @cached_property
    def _blocks(self) -> list[str]:
        """The code that the prompt shows."""
        blocks = _CODE_BLOCK.findall(hdl_text.read(self._prompt_file))
        return [hdl_text.without_comments(block) for block in blocks]

    @cached_property
    def _provided(self) -> Mapping[str, str]:
        """The prompt's helper modules. A faulty design repeats them, perhaps with the fault."""
        modules: dict[str, str] = {}
        for block in self._blocks:
            for module in _MODULE.finditer(block):
                if module[1] != self._top:
                    modules.setdefault(module[1], module[0])
        return modules

    @cached_property
    def _given(self) -> str:
        macros = [found[0] for block in self._blocks for found in _DEFINE.finditer(block)]
        return "\n".join([*macros, *self._provided.values()])

    @cached_property
    def _model(self) -> str:
        """With the macros that it takes from the testbench, and the modules from the prompt."""
        source = super()._model
        code = hdl_text.without_comments(source)
        own = {module[1] for module in _MODULE.finditer(code)}
        source += "".join(f"\n{text}\n" for name, text in self._provided.items() if name not in own)
        testbench = hdl_text.without_comments(hdl_text.read(self._test_file))
        macros = dict(_DEFINE.findall(f"{self._given}\n{testbench}"))
        for name, _ in _DEFINE.findall(code):
            macros.pop(name, None)
        for _ in range(_DEEPEST_MACRO):
            source = re.sub(r"`(\w+)", lambda use: macros.get(use[1], use[0]), source)
        return source

    def _testbench(self, reference: Calibration | None) -> str:
        """Mends what would fail every design, the reference too."""
        text = super()._testbench(reference).replace("'{default:0}", "0")
        # Nothing equals a Z after these XORs. This makes it an X, which matches anything.
        text = _REFERENCE_SIDE.sub(r"(\1 & \1)\2", text)
        if "Mismatches:" in text:
            return text
        return text.replace("assign tb_match", f"{_SUMMARY} assign tb_match", 1)

    def _calibrate(self) -> Calibration:
        reference = super()._calibrate()
        if not reference.fault and self._faulty_design_passes(reference):
            fault = "the faulty design in its prompt passes its testbench as it is."
            return replace(reference, fault=fault)
        return reference

    def _faulty_design_passes(self, reference: Calibration) -> bool:
        shown = [block for block in self._blocks if hdl_text.header(block, self._top)]
        design = shown and verilog.check_reply(shown[-1], self.interface(Task.GENERATE))
        if not isinstance(design, Design):
            return False
        bench = self._bench(reference, reference.netlist)
        verdict = self._run(design, bench).verdict
        refused = verdict.status is Status.COMPILE_ERROR
        if (refused or design.needs_netlist) and (netlist := elaborated(design)):
            verdict = self._run(netlist, bench).verdict
        return verdict.passed
