"""Binds a `Baseline` model to the baseline of its problem."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from pytest_hwgen import verilog
from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.baseline import Baseline
from pytest_hwgen.core.design import Design, Header, Parameters
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.netlist import Refused
from pytest_hwgen.netlist.unknowns import with_unknowns

if TYPE_CHECKING:
    from pytest_hwgen.search.golden import Golden

B = TypeVar("B")
_Reader = Callable[[], tuple[Design, Header, Parameters]]
_INNER = "hwgen_inner_"


def bound(bench: B, read: _Reader) -> B:
    """The bench with a model that works. Nothing is read or built until that is first used."""
    if not (isinstance(bench, ModelBench) and isinstance(model := bench.model, Baseline)):
        return bench
    written = {each.name: getattr(model, each.name) for each in fields(Baseline)}
    return replace(bench, model=BoundBaseline(**written, bench=bench, read=read))


@dataclass(frozen=True, kw_only=True)
class BoundBaseline(Baseline):
    bench: ModelBench
    read: _Reader = field(repr=False)

    @cached_property
    def golden(self) -> "Golden":
        from pytest_hwgen.search.golden import Golden  # imports numba

        design, header, parameters = self.read()
        inputs, outputs = self.bench.buses(design.ports)
        if self.initial_values and not inputs.wiring.lacks_reset:
            raise HarnessError("`initial_values` is for a Clocked bench with reset=None.")
        if strangers := self.free.keys() - set(outputs.names):
            raise HarnessError(f"`free` names {min(strangers)}, which is no data output.")
        try:
            watched = self._with_conditions(design, header, parameters)
            netlist = with_unknowns(watched, keep_initial=self.initial_values)
            return Golden(netlist, self.bench, inputs, outputs)
        except Refused as refusal:
            raise HarnessError(f"The baseline can't be the model, since {refusal}.") from refusal

    def _with_conditions(self, design: Design, header: Header, parameters: Parameters) -> Design:
        """The baseline inside a module that has an extra output for each condition."""
        from pytest_hwgen.search.golden import ALLOWED, free_port

        conditions = {free_port(name): 1 if c is True else c for name, c in self.free.items()}
        conditions |= {ALLOWED: self.assume} if self.assume else {}
        if not conditions:
            return design
        ports = "".join(f", output {name}" for name in conditions)
        connections = ", ".join(f".{port.name}({port.name})" for port in design.ports)
        body = "".join(f"assign {name} = |({text});\n" for name, text in conditions.items())
        source = (
            f"{design.prefixed(_INNER)}{header.text.removesuffix(');')}{ports});\n"
            f"{_INNER}{design.top} {_INNER} ({connections});\n{self.helpers}\n{body}endmodule\n"
        )
        try:
            return verilog.read_design(source, design.top, origin="", parameters=parameters)
        except InputError as error:
            cause = str(error).partition(": ")[2]
            raise HarnessError(
                f"A condition of its Baseline is no expression of ports and parameters: {cause}"
            ) from error
