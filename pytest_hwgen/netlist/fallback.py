"""A design's netlist as plain Verilog, to simulate where Icarus can't run the source."""

import re
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.aig import Refused
from pytest_hwgen.netlist.reading import BOTH_EDGES, read
from pytest_hwgen.netlist.yosys import Yosys
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_LIMITS = process.Limits(cpu_s=15)
_netlists = Cache[str]("netlists", str, ("netlist",))

# A simulator takes `else` or `default` on an unknown condition, which is how many a state machine
# leaves X. `proc` would drop a default that no known value reaches, and merge the branches of an
# `if`. Its -ifx option is no cure: it loses the priority among overlapping `casez` items.
_LOWER = (
    "proc_clean; proc_prune; proc_init; proc_mux; proc_clean; "
    "techmap -max_iter 1 -map branch.v c:$procmux$* t:$mux %i; bwmuxmap; opt_clean -purge"
)
# Yosys joins the drivers of one net, so `y = a` beside `y = 0` would drive the input `a`.
_NO_DRIVEN_INPUT = "insbuf; select -assert-none i:* o:* %d %ci1 i:* %d"
_BRANCH = r"""
module \$mux (A, B, S, Y);
  parameter WIDTH = 1;
  input [WIDTH-1:0] A, B;
  input S;
  output [WIDTH-1:0] Y;
  assign Y = S === 1'b1 ? B : A;
endmodule
"""
_LATCH = re.compile(r"always @\*\n\s*(if \(.*;)")


def elaborated(design: Design) -> Design | None:
    """The netlist that Yosys elaborates, or None if the design is one that Yosys can't read."""

    def compute() -> str:
        try:
            return read(_as_verilog, design, limits=_LIMITS)
        except (Refused, process.LimitExceeded):
            return ""

    # Yosys's two flops for both edges lose their initial value, and race with their multiplexer.
    if BOTH_EDGES.search(design.source):
        return None
    source = _netlists.fetch(design.key, compute)
    if not source:
        return None
    return Design(design.top, source, design.ports, (len("module ") + (source[7] == "\\"),))


def _as_verilog(yosys: Yosys) -> str:
    Path("branch.v").write_text(_BRANCH, encoding="utf-8")
    yosys.run(f"{_LOWER}; write_verilog -noattr netlist.v; {_NO_DRIVEN_INPUT}")
    text = Path("netlist.v").read_text(encoding="utf-8")
    source = re.sub(r" *// synopsys .*", "", text[text.index("\nmodule ") + 1 :])
    # A latch's data and enable arrive through different gates, so it waits for both to settle.
    return _LATCH.sub(r"always @* #0 \1", source)
