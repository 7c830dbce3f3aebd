"""hwgen list"""

import argparse
import json
from typing import Any

from pytest_hwgen import suites
from pytest_hwgen.certify import figures
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem

_COLUMNS = ("problem", "difficulty", "topics", "timing", *(f"{metric} gain" for metric in Metric))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suite", default="builtin", help="as --hwgen-suite")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--markdown", action="store_true", help="print a Markdown table")


def run(arguments: argparse.Namespace) -> int:
    entries = [_entry(problem) for problem in suites.by_id(arguments.suite).values()]
    if arguments.json:
        print(json.dumps(entries, indent=1))
        return 0
    rows = [_COLUMNS, *map(_cells, entries)]
    if arguments.markdown:
        rows.insert(1, ("---",) * 4 + ("---:",) * len(Metric))
        lines = [f"| {' | '.join(row)} |" for row in rows]
    else:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    print("\n".join(lines))
    return 0


def _entry(problem: BaseProblem) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": problem.id,
        "difficulty": problem.difficulty,
        "tasks": problem.tasks,
        "gain": dict.fromkeys(Metric),
        "topics": problem.topics,
    }
    if isinstance(problem, Problem):
        if any(map(problem.has_reference, Metric)):
            entry["gain"] = figures.gains(problem, problem.recorded or figures.measured(problem))
        entry |= {"clocked": problem.clocked, "latency_free": problem.latency_free}
    return entry


def _cells(entry: dict[str, Any]) -> tuple[str, ...]:
    timing = {None: "", False: "combinational", True: "clocked"}[entry.get("clocked")]
    return (
        entry["id"],
        entry["difficulty"] or "",
        ", ".join(entry["topics"]),
        "free latency" if entry.get("latency_free") else timing,
        *("" if gain is None else f"{gain:.0%}" for gain in entry["gain"].values()),
    )
