"""Joins the shards of a run."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.store import answers, folder
from pytest_hwgen.store.plans import differences, some
from pytest_hwgen.store.records import Plan, Run
from pytest_hwgen.system.files import write_atomically


def whole_plan(paths: Sequence[Path]) -> Plan:
    """The whole run's plan. Raises unless these folders hold each of its shards exactly once."""
    plans = [folder.load_plan(path) for path in paths]
    whole = replace(plans[0], shard=None)
    count = plans[0].shard[1] if plans[0].shard else 0
    holders: dict[int, Path] = {}
    for path, plan in zip(paths, plans, strict=True):
        if plan.shard is None:
            raise InputError(f"{path} is a whole run. Merge only folders made with --hwgen-shard.")
        number, its_count = plan.shard
        found = differences(whole, replace(plan, shard=None))
        if its_count != count:
            found.insert(0, f"{count} shards against {its_count}")
        if found:
            raise InputError(
                f"{paths[0]} and {path} are from different runs: {'; '.join(found[:3])}. "
                "Give every shard the same options and tools."
            )
        if number in holders:
            raise InputError(
                f"Shard {number}/{count} is repeated, in {holders[number]} and {path}. "
                "Name each shard once."
            )
        holders[number] = path
    if missing := [f"{n}/{count}" for n in range(1, count + 1) if n not in holders]:
        subject = "Shard {} is" if len(missing) == 1 else "Shards {} are"
        raise InputError(
            f"{subject.format(some(missing, limit=10))} missing. Name the folder of every shard."
        )
    return whole


@contextmanager
def merging(paths: Sequence[Path], out: Path) -> Iterator[Run]:
    """Write the folder that one plain run would have left, so that such a run can resume it.

    If that or the caller's block fails, `out` is emptied, so that the merge can be repeated.
    """
    plan = whole_plan(paths)
    if (out / folder.PLAN_FILE).exists():
        raise InputError(f"{out} already holds a run. Name a new folder with --out.")
    results = tuple(result for path in paths for result in folder.load(path).results)
    logs = [answers.AnswerLog(path) for path in paths if (path / answers.FILE).exists()]
    with closing(folder.RunFolder.open(out, plan)) as merged:
        try:
            if logs:
                lines = (line for log in logs for line in log.whole_rows())
                write_atomically(out / answers.FILE, lines)
            yield merged.save(Run(plan, results))
        except BaseException:
            for file in out.iterdir():  # it held only hidden files before
                if not file.name.startswith("."):
                    file.unlink()
            raise
