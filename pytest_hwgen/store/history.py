"""Chooses a run's folder, and finds the stored answers that a new run may reuse.

A finished run is never reused unless it is named, because the checkpoint behind a model's name
may have changed since.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.store import folder
from pytest_hwgen.store.answers import AnswerLog
from pytest_hwgen.store.plans import differences, is_part, same_model
from pytest_hwgen.store.records import Plan


def default_path(root: Path, plan: Plan) -> Path:
    """The folder of this plan's last run, if that is unfinished, or else a new one."""
    numbered = _numbered(root, plan)
    for path, stored in _plans(numbered.values()):
        if not differences(stored, plan) and not folder.in_use(path):
            if folder.unfinished(path, stored):
                return path
            break
    return root / f"{_stem(plan)}_{max(numbered, default=0) + 1}"


def whole_run(root: Path, out: Path | None, part: Plan) -> tuple[Path, Plan] | None:
    """The run in `out`, or else the model's unfinished last run, if it has all of these items."""
    found = next(iter(_plans([out])), None) if out else unfinished_last_run(root, part)
    return found if found and is_part(part, found[1]) else None


def unfinished_last_run(root: Path, plan: Plan) -> tuple[Path, Plan] | None:
    """The model's most recent run under the same name and sampling settings, if unfinished."""
    runs = [run for run in _plans(_numbered(root, plan).values()) if same_model(run[1], plan)]
    # Resuming a run rewrites its run.json, so the highest number need not be the most recent.
    last = max(runs, key=lambda run: (run[0] / folder.PLAN_FILE).stat().st_mtime_ns, default=None)
    return last if last and not folder.in_use(last[0]) and folder.unfinished(*last) else None


def copy_answers(source: Path, source_plan: Plan, log: AnswerLog, plan: Plan) -> int:
    """Add to the log the source's replies to the same messages. Returns how many there were."""
    asked = {item.name: item for item in source_plan.items}
    judged_alike = is_part(replace(plan, items=(), shard=None), replace(source_plan, shard=None))
    stored, copied = AnswerLog(source), 0
    for item in plan.own_items:
        old = asked.get(item.name)
        if not old or (old.prompt, old.system) != (item.prompt, item.system):
            continue
        same_feedback = judged_alike and old.version == item.version
        for index in range(item.samples):
            turns = stored.get(item.task_id, item.task, index)
            for turn in turns if same_feedback else turns[:1]:
                log.append(item.task_id, item.task, index, turn)
                copied += 1
    return copied


def _stem(plan: Plan) -> str:
    words = re.findall(r"[\w.]+", plan.name) or re.findall(r"[A-Za-z0-9.]+", plan.model)
    return "-".join(words)[:60].strip(".-") or "run"


def _numbered(root: Path, plan: Plan) -> dict[int, Path]:
    """The folders that are named after this plan's model, from the highest number down."""
    prefix = f"{_stem(plan)}_"
    suffixes = {path.name.removeprefix(prefix): path for path in root.glob(f"{prefix}*")}
    return dict(sorted(((int(n), p) for n, p in suffixes.items() if n.isdecimal()), reverse=True))


def _plans(paths: Iterable[Path]) -> Iterable[tuple[Path, Plan]]:
    for path in paths:
        try:
            yield path, folder.load_plan(path)
        except InputError:
            continue  # no run that this version can read
