"""hwgen new"""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

from pytest_hwgen import verilog
from pytest_hwgen.cli.existing import draft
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
    existing = parser.add_argument_group("to make the problem of an existing design")
    add = existing.add_argument
    add("--from", dest="files", metavar="FILE", type=Path, nargs="+", help="its Verilog files")
    add("--top", metavar="NAME", help="its top module (default: the outermost)")
    many: dict[str, Any] = {"action": "append", "default": []}
    add("-I", dest="includes", metavar="DIR", type=Path, help="a folder of include files", **many)
    add("-D", dest="defines", metavar="NAME[=VALUE]", help="a macro", **many)
    add("-G", dest="parameters", metavar="NAME=VALUE", help="a parameter to measure at", **many)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    name = folder.name
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"{name!r} can't name a module. Use small letters, digits and _.")
    if name in builtin.files():
        raise InputError(f"{name} is a built-in problem. Choose another name.")
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name or place.")
    if arguments.files:
        return _from_existing(folder, arguments)
    if arguments.top or arguments.includes or arguments.defines or arguments.parameters:
        raise InputError("--top, -I, -D and -G are about an existing design. Add --from FILE.")
    baseline = _BASELINE.format(name=name)
    try:
        verilog.read_design(baseline)
    except InputError:
        raise InputError(f"{name} is a Verilog keyword. Choose another name.") from None
    _write(folder, _TEST.format(name=name), baseline)
    print(f"Made {folder}. Edit its two files, then run `hwgen check {folder}`.")
    return 0


def _from_existing(folder: Path, arguments: argparse.Namespace) -> int:
    first: dict[str, int | str] = {}
    for setting in arguments.parameters:
        name, _, value = setting.partition("=")
        if not value:
            raise InputError(f"-G {setting} gives no value. Write -G NAME=VALUE.")
        first[name] = int(value) if re.fullmatch(r"-?\d+", value) else value
    found = draft(arguments.files, arguments.top, arguments.includes, arguments.defines, first)
    _write(folder, found.test_file(folder.name), found.source)
    print(found.summary())
    test = folder / f"test_{folder.name}.py"
    if fault := found.fault():
        print(f"hwgen: made {test}, but its bench needs an edit. {fault}", file=sys.stderr)
        return 1
    print(f"Write the specification in {test}, then run `hwgen check {folder}`.")
    return 0


def _write(folder: Path, test: str, baseline: str) -> None:
    try:
        folder.mkdir(parents=True)
        (folder / f"test_{folder.name}.py").write_text(test, encoding="utf-8")
        (folder / "baseline.sv").write_text(baseline, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose another name or place.") from error
