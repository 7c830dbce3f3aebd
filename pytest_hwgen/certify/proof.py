"""Proves that a mutant which passed behaves as the baseline does, wherever that matters."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_hwgen import netlist
from pytest_hwgen.benches.bus import CLOCK, RESET
from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist import abc
from pytest_hwgen.system import process

if TYPE_CHECKING:
    from pytest_hwgen.netlist.yosys import Yosys

_LIMITS = process.Limits(cpu_s=20)


def equivalent(baseline: Design, mutant: Design, watched: Mapping[str, str]) -> bool:
    """Whether no inputs after a reset can make an output differ. False also means "not proved".

    `watched` has, for some outputs, a Verilog condition outside which they are ignored. It can name
    the baseline's ports, and `hwgen_age`, the cycles since reset.
    """
    try:
        graph = netlist.read(_and_inverter_graph, _miter(baseline, mutant, watched), limits=_LIMITS)
        with process.scratch() as folder:
            (folder / "miter.aig").write_bytes(graph)
            finished = abc.run("read miter.aig; dprove", folder, _LIMITS)
    except (netlist.Refused, process.Crashed, process.LimitExceeded):
        return False
    # ABC words its proof one way with registers, and another without.
    return "Networks are equivalent" in finished.output or "UNSATISFIABLE" in finished.output


def _miter(baseline: Design, mutant: Design, watched: Mapping[str, str]) -> Design:
    inputs = [port for port in baseline.ports if port.direction == "input"]
    outputs = [port for port in baseline.ports if port.direction == "output"]
    clocked = {CLOCK, RESET} <= {port.name for port in inputs}
    ports = "".join(f"input [{port.width - 1}:0] {port.name}, " for port in inputs)
    lines = [f"module miter({ports}output hwgen_differs);"]
    lines += [f"wire [{port.width - 1}:0] {port.name}, b__{port.name};" for port in outputs]
    if clocked:
        lines.append(f"""\
reg hwgen_started = 0;
reg [7:0] hwgen_age = 0;
wire hwgen_reset = {RESET} || !hwgen_started;
always @(posedge {CLOCK}) begin
  hwgen_started <= 1;
  hwgen_age <= hwgen_reset ? 8'd0 : hwgen_age + 8'(hwgen_age != 255);
end""")
    else:
        lines.append("wire hwgen_reset = 0;")
    for side, prefix in (("a__", ""), ("b__", "b__")):
        wiring = {port.name: port.name for port in inputs}
        wiring |= {RESET: "hwgen_reset"} if clocked else {}
        wiring |= {port.name: prefix + port.name for port in outputs}
        connections = ", ".join(f".{port}({net})" for port, net in wiring.items())
        lines.append(f"{side}{baseline.top} {side} ({connections});")
    differences = " || ".join(
        f"({watched.get(port.name, '1')}) && {port.name} != b__{port.name}" for port in outputs
    )
    lines.append(f"assign hwgen_differs = !hwgen_reset && ({differences});\nendmodule\n")
    return Design(
        "miter", "\n".join([baseline.prefixed("a__"), mutant.prefixed("b__"), *lines]), ()
    )


def _and_inverter_graph(yosys: "Yosys") -> bytes:
    yosys.run(
        "proc; flatten; memory -nordff; opt_expr; opt_merge; opt_clean; techmap; dffunmap; "
        "setundef -zero -undriven -init; aigmap; opt_clean; write_aiger miter.aig"
    )
    return Path("miter.aig").read_bytes()
