"""Opens, saves and loads a run's folder. docs/run-folder.md describes the files."""

import fcntl
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.store import answers, rows
from pytest_hwgen.store.plans import differences
from pytest_hwgen.store.records import FORMAT, ItemResult, Plan, Run, Sample
from pytest_hwgen.system.files import write_atomically

PLAN_FILE = "run.json"
SAMPLES_FILE = "samples.jsonl"
ITEMS_FILE = "items.jsonl"
DATA_FILES = (PLAN_FILE, answers.FILE, SAMPLES_FILE, ITEMS_FILE)

_OPTIONAL: dict[str, object] = {
    "interval": 1,
    "clock": None,
    "critical_path": None,
    "area_by_kind": {},
}
"""The keys of a reference's figures that are left out while they have these values."""


@dataclass(frozen=True)
class _Header:
    format: int


@dataclass(frozen=True)
class _ItemRow:
    task_id: str
    task: Task
    samples: int
    references: dict[str, Measurement] = field(default_factory=dict)
    broken: str = ""
    error: str = ""
    designs: dict[str, str] = field(default_factory=dict)
    """Only in the first row of a problem that has them."""


class RunFolder:
    """A folder that this process alone may write to, until `close`."""

    def __init__(self, path: Path, lock: int, held: Run) -> None:
        self.path = path
        self._lock: int | None = lock
        self._held = held

    @classmethod
    def open(cls, path: Path, plan: Plan) -> Self:
        """Create the folder, or resume the run in it. A folder that is refused is not touched."""
        try:
            path.mkdir(parents=True, exist_ok=True)
            lock = _lock(path)
            try:
                return cls(path, lock, _resume(path, plan))
            except BaseException:
                os.close(lock)
                raise
        except BlockingIOError:
            raise InputError(
                f"{path} is in use by another run. Wait for it, or name another folder."
            ) from None
        except OSError as error:
            raise InputError(
                f"{path} can't be a run's folder: {error.strerror}. "
                "Fix that and run the same command again, or name another folder."
            ) from error

    def updated(self, results: Iterable[ItemResult]) -> Run:
        """The folder's run with these results added. Each item keeps its most complete one."""
        best = {result.item.name: result for result in self._held.results}
        for result in results:
            held = best.get(result.item.name)
            if held is None or _progress(result) >= _progress(held):
                best[result.item.name] = result
        plan = self._held.plan
        kept = tuple(best[item.name] for item in plan.own_items if item.name in best)
        return Run(plan, kept, answers.refused_settings(self.path))

    def save(self, run: Run) -> Run:
        """Add these results to the folder's, and return all that it now holds."""
        run = self.updated(run.results)
        # Samples go first: an item counts as judged only once it is in the second file.
        samples = map(rows.sample_row, run.samples)
        with rows.writing(self.path):
            write_atomically(self.path / SAMPLES_FILE, rows.encode_lines(samples))
            write_atomically(self.path / ITEMS_FILE, rows.encode_lines(_item_rows(run)))
        self._held = run
        return run

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def load(path: Path) -> Run:
    return _load_results(path, load_plan(path))


def load_plan(path: Path) -> Plan:
    file = path / PLAN_FILE
    try:
        data = file.read_bytes()
    except OSError as error:
        near = [*sorted(path.glob(f"*/{PLAN_FILE}")), *path.parent.glob(PLAN_FILE)]
        raise InputError(
            f"{path} is not a run's folder ({PLAN_FILE}: {error.strerror}). "
            + (f"Did you mean {near[0].parent}?" if near else "Name the folder that a run made.")
        ) from error
    version = rows.decode(data, _Header, str(file)).format
    if version > FORMAT:
        raise InputError(
            f"{path} is in the newer format {version}, and this pytest-hwgen reads up to "
            f"format {FORMAT}. Upgrade pytest-hwgen."
        )
    return rows.decode(data, Plan, str(file))


def in_use(path: Path) -> bool:
    """Whether a live run holds the folder, or it can't be opened."""
    try:
        os.close(_lock(path))
    except OSError:
        return True
    return False


def unfinished(path: Path, plan: Plan) -> bool:
    return not _load_results(path, plan, salvage=True).complete


def _lock(path: Path) -> int:
    """Locks the folder itself, which leaves no file behind and ends with the process."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _resume(path: Path, plan: Plan) -> Run:
    if (path / PLAN_FILE).exists():
        stored = load_plan(path)
        if found := differences(stored, plan):
            fix = "Name another folder, or repeat that run's command."
            if not differences(replace(stored, depth=plan.depth), plan):
                fix = f"Name another folder, or resume it with --hwgen-depth={stored.depth}."
            raise InputError(f"{path} holds a different run: {'; '.join(found[:3])}. {fix}")
        # Find a full disk or a read-only folder now, before any answer is paid for.
        write_atomically(path / PLAN_FILE, (path / PLAN_FILE).read_bytes())
        if (path / answers.FILE).exists():
            (path / answers.FILE).open("ab").close()
        return _load_results(path, plan, salvage=True)
    if others := sorted(name for file in path.iterdir() if (name := file.name)[0] != "."):
        raise InputError(
            f"{path} holds {others[0]!r} and is not a run's folder. Name a new or empty folder."
        )
    document = {"format": FORMAT, **msgspec.to_builtins(plan)}
    write_atomically(path / PLAN_FILE, rows.encode_document(document))
    return Run(plan, ())


def _load_results(path: Path, plan: Plan, *, salvage: bool = False) -> Run:
    """With `salvage`, damaged rows count as not judged: a run can judge their answers again."""
    if not (path / ITEMS_FILE).exists():
        return Run(plan, (), answers.refused_settings(path))
    items = rows.read_lines(path / ITEMS_FILE, _ItemRow, salvage=salvage)
    judged = {(row.task_id, row.task): row for row in items}
    designs = {row.task_id: row.designs for row in judged.values() if row.designs}
    samples: dict[tuple[str, Task], dict[int, Sample]] = defaultdict(dict)
    for sample in rows.read_lines(path / SAMPLES_FILE, Sample, salvage=salvage):
        samples[sample.task_id, sample.task][sample.index] = sample
    results = []
    for item in plan.own_items:
        if row := judged.get((item.task_id, item.task)):
            own = tuple(sample for _, sample in sorted(samples[item.task_id, item.task].items()))
            error = row.error
            if len(own) < row.samples:
                error = f"{SAMPLES_FILE} has only {len(own)} of its {row.samples} samples."
            sources = designs.get(item.task_id, {}) if row.references else {}
            results.append(ItemResult(item, own, row.references, row.broken, error, sources))
    return Run(plan, tuple(results), answers.refused_settings(path))


def _item_rows(run: Run) -> Iterator[object]:
    stored = set()
    for result in run.results:
        item, references, size = result.item, dict(result.references), len(result.samples)
        row = _ItemRow(item.task_id, item.task, size, references, result.broken, result.error)
        if result.designs and item.task_id not in stored:
            stored.add(item.task_id)
            row = replace(row, designs=dict(result.designs))
        written = msgspec.to_builtins(row)
        for figures in written["references"].values():
            for key in [key for key in figures if (key, figures[key]) in _OPTIONAL.items()]:
                del figures[key]
        yield {key: value for key, value in written.items() if value or key != "designs"}


def _progress(result: ItemResult) -> tuple[bool, int]:
    return result.complete, sum(sample.status is not Status.ERROR for sample in result.samples)
