"""hwgen synth: the area, delay and power of a user's own design."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from pytest_hwgen.cli import sources
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.synthesis import load_library
from pytest_hwgen.synthesis.project import measure_project

_UNITS = ("µm²", "ns", "µW at 100 MHz, with random inputs")


def configure(parser: argparse.ArgumentParser) -> None:
    add, many = parser.add_argument, sources.REPEATABLE
    add("files", metavar="FILE", type=Path, nargs="*", help="Verilog files, or file lists (.f)")
    sources.configure(parser)
    add("-y", dest="libraries", metavar="DIR", type=Path, help="a folder of modules", **many)
    add("--blackbox", metavar="MODULE", help="a module to leave out, such as a memory", **many)
    add(
        "--liberty",
        metavar="PATH",
        type=Path,
        action="append",
        help="a library instead of sky130: a .lib or .lib.gz file, or a folder of them; repeatable",
    )
    add("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    project = sources.project_of(arguments)
    project.libraries[:0] = arguments.libraries
    project.black_boxes += arguments.blackbox
    result = measure_project(project, load_library(arguments.liberty))
    if arguments.json:
        keys = (*Metric, "area_by_kind", "critical_path", "black_boxes")
        found = {key: value for key, value in asdict(result).items() if key in keys}
        print(json.dumps(found | ({"reason": result.reason} if result.reason else {})))
    else:
        _show(result)
    if result.reason:
        print(f"hwgen: {result.reason}", file=sys.stderr)
    return int(result.area is None)


def _show(result: Measurement) -> None:
    for metric, unit in zip(Metric, _UNITS, strict=True):
        if result[metric] is not None:
            print(f"{metric:5} {result[metric]:10g} {unit}")
    if result.black_boxes:
        print(f"\nLeft out as black boxes: {', '.join(result.black_boxes)}")
    if result.area:
        print("\nArea by kind of cell")
        for kind, area in result.area_by_kind.items():
            print(f"  {kind:22}{area:10g} µm² {area / result.area:4.0%}")
    if path := result.critical_path:
        print(f"\nCritical path, {path}")
        for cell in path.cells:
            print(f"  {cell.arrival_ns:7.3f} ns  {cell.cell:28} fan-out {cell.fanout}")
