"""hwgen grade"""

import argparse
import json
from pathlib import Path

from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.core.verdict import Depth, Status
from pytest_hwgen.reports.blocks import plain
from pytest_hwgen.run.grading import Grade, grade
from pytest_hwgen.store.rows import sample_row
from pytest_hwgen.suites.lookup import find
from pytest_hwgen.system.files import read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("problem", metavar="PROBLEM", help="an id, or a problem's folder")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="Verilog, or a model's whole reply"
    )
    parser.add_argument("--suite", default="builtin", help="as --hwgen-suite")
    parser.add_argument("--task", help="the task that the answers were written for")
    parser.add_argument("--no-efficiency", action="store_true", help="skip synthesis")
    parser.add_argument(
        "--liberty", type=Path, action="append", metavar="PATH", help="as --hwgen-liberty"
    )
    parser.add_argument(
        "--depth", default=Depth.DEEP, metavar="deep|bench", help="as --hwgen-depth"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="as --hwgen-stimulus-seed")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    grades = grade(
        find(arguments.problem, arguments.suite),
        [read_text(path, errors="replace") for path in arguments.files],
        task=arguments.task,
        efficiency=not arguments.no_efficiency,
        liberty=arguments.liberty,
        depth=arguments.depth,
        seed=arguments.seed,
    )
    if arguments.json:
        rows = [sample_row(g.sample) | {"e": g.e, "gain": g.gain} for g in grades]
        print(json.dumps(rows, indent=1))
    else:
        for path, result in zip(arguments.files, grades, strict=True):
            print(plain(f"{path}: {_describe(result)}"))
    return 3 if any(result.status is Status.ERROR for result in grades) else 0


def _describe(result: Grade) -> str:
    if not result.passed:
        return f"{result.status}: {result.message}"
    facts = ["pass", f"evidence {result.evidence}"]
    if result.latency is not None:
        facts.append(f"latency {result.latency}")
    if result.interval not in (None, 1):
        facts.append(f"interval {result.interval:g}")
    for metric in Metric:
        if (value := getattr(result, metric)) is not None:
            kinds = {"e": result.e, "gain": result.gain}
            shown = [f"{kind} {of[metric]:.2f}" for kind, of in kinds.items() if metric in of]
            score = f" ({', '.join(shown)})" if shown else ""
            facts.append(f"{metric} {value:.5g} {metric.unit}{score}")
    return ", ".join(filter(None, [*facts, result.synthesis_note, result.search_note]))
