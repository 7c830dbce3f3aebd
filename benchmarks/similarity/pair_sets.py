"""The sets of pairs of a correct answer and its reference. labels/README.md describes them."""

import hashlib
from pathlib import Path

import recorded

from pytest_hwgen import verilog
from pytest_hwgen.tasks import Task

LABELS = Path(__file__).with_name("labels")
EXAMPLES = Path(__file__).parents[2] / "examples" / "answers.jsonl"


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


def distinct(answers):
    """Each distinct pair whose two sides differ in their tokens, by a hash of the first reply."""
    seen = set()
    for answer in answers:
        problem = answer.problem
        design, reference = answer.design(), recorded.reference(problem)
        if isinstance(design, verilog.Design) and reference and design.key != reference.key:
            if (design.key, reference.key) not in seen:
                # Our own baselines can be edited, and a label must not outlive that.
                baseline = [problem.designs["baseline"]] if answer.suite == "builtin" else []
                name = short_hash(problem.id, answer.row["completion"], *baseline)
                yield name, problem.id, design, reference
            seen.add((design.key, reference.key))


def pairs(name):
    """Yields (name, task_id, design, reference, label). The label is None if there is none yet."""
    source, _, part = name.partition("-")
    lines = (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    labels = {row[0]: row[2] for row in (line.split("\t") for line in lines)}
    for pair in distinct(builtin(part)):
        yield *pair, labels.get(pair[0])
