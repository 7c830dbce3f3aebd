"""hwgen export"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from pytest_hwgen import judge, suites
from pytest_hwgen.core.answers import Prompt
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.synthesis import load_library


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suite", default="builtin", help="as --hwgen-suite")
    parser.add_argument("--tasks", metavar="TASK,TASK", help="only these (default: all)")
    parser.add_argument(
        "--format",
        choices=["text", "chat", "verl"],
        default="text",
        help="`prompt` as text or as chat messages, or as the latter with veRL's columns",
    )
    parser.add_argument(
        "--liberty", type=Path, action="append", metavar="PATH", help="as --hwgen-liberty"
    )


def run(arguments: argparse.Namespace) -> int:
    wanted = [name.strip() for name in (arguments.tasks or "").split(",") if name.strip()]
    for name in wanted:
        if name not in list(Task):
            raise InputError(f"There is no task {name}. Choose from {', '.join(Task)}.")
    library = load_library(arguments.liberty) if arguments.liberty else None
    rows = 0
    for problem in suites.by_id(arguments.suite).values():
        if fault := judge.broken(problem):
            print(f"hwgen: {problem.id} is left out as broken: {fault}", file=sys.stderr)
            continue
        for task in problem.tasks + problem.extra_tasks:
            if task in (wanted or problem.tasks):
                prompt = problem.prompt_for(task, library) if library else problem.prompt(task)
                print(json.dumps(_row(problem, task, prompt, arguments, rows)))
                rows += 1
    if not (rows or wanted):
        raise InputError(f"Every problem of {arguments.suite} is broken, for the reasons above.")
    if not rows:
        raise InputError(f"No problem of {arguments.suite} has the task {' or '.join(wanted)}.")
    return 0


def _row(
    problem: BaseProblem, task: Task, prompt: Prompt, arguments: argparse.Namespace, index: int
) -> dict[str, Any]:
    chat = [{"role": "system", "content": prompt.system}] if prompt.system else []
    chat.append({"role": "user", "content": prompt.text})
    row = {
        "task_id": problem.id,
        "task": task,
        "prompt": prompt.text if arguments.format == "text" else chat,
        "suite": arguments.suite,
        "difficulty": problem.difficulty or "",
    }
    if prompt.system and arguments.format == "text":
        row["system"] = prompt.system
    verl = {
        "data_source": arguments.suite,
        "reward_model": {"style": "rule", "ground_truth": problem.id},
        "extra_info": {"task": task, "index": index},
    }
    return row | verl if arguments.format == "verl" else row
