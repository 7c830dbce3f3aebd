"""Runs with chosen or seeded results, for testing what comes after the judge."""

import random
from contextlib import closing
from dataclasses import replace

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import ScoreKind, Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.store.folder import RunFolder
from pytest_hwgen.store.records import Item, ItemResult, Plan, Run, Sample

_LETTERS = {"P": Status.PASS, "m": Status.MISMATCH, "c": Status.COMPILE_ERROR, "E": Status.ERROR}
CAUGHT = {"status": Status.MISMATCH, "passed_bench": True}


def result(task_id, samples, task=Task.GENERATE, *, prompt="Write it.", version="1", **fields):
    """`samples` has a letter of _LETTERS for each, or its fields, with a pass by default."""
    rows = [{"status": _LETTERS[row]} if isinstance(row, str) else row for row in samples]
    defaults = {"completion": "module m; endmodule", "status": Status.PASS}
    labels = {name: fields.pop(name) for name in ("difficulty", "topics") if name in fields}
    return ItemResult(
        Item(task_id, task, len(rows) or 1, prompt, version, **labels),
        tuple(Sample(task_id, task, index, **defaults | row) for index, row in enumerate(rows)),
        **fields,
    )


def with_earlier(judged, turns):
    """`turns` has, for each sample, the fields of each of its earlier turns."""

    def conversation(sample, rows):
        earlier = result(sample.task_id, rows, sample.task).samples
        stages = tuple(replace(s, index=sample.index, turns=s.index + 1) for s in earlier)
        return replace(sample, earlier=stages, turns=len(stages) + 1)

    return replace(judged, samples=tuple(map(conversation, judged.samples, turns)))


def run_of(*results, **fields):
    defaults = {
        "model": "openai:m",
        "settings": {"temperature": 0.3},
        "suite": "builtin",
        "scores": tuple(ScoreKind),
        "tools": {"icarus": "12.0"},
        "items": tuple(result.item for result in results),
    }
    return Run(Plan(**defaults | fields), results)


def areas(baseline, best):
    return {"baseline": Measurement(area=baseline), "area": Measurement(area=best)}


def seeded_run(problems=12, samples=5, seed=0, **fields):
    """Every task, with results of every kind."""
    dice = random.Random(seed)
    failures = [status for status in Status if status not in (Status.PASS, Status.ERROR)]
    references = {
        "baseline": Measurement(130.0, 1.4, 15.0),
        "area": Measurement(100.0, 1.6, 12.0),
        "delay": Measurement(170.0, 1.0, 19.0),
        "power": Measurement(120.0, 1.5, 10.0),
    }

    def sample(chance):
        code = f"module m;\n  // {dice.random()}\n" + "  assign y = a + b;\n" * 40 + "endmodule"
        if dice.random() > chance:
            status = dice.choice(failures)
            return {"completion": code, "status": status, "message": "cycle 3: y is 1, not 2"}
        return {
            "completion": code,
            "area": dice.uniform(98, 220),
            "delay": dice.uniform(0.99, 2.2),
            "power": dice.uniform(9.9, 22),
            "latency": dice.randrange(4),
            "similarity": dice.uniform(-0.3, 1),
            "design_hash": dice.choice("abcd"),
            "uses_given": dice.random() < 0.5,
        }

    results = []
    for number in range(problems):
        level = number % 4
        labels = {
            "difficulty": ["easy", "medium", "hard", "composed"][level],
            "topics": (["arithmetic", "control", "memory"][number % 3],),
        }
        for task in Task:
            if (task is Task.ELABORATE) == (level == 3):
                chance = dice.betavariate(2 - level / 2, 1)
                rows = [sample(chance) for _ in range(samples)]
                known = references if task.metric else {}
                results.append(result(f"problem_{number}", rows, task, references=known, **labels))
    return run_of(*results, **fields)


def saved(run, path):
    with closing(RunFolder.open(path, run.plan)) as folder:
        folder.save(run)
    return path


def shard_of(run, number, count):
    return Run(replace(run.plan, shard=(number, count)), run.results[number - 1 :: count])


def snapshot(path):
    """Equal before and after only if nothing in the folder was touched."""
    return {
        entry: (entry.stat().st_mtime_ns, entry.is_file() and entry.read_bytes())
        for entry in [path, *path.rglob("*")]
    }
