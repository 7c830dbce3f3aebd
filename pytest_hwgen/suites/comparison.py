"""A problem whose golden model is a public suite's design, within that problem's erratum."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from pytest_hwgen import verilog
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.benches.clocked import Clocked
from pytest_hwgen.benches.combinational import Combinational
from pytest_hwgen.benches.wiring import Wiring
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.ports import Port
from pytest_hwgen.netlist import Refused
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.netlist.unknowns import with_unknowns
from pytest_hwgen.problem import own_model, prompts
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.problem.structure import wiring_of
from pytest_hwgen.suites.errata import Erratum

_INNER = "hwgen_viewed_"


class Comparison(Problem):
    """Its bench follows from the baseline's netlist, so no tool runs until that is first used."""

    def __init__(self, name: str, top: str, designs: Mapping[str, str], erratum: Erratum) -> None:
        super().__init__("", Combinational(Baseline()), id="comparison", designs=designs)
        self.id, self._top, self.erratum = name, top, erratum

    @cached_property
    def designs(self) -> Mapping[str, str]:
        return {"baseline": self.golden_design.source} if self.erratum.view else self._sources

    @cached_property
    def golden_design(self) -> Design:
        return self.fitted(self._reference)

    @cached_property
    def bench(self) -> ModelBench:
        """Raises `Refused` for a baseline that no shared bench can drive."""
        return own_model.bound(self._unbound(), lambda: (self._baseline, self._header, ()))

    @cached_property
    def version(self) -> str:
        erratum = self.erratum
        functions = [getattr(each, "__name__", "") for each in (erratum.model, erratum.stimulus)]
        plain = replace(erratum, model=None, stimulus=None)
        return digest(self.id, self._sources, repr(plain), functions)

    @property
    def model_key(self) -> str:
        return digest(self.bench_key, self.version)

    @cached_property
    def obstacle(self) -> str:
        """Why the baseline can't be the golden model, or nothing. A fault of a tool raises."""
        try:
            _ = self.bench.python
        except Refused as refusal:
            return str(refusal)
        except HarnessError as error:
            if not isinstance(error.__cause__, Refused | InputError):
                raise
            return str(error.__cause__).lstrip(": ").rstrip(".")
        return ""

    @cached_property
    def emptiness(self) -> str:
        """Why no script can be written, or nothing. Ask only where there is no `obstacle`."""
        try:
            _ = self.script  # no tool runs in this
        except HarnessError as error:
            return str(error).removeprefix(f"{self.id}: ").partition(". ")[0]
        return ""

    def fitted(self, design: Design) -> Design:
        """The design with the baseline's port widths, and inside the erratum's view."""
        ports, view = self._reference.ports, self.erratum.view
        if not view and _widths(design.ports) == _widths(ports):
            return design
        cut = [port for port in ports if re.search(rf"\bdut_{port.name}\b", view)]
        wires = "".join(f"wire [{port.width - 1}:0] dut_{port.name};\n" for port in cut)
        connections = ", ".join(f".{p.name}({'dut_' * (p in cut)}{p.name})" for p in ports)
        return _read(
            f"{design.prefixed(_INNER)}\n{prompts.header(design.top, ports)}\n{wires}"
            f"{_INNER}{design.top} {_INNER} ({connections});\n"
            f"{view and self.erratum.helpers}{view}\nendmodule\n",
            design.top,
        )

    @cached_property
    def _reference(self) -> Design:
        return _read(self._sources["baseline"], self._top)

    @cached_property
    def _baseline(self) -> Design:
        return self.golden_design

    def _unbound(self) -> ModelBench:
        erratum, design = self.erratum, self._baseline
        if any(port.direction == "inout" for port in design.ports):
            raise Refused("it has an inout port")
        wiring = erratum.wiring or _wiring(design)
        model = erratum.model or Baseline(
            assume=erratum.assume,
            free=erratum.free,
            helpers=erratum.helpers,
            initial_values=erratum.power_up == "stated",
        )
        if not wiring.clock:
            return Combinational(model, stimulus=erratum.stimulus)
        return Clocked(
            model,
            stimulus=erratum.stimulus,
            latency=erratum.latency,
            after_reset=erratum.after_reset,
            cycles=erratum.cycles,
            clock=wiring.clock,
            reset=wiring.reset and replace(wiring.reset, kind=erratum.reset or wiring.reset.kind),
        )


def _wiring(design: Design) -> Wiring:
    # The golden model needs this netlist anyway, so a design without storage is spared a second.
    if "edge" not in design.source and not with_unknowns(design, keep_initial=False).storage:
        return Wiring()
    return wiring_of(lower(design, undriven_is_free=True))


def _read(source: str, top: str) -> Design:
    try:
        return verilog.read_design(source, top, origin="its source")
    except InputError as error:
        raise Refused(str(error).rstrip(".")) from error


def _widths(ports: Sequence[Port]) -> dict[str, int]:
    return {port.name: port.width for port in ports}
