"""Keeps a problem's helper modules private, so that two problems can each have a `model.py`."""

import contextlib
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

_INSTALLED = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])

_lock = threading.RLock()
_active: list[tuple[int, "PrivateImports"]] = []
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def installed(path: Path) -> bool:
    """Whether a file belongs to Python or to an installed package, and so not to a problem."""
    in_packages = "site-packages" in path.parts or "dist-packages" in path.parts
    return in_packages or any(map(path.is_relative_to, _INSTALLED))


def users_own(module: ModuleType | None) -> bool:
    attributes = getattr(module, "__dict__", {})
    place = attributes.get("__file__") or next(iter(attributes.get("__path__", ())), None)
    return bool(place and not installed(Path(place)))


def current() -> "PrivateImports":
    """The imports of the problem's file that this thread is running, or an empty set of them."""
    mine = [imports for thread, imports in _active if thread == threading.get_ident()]
    return mine[-1] if mine else PrivateImports([])


class SourceLoader(SourceFileLoader):
    """Ignores .pyc files, which miss an edit that keeps a file's size within one second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class PrivateImports:
    """The modules found in `folders`, or in one that a problem's file adds to `sys.path`.

    They are in `sys.modules` only inside `active()`. With `reload`, every other module of the
    user's that the problem is the first to import is private too, so the next load reads it again.
    """

    def __init__(self, folders: Sequence[Path], *, reload: bool = False) -> None:
        self.folders = list(folders)
        self.modules: dict[str, ModuleType] = {}
        self.files: set[Path] = set()
        """The source files of the modules from `folders`."""
        self._reload = reload
        self._names: set[str] = set()
        self._host_path: list[str] = []

    def __reduce__(self) -> tuple[object, ...]:
        return PrivateImports, (self.folders,)

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Run the problem's Python inside this, so that an import in a function finds its file."""
        if not self.folders or current() is self:
            yield
            return
        with _lock:
            local = {path.stem for folder in self.folders for path in folder.glob("*")}
            local.discard("__main__")
            hidden = _take(self._names | {n for n in local if users_own(sys.modules.get(n))})
            sys.modules.update(self.modules)
            for folder in self.folders:  # Python caches listings, and a helper may be new
                sys.path_importer_cache.pop(str(folder), None)
            # New lists, since another thread may be part of the way through the old ones.
            self._host_path, sys.path = sys.path, [*map(str, self.folders), *sys.path]
            last = sys.meta_path.index(PathFinder)
            sys.meta_path = [*sys.meta_path[:last], self, *sys.meta_path[last:]]
            _active.append((threading.get_ident(), self))
            try:
                yield
            finally:
                _active.pop()
                sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
                self.folders = self._own_folders()
                sys.path = self._host_path
                self.modules = _take(self._names)
                sys.modules.update(hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python's import system calls this while the imports are active."""
        package = name.partition(".")[0]
        if current() is not self or (path is not None and package not in self._names):
            return None
        if not (spec := PathFinder.find_spec(name, path)):
            return None
        place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).resolve()
        folders = self._own_folders()
        if isinstance(spec.loader, ExtensionFileLoader):  # these can't be loaded twice
            self._names.discard(package)
        elif path or place.parent in folders or (self._reload and not installed(place)):
            self._names.add(package)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = SourceLoader(name, spec.loader.path)
                if place.parents[name.count(".")] in folders:
                    self.files.add(Path(spec.loader.path))
        return spec

    def _own_folders(self) -> list[Path]:
        added = [Path(entry) for entry in sys.path if entry not in self._host_path]
        return list(dict.fromkeys(folder.resolve() for folder in [*added, *self.folders]))


def _take(packages: set[str]) -> dict[str, ModuleType]:
    """Remove these top-level modules and their submodules from `sys.modules`."""
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
