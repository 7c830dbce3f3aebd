"""The Verilog that puts several designs side by side, and what passes to and from its driver.

Python touches two wide registers once a cycle, however many designs there are. The clock is in HDL.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_hwgen.benches.bus import CLOCK
from pytest_hwgen.benches.script import Script
from pytest_hwgen.core.verdict import Verdict

TOP = "hwgen_bench"
PERIOD = 10
REQUEST_FILE = "request.pickle"
LANES_FILE = "lanes.pickle"

START_CPU_S = 5.0
CYCLE_CPU_S = 0.025
"""A design gets the start allowance, and this much more for each cycle that it completes."""


@dataclass(frozen=True)
class BatchRequest:
    script: Script
    lanes: int
    record: bool


@dataclass
class Lane:
    """One design's verdict, and its ports' values in each cycle if they are recorded."""

    verdict: Verdict | None = None
    read: list[int] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)


def harness(script: Script, modules: Sequence[str]) -> str:
    """Lane 0 is in the lowest bits. Above a lane's inputs is a bit that keeps its clock running."""
    lines = [
        f"module {TOP};",
        f"  reg [{len(modules) * (script.inputs.width + 1) - 1}:0] drive;",
        f"  reg [{len(modules) * script.outputs.width - 1}:0] seen;",
        "  integer cycle = -1;",
    ]
    driven: list[str] = []
    seen: list[str] = []
    for lane, module in enumerate(modules):
        connections = [f".{CLOCK}(clk{lane})"] if script.clocked else []
        for port in (*script.inputs.ports, *script.outputs.ports):
            name = f"lane{lane}_{port.name}"
            kind, group = ("reg", driven) if port.direction == "input" else ("wire", seen)
            lines.append(f"  {kind} [{port.width - 1}:0] {name};")
            connections.append(f".{port.name}({name})")
            group.append(name)
        driven.append(f"live{lane}")
        lines.append(f"  reg live{lane}, clk{lane} = 0;")
        lines.append(f"  {module} dut{lane} ({', '.join(connections)});")
    clocks = _joined([f"clk{lane}" for lane in range(len(modules))])
    live = _joined([f"live{lane}" for lane in range(len(modules))])
    lines.append(f"""\
  initial begin
    #{PERIOD} forever begin
      cycle = cycle + 1;
      #1 {_joined(driven)} = drive;
      #4 {clocks} = 0;
      #3 seen = {_joined(seen)};
      #2 {clocks} = {live};
    end
  end
endmodule
""")
    return "\n".join(lines)


def _joined(names: Sequence[str]) -> str:
    return "{" + ", ".join(reversed(names)) + "}"
