"""hwgen synth: the area, delay and power of one design."""

import argparse
import json
import sys
from pathlib import Path

from pytest_hwgen import synthesis, verilog
from pytest_hwgen.system import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a Verilog file")
    parser.add_argument("--top", metavar="NAME", help="the top module (default: the outermost)")
    parser.add_argument(
        "--liberty",
        metavar="PATH",
        type=Path,
        action="append",
        help="a library instead of sky130: a .lib or .lib.gz file, or a folder of them; repeatable",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    source = files.read_text(arguments.file, errors="replace")
    design = verilog.read_design(source, arguments.top, origin=str(arguments.file))
    result = synthesis.measure(design, None, synthesis.load_library(arguments.liberty))
    figures = {"area": result.area, "delay": result.delay, "power": result.power}
    if arguments.json:
        print(json.dumps(figures | ({"reason": result.reason} if result.reason else {})))
    else:
        units = ("µm²", "ns", "µW at 100 MHz, with random inputs")
        for (name, value), unit in zip(figures.items(), units, strict=True):
            if value is not None:
                print(f"{name:5} {value:10g} {unit}")
    if result.reason:
        print(f"hwgen: {arguments.file}: {result.reason}", file=sys.stderr)
    return int(result.area is None)
