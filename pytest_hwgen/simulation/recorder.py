"""A Verilog module that writes down a design's ports as they change.

A VCD file would lose the order within one moment, and so whether a flop saw an input's new value.
"""

import json
import zlib
from pathlib import Path

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.trace import Recording
from pytest_hwgen.simulation import probe

MOST_MB = 64

_CHANGES_FILE = "changes.txt"
# `#0` waits for all the inputs that change together, but not for the flops that they clock.
_MODULE = """\
`timescale 1ps/1ps
module {name};
  integer file, step;
  initial begin : recording
    file = $fopen("{file}", "w");
    step = 0;
    fork
      forever begin
        #0 $fdisplay(file, "#%0d", $time);
        step = step + 1;
        if (step % 256 == 0) if ($ftell(file) > {most}) disable recording;
        @({inputs});
      end
{ports}
    join
  end
endmodule
"""


def name(design: Design) -> str:
    """A module name for the recorder that the design can't have used."""
    return f"recorder_{design.key}"


def source(design: Design) -> str:
    lines, inputs = [], []
    for index, port in enumerate(design.ports):
        signal = f"\\{design.top} .\\{port.name} "
        task = "$fdisplay" if port.direction == "input" else "$fstrobe"
        inputs += [signal] * (port.direction == "input")
        lines.append(f'forever begin {task}(file, "{index} %b", {signal}); @({signal}); end')
    return _MODULE.format(
        name=name(design),
        file=_CHANGES_FILE,
        most=MOST_MB << 20,
        inputs=", ".join(inputs) or "file",
        ports="\n".join(lines),
    )


def read(folder: Path, design: Design) -> Recording | None:
    """What a finished simulation recorded, or None if that was too much."""
    if (folder / _CHANGES_FILE).stat().st_size > MOST_MB << 20:
        return None
    reads, marks = json.loads((folder / probe.NOTES_FILE).read_bytes())
    return Recording(
        ports=tuple(port.name for port in design.ports),
        changes=zlib.compress((folder / _CHANGES_FILE).read_bytes(), 1),
        reads=reads,
        workloads=[(start, end) for start, end, _ in marks],
        results=sum(results for _, _, results in marks) or 1,
    )
