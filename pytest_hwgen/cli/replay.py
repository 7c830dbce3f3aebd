"""hwgen replay"""

import argparse
from pathlib import Path

from pytest_hwgen import judge, suites, verilog
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.verdict import Checking, Verdict
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.reports.blocks import plain
from pytest_hwgen.store import folder, places, rows
from pytest_hwgen.store.records import Item, Run, Sample
from pytest_hwgen.suites import builtin
from pytest_hwgen.suites.lookup import find
from pytest_hwgen.system.files import write_atomically


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run's folder")
    parser.add_argument("task_id", metavar="TASK_ID")
    parser.add_argument("task", metavar="TASK")
    parser.add_argument("index", type=int, metavar="INDEX", help="from 0")
    parser.add_argument("--suite", help="as --hwgen-suite, if it has moved since the run")
    parser.add_argument(
        "--problem",
        type=Path,
        metavar="DIR",
        help="the folder of a problem of your own, if it has moved since the run",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where to write (default: RUN/replays)"
    )


def run(arguments: argparse.Namespace) -> int:
    stored = folder.load(arguments.run)
    item, sample = _select(stored, arguments)
    problem = _problem(stored.plan.suite, item, arguments)
    print(plain(f"In the run: {_describe(sample)}"))
    if problem.version != item.version:
        print("The problem has changed since.")

    design = verilog.check_reply(sample.completion, problem.interface(problem.task(item.task)))
    if isinstance(design, Verdict):
        print(plain(f"Now: {_describe(design)}"))
        print("There is no design to simulate.")
        return 0
    out = arguments.out or arguments.run / "replays"
    source, waves = (
        out / f"{problem.id}.{item.task}.{sample.index}.{end}" for end in ("sv", "vcd")
    )
    with rows.writing(out):
        write_atomically(source, design.source.encode())  # which replaces a link, not its target
        waves.unlink(missing_ok=True)
    checking = Checking(stored.plan.depth, stored.plan.stimulus_seed)
    verdict = judge.replay(problem, design, checking, waves)
    print(plain(f"Now: {_describe(verdict)}"))
    print(plain(f"Design: {source}"))
    print(plain(f"Waveform: {waves}" if waves.exists() else "The simulation left no waveform."))
    return 0


def _problem(label: str, item: Item, arguments: argparse.Namespace) -> BaseProblem:
    """`label` is the run's suite, with any path cut to its last part."""
    kind = label.partition(":")[0]
    suite, name = arguments.suite or label, arguments.problem or item.task_id
    if not (arguments.suite or arguments.problem):
        if place := places.recall(item):
            suite, name = place
        elif kind not in suites.PACKAGED:
            what = "FILE" if kind == "cvdp" else "DIR"
            raise InputError(f"This run was on {label}. Add --suite={kind}:{what}.")
        elif kind == "builtin" and item.task_id not in builtin.files():
            raise InputError(f"{item.task_id} is a problem of your own. Add --problem=ITS_FOLDER.")
    if suite == "builtin":  # a file may hold several problems
        return next((p for p in builtin.find_all(name) if p.id == item.task_id), None) or find(name)
    return find(name, suite)


def _select(stored: Run, arguments: argparse.Namespace) -> tuple[Item, Sample]:
    name = f"{arguments.task_id}[{arguments.task}]"
    for result in stored.results:
        for sample in result.samples:
            if (result.item.name, sample.index) == (name, arguments.index):
                return result.item, sample
    raise InputError(
        f"{arguments.run} has no sample {arguments.index} of {name}. "
        "Take task_id, task and index from a row of its samples.jsonl."
    )


def _describe(judged: Sample | Verdict) -> str:
    return f"{judged.status}: {judged.message}" if judged.message else judged.status
