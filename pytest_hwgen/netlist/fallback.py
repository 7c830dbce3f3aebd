"""Writes the netlist that Yosys elaborates. It runs inside `process.call`."""

import importlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_hwgen.core.design import Design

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


class YosysModule:
    """Unpickles as that module, so the fork server imports Yosys once and the caller never does."""

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, ("pytest_hwgen.netlist.yosys",)


def elaborate(design: Design, yosys: Any) -> Design:
    Path("branch.v").write_text(_BRANCH, encoding="utf-8")
    # Where an always_comb leaves a variable unset, it keeps its value in simulation too.
    design = replace(design, source=re.sub(r"(?<!\S)always_comb\b", "always @*", design.source))
    yosys.Yosys(design, keep_processes=True).run(
        f"{_LOWER}; write_verilog -noattr netlist.v; {_NO_DRIVEN_INPUT}"
    )
    text = Path("netlist.v").read_text(encoding="utf-8")
    source = re.sub(r" *// synopsys .*", "", text[text.index("\nmodule ") + 1 :])
    # A latch's data and enable arrive through different gates, so it waits for both to settle.
    source = _LATCH.sub(r"always @* #0 \1", source)
    return Design(design.top, source, design.ports, (len("module ") + (source[7] == "\\"),))
