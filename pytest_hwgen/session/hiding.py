"""Finds the files and folders in which an agent could read a problem's answer."""

import json
import os
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pytest_hwgen.store.folder import PLAN_FILE
from pytest_hwgen.suites import builtin
from pytest_hwgen.system import cache
from pytest_hwgen.system.process.folders import KEEP_VARIABLE


def places(suite: str, problem_files: Sequence[str], runs: Sequence[Path]) -> set[Path]:
    """The problems, with their git history and other work trees, the cache, and runs' folders."""
    problems = {*_built_in(), *_imported(suite)}
    for path in map(Path, problem_files):
        problems |= {path, path.parent / "__pycache__", *path.glob("*.sv")}
    cache.folder().mkdir(parents=True, exist_ok=True)  # it can be hidden only if it exists
    found = {cache.folder(), *runs, *problems}
    found |= {plan.parent for run in runs for plan in run.parent.glob(f"*/{PLAN_FILE}")}
    if kept := os.environ.get(KEEP_VARIABLE):
        found.add(Path(kept))
    for path in {path.resolve() for path in problems}:
        if problems.isdisjoint(path.parents):
            found.update(_in_git(path))
    return found


def _built_in() -> Iterator[Path]:
    """The problems in use, and those of the checkout that the package was installed from."""
    homes = {path.parents[3] for path in builtin.files().values()}
    origin = metadata.distribution("pytest-hwgen").read_text("direct_url.json")
    if origin and (url := urlsplit(json.loads(origin)["url"])).scheme == "file":
        homes.add(Path(unquote(url.path)))
    return (home / name for home in homes for name in ("problems", "examples"))


def _imported(suite: str) -> Iterator[Path]:
    argument = suite.partition(":")[2]
    if argument and (path := Path(argument).expanduser().resolve()).exists():
        yield path
        # The rest of its checkout can hold the same problems again, and recorded answers.
        yield from path.parent.glob("dataset_*")
        if (tree := _work_tree(path)) and not Path.cwd().is_relative_to(tree):
            yield tree


def _work_tree(path: Path) -> Path | None:
    return next((place for place in (path, *path.parents) if (place / ".git").exists()), None)


def _in_git(path: Path) -> Iterator[Path]:
    """The history of the repository that holds the path, and the path in each of its work trees."""
    if (tree := _work_tree(path)) is None:
        return
    history = tree / ".git"
    if history.is_file():  # a submodule, or a second work tree
        history = tree / history.read_text().removeprefix("gitdir:").strip()
    if (history / "commondir").exists():
        history = (history / (history / "commondir").read_text().strip()).resolve()
    yield history
    links = [link.parent / link.read_text().strip() for link in history.glob("worktrees/*/gitdir")]
    for marker in (history, *links):
        if marker.name == ".git":
            yield marker.parent / path.relative_to(tree)
