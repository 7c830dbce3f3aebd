"""hwgen similarity: how alike two designs are."""

import argparse
import json
from pathlib import Path

from pytest_hwgen import similarity, verilog
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", type=Path, help="a Verilog file")
    parser.add_argument("b", metavar="B", type=Path, help="another")
    parser.add_argument("--top", help="the top module of both (default: each file's outermost)")
    parser.add_argument("--scorer", default="default", help="`default` or `gnn4ip:WEIGHTS`")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    scorer = similarity.load(arguments.scorer)
    a, b = (_graph(scorer, path, arguments.top) for path in (arguments.a, arguments.b))
    value, same = scorer.compare(a, b), a.same_design(b)
    if arguments.json:
        print(json.dumps({"similarity": value, "same_design": same}))
    elif same:
        print(f"{value:.4f}  the same design")
    elif arguments.scorer != "default":  # only our own scorer's zero has a meaning
        print(f"{value:.4f}  two designs")
    else:
        print(
            f"{value:.4f}  two designs, {'two architectures' if value < 0 else 'one architecture'}"
        )
    return 0


def _graph(scorer: similarity.Scorer, path: Path, top: str | None) -> similarity.Graph:
    design = verilog.read_design(files.read_text(path, errors="replace"), top, origin=str(path))
    try:
        return scorer.graph(design)
    except similarity.NoGraph as error:
        raise InputError(f"{path}: {error}") from error
