"""hwgen new"""

import argparse
import re
from pathlib import Path

from pytest_hwgen import verilog
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.suites import builtin

_TEST = """\
from pytest_hwgen import Problem, Stream


def distance(a: int, b: int) -> dict[str, int]:
    return {{"y": abs(a - b)}}


test_{name} = Problem(
    spec="`y` is the absolute difference of the unsigned numbers `a` and `b`.",
    bench=Stream(distance, max_latency=4),
    topics=["arithmetic"],
)
"""

_BASELINE = """\
module {name} (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] y
);
  assign in_ready = !out_valid || out_ready;

  always_ff @(posedge clk) begin
    if (rst) out_valid <= 1'b0;
    else if (in_ready) out_valid <= in_valid;

    if (in_ready) y <= a > b ? a - b : b - a;
  end
endmodule
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="NAME", help="the problem's name, or a path that ends in it"
    )


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    name = folder.name
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"{name!r} can't name a module. Use small letters, digits and _.")
    if name in builtin.files():
        raise InputError(f"{name} is a built-in problem. Choose another name.")
    baseline = _BASELINE.format(name=name)
    try:
        verilog.read_design(baseline)
    except InputError:
        raise InputError(f"{name} is a Verilog keyword. Choose another name.") from None
    try:
        folder.mkdir(parents=True)
        (folder / f"test_{name}.py").write_text(_TEST.format(name=name), encoding="utf-8")
        (folder / "baseline.sv").write_text(baseline, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another name or place.") from error
    print(f"Made {folder}. Edit its two files, then run `hwgen check {folder}`.")
    return 0
