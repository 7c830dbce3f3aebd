"""The Verilog that puts several designs side by side, and what passes to and from its driver.

Python touches two wide registers once a cycle, however many designs there are. The clock is in HDL.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.wiring import RESET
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
        "  reg glitch = 0;",
    ]
    wiring = script.inputs.wiring
    driven: list[str] = []
    seen: list[str] = []
    rises = []
    for lane, module in enumerate(modules):
        connections = [f".{wiring.clock}(clk{lane})"] if wiring.clock else []
        # Verilator has no X, so an asynchronous reset must start idle for its first edge to exist.
        lines.append(f"  reg live{lane}, clk{lane} = 0, reset{lane}{' = 0' * wiring.stops_clock};")
        for port in (*script.inputs.ports, *script.outputs.ports):
            declared = wiring.name(port.name)
            name = f"lane{lane}_{declared}"
            if port.name != RESET:
                kind, group = ("reg", driven) if port.direction == "input" else ("wire", seen)
                lines.append(f"  {kind} [{port.width - 1}:0] {name};")
                group.append(name)
            else:
                driven.append(f"reset{lane}")
                if wiring.lacks_reset:
                    continue
                asserted = f"(reset{lane} | glitch)" if wiring.glitches else f"reset{lane}"
                lines.append(f"  wire {name} = {'!' * wiring.active_low}{asserted};")
            connections.append(f".{declared}({name})")
        driven.append(f"live{lane}")
        rises.append(f"live{lane} & !reset{lane}" if wiring.stops_clock else f"live{lane}")
        lines.append(f"  {module} dut{lane} ({', '.join(connections)});")
    clocks = _joined([f"clk{lane}" for lane in range(len(modules))])
    lines.append(f"""\
  initial begin
    #{PERIOD} forever begin
      cycle = cycle + 1;
      #1 {_joined(driven)} = drive;
      {"#1 glitch = 1; #1 glitch = 0; #2" if wiring.glitches else "#4"} {clocks} = 0;
      #3 seen = {_joined(seen)};
      #2 {clocks} = {_joined(rises)};
    end
  end
endmodule
""")
    return "\n".join(lines)


def _joined(names: Sequence[str]) -> str:
    return "{" + ", ".join(reversed(names)) + "}"
