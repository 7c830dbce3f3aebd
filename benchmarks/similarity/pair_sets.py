"""The sets of pairs of a correct answer and its reference. labels/README.md describes them."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import recorded

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.tasks import Task

LABELS = Path(__file__).with_name("labels")
EXAMPLES = Path(__file__).parents[2] / "examples" / "answers.jsonl"
NEEDS = {
    "builtin-development": (),
    "builtin-blind": (),
    "recorded-development": ("data", "creativeval", "verilogeval"),
    "recorded-test": ("data", "creativeval", "verilogeval"),
    "further": ("data", "creativeval", "rtllm"),
}


@dataclass(frozen=True)
class Folders:
    """The outside data. `NEEDS` says which folders each set is read from."""

    data: Path | None = None
    creativeval: Path | None = None
    verilogeval: Path | None = None
    rtllm: Path | None = None


def short_hash(*texts):
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:10]


def pick(choices, *texts):
    return choices[int(short_hash(*texts), 16) % len(choices)]


def builtin(part):
    """Each problem's example answer, and one of its optimised designs."""
    known = recorded.problems("builtin")
    for row in recorded.rows(EXAMPLES):
        problem = known[row["task_id"]]
        if pick(["development", "blind"], problem.id) != part:
            continue
        yield recorded.Answer(problem, "builtin", "example", Task(row["task"]), row, True)
        if optimised := sorted(problem.designs.keys() - {"baseline"}):
            name = pick(optimised, problem.id, "design")
            own = {"completion": problem.designs[name]}
            yield recorded.Answer(problem, "builtin", name, problem.task(), own, True)


def shared_id(task_id):
    """One id for VerilogEval's and CreativEval's copies of a problem."""
    return re.sub(r"^(prob\d+|exams)_", "", task_id.lower())


def recorded_part(task_id):
    return pick(["development", "test", "test"], shared_id(task_id))


def distinct(answers):
    """The pairs whose two sides differ in their tokens, each named by a hash of its first reply."""
    found = {}
    for answer in (answer for answer in answers if answer.passed):
        problem = answer.problem
        design, reference = answer.design(), recorded.reference(problem)
        if isinstance(design, Design) and reference and design.key != reference.key:
            # Our own baselines can be edited, and a label must not outlive that.
            baseline = [problem.designs["baseline"]] if answer.suite == "builtin" else []
            name = short_hash(problem.id, answer.row["completion"], *baseline)
            found.setdefault((design.key, reference.key), (name, problem.id, design, reference))
    return found


def members(name, folders):
    source, _, part = name.partition("-")
    if source == "builtin":
        return list(distinct(builtin(part)).values())
    earlier = recorded.creativeval(folders.data, folders.creativeval)
    if source == "recorded":
        answers = [*recorded.verilogeval(folders.data, folders.verilogeval), *earlier]
        return list(distinct(a for a in answers if recorded_part(a.problem.id) == part).values())
    covered = distinct(earlier)
    answers = [*recorded.smaller_models(folders.creativeval), *recorded.rtllm(folders.rtllm)]
    return [pair for keys, pair in distinct(answers).items() if keys not in covered]


def pairs(name, folders=None):
    """Yields (name, task_id, design, reference, label). The label is None if there is none yet."""
    lines = (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    labels = {row[0]: row[2] for row in (line.split("\t") for line in lines)}
    for pair in members(name, folders):
        yield *pair, labels.get(pair[0])
