"""A checkout of hkust-zhiyao/RTL-OPT: pairs of a plain design and an optimised one."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_hwgen.benches.wiring import Wiring
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.design import Interface
from pytest_hwgen.core.tasks import Metric, Task
from pytest_hwgen.suites import hdl_text
from pytest_hwgen.suites.checkout import checkout
from pytest_hwgen.suites.comparison import Comparison
from pytest_hwgen.suites.errata import Erratum
from pytest_hwgen.synthesis import Library

_OPTIMISED = "_ref"
_SPECIFICATION = "It must give the same outputs as the implementation below, for all inputs."
_AS_WRITTEN = Erratum(reset=None)
_ERRATA = {
    "mac": Erratum("the reset clears only one register", wiring=Wiring.of("clk", None)),
}


@checkout("rtlopt", "a checkout of hkust-zhiyao/RTL-OPT")
def problems(folder: Path) -> list["RtlOptProblem"]:
    root = folder / "benchmark" if (folder / "benchmark").is_dir() else folder
    sources = {
        path.name: text for path in sorted(root.glob("[!.]*/")) if (text := _verilog_in(path))
    }
    return [
        RtlOptProblem(name, plain, sources[name + _OPTIMISED])
        for name, plain in sources.items()
        if name + _OPTIMISED in sources
    ]


def _verilog_in(folder: Path) -> str:
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix in (".v", ".sv"))
    return "\n".join(map(hdl_text.read, paths))


class RtlOptProblem(Comparison):
    imported = True

    def __init__(self, name: str, plain: str, optimised: str) -> None:
        designs = {"baseline": plain, "area": hdl_text.renamed(optimised, name + _OPTIMISED, name)}
        super().__init__(name, name, designs, _ERRATA.get(name, _AS_WRITTEN))
        self.spec, self.difficulty = _SPECIFICATION, None
        self._shared = {Metric.DELAY: "area", Metric.POWER: "area"}

    @cached_property
    def tasks(self) -> tuple[Task, ...]:
        return Task.OPTIMIZE_AREA, Task.OPTIMIZE_DELAY, Task.OPTIMIZE_POWER

    @property
    def needs_figures(self) -> bool:
        return False

    def fault(self) -> str:
        cause = self.obstacle or self.emptiness
        return cause and f"its plain design can't be the golden model: {cause}."

    def interface(self, task: Task) -> Interface:
        """The pairs are compared at their default parameters, which an answer need not keep."""
        return replace(super().interface(task), settable=())

    def prompt_for(self, task: Task, library: Library | None) -> Prompt:
        if self.obstacle:  # the problem is left out, but the run must be able to list it
            return hdl_text.prompt(f"{self.spec}\n\n{self.designs['baseline']}", "")
        return super().prompt_for(task, library)
