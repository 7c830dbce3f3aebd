"""hwgen new"""

import argparse
import re
import sys
from pathlib import Path

from pytest_hwgen import verilog
from pytest_hwgen.cli import sources
from pytest_hwgen.cli.existing import draft
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.suites import builtin
from pytest_hwgen.verilog.project import Project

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
    about = "its Verilog files, or file lists (.f)"
    existing.add_argument("--from", dest="files", metavar="FILE", type=Path, nargs="+", help=about)
    sources.configure(existing)


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    name = folder.name
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"{name!r} can't name a module. Use small letters, digits and _.")
    if name in builtin.files():
        raise InputError(f"{name} is a built-in problem. Choose another name.")
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name or place.")
    if arguments.files or arguments.lists:
        return _from_existing(folder, sources.project_of(arguments))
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


def _from_existing(folder: Path, project: Project) -> int:
    if project.libraries:
        raise InputError(f"hwgen new can't search -y {project.libraries[0]}. List its files.")
    first: dict[str, int | str] = {
        name: int(value) if re.fullmatch(r"-?\d+", value) else value
        for name, value in project.parameters.items()
    }
    found = draft(project.files, project.top, project.includes, project.defines, first)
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
