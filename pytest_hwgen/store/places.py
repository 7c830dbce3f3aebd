"""Where this machine last found the problems that are not built in.

A run's folder is meant to be shared, so it holds no path. Nor should a stranger's folder be able
to name a file for `hwgen replay` to import.
"""

from pytest_hwgen.store.records import Item
from pytest_hwgen.system.cache import Cache

_places: Cache[tuple[str, str]] = Cache("places", tuple[str, str], ())


def remember(task_id: str, version: str, suite: str, name: str) -> None:
    """`name` is the problem's id in the suite or, for one of the user's own, its file."""
    if _places.get((task_id, version)) != (suite, name):
        _places.put((task_id, version), (suite, name))


def recall(item: Item) -> tuple[str, str] | None:
    return _places.get((item.task_id, item.version))
