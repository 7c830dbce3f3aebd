"""Finds the files that a `Cocotb` bench reads, by watching it test the baseline.

An edit to one of them makes a new version of the problem, wherever the file is. Any other file
beside the problem, such as a run's folder or a log, does not.
"""

import contextlib
import hashlib
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_hwgen import netlist
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.digest import digest
from pytest_hwgen.problem.imports import installed
from pytest_hwgen.simulation import authored
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

_WATCHER = "from {} import watch\nwatch({!r})\n"
_SYSTEM = ("/dev", "/etc", "/proc", "/sys")


@dataclass(frozen=True)
class Dependencies:
    own: str
    """A hash of the user's files, the same on every machine."""
    packages: str
    """A hash of the files of installed packages."""
    stamps: dict[str, tuple[int, ...]]
    """The times and size of each file and folder. While they hold, so do the hashes."""


_known = Cache[Dependencies]("dependencies", Dependencies, ("problem",))


def of(tests: authored.AuthoredTests, baseline: Design) -> Dependencies:
    """Costs one simulation, the first time and after each change."""
    folders = [folder.resolve() for folder in tests.search]
    key = (tests.modules, [*map(str, folders)], tests.variables, baseline.key, sorted({*sys.path}))
    known = _known.get(key)
    if known and all(_stamp(Path(path)) == stamp for path, stamp in known.stamps.items()):
        return known
    modules = [f / f"{name.replace('.', '/')}.py" for name in tests.modules for f in folders]
    for source in [*modules, *map(Path, known.stamps if known else ())]:
        # A .pyc file would hide an edit that keeps the size within one second.
        if source.suffix == ".py" and not installed(source):
            for compiled in source.parent.glob(f"__pycache__/{source.stem}.*.pyc"):
                with contextlib.suppress(OSError):
                    compiled.unlink()

    with process.scratch() as folder:
        log = folder / "reads.txt"
        watched = replace(tests, seed=0, prelude=_WATCHER.format(__name__, str(log)))
        passed = authored.simulate(watched, baseline).verdict.passed
        if not passed and (gates := netlist.elaborated(baseline)):  # Icarus refuses some legal code
            authored.simulate(watched, gates)
        names = log.read_bytes().split(b"\0")[:-1] if log.exists() else []
    paths = {_source(Path(os.fsdecode(name))).resolve() for name in names}
    read = [path for path in paths if path.exists() and not any(map(path.is_relative_to, _SYSTEM))]
    files = sorted(path for path in read if path.is_file())
    # A folder that the bench lists may gain a file. Python lists those on its path, too.
    listed = set(read) - set(files) - {Path(entry).resolve() for entry in sys.path}
    home = folders[-1]
    hashes = {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    # A problem that comes in a wheel has its own files among the installed ones.
    own = {path for path in files if path.parent in folders or not installed(path)}
    found = Dependencies(
        digest(sorted((os.path.relpath(path, home), hashes[path]) for path in own)),
        digest(sorted(hashes[path] for path in files if path not in own)),
        {str(path): _stamp(path) for path in {*files, *listed, *folders}},
    )
    return _known.put(key, found)


def watch(log: str) -> None:
    """Runs in the simulator, before the tests are imported: log each path used from now on."""
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        paths: Any = ()
        if event == "open":
            paths = arguments[:1] if arguments[2] & os.O_ACCMODE == os.O_RDONLY else ()
        elif event in ("os.listdir", "os.scandir", "ctypes.dlopen", "sqlite3.connect"):
            paths = arguments[:1]
        elif event == "import":  # names the file of a compiled extension
            paths = arguments[1:2]
        elif event == "subprocess.Popen":
            paths = arguments[1]
        for path in paths:
            if isinstance(path, str | bytes | os.PathLike) and os.access(path, os.R_OK):
                os.write(descriptor, os.fsencode(Path(os.fsdecode(path)).absolute()) + b"\0")

    sys.addaudithook(note)


def _source(path: Path) -> Path:
    compiled = path.parent.name == "__pycache__"
    return path.parents[1] / f"{path.name.partition('.')[0]}.py" if compiled else path


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
