"""The figures of a problem's own designs, as `hwgen check --record` keeps them beside it.

They are those of the default library, and spare `hwgen list` and the prompts a synthesis. Scores
use only those that come with the package, since a user's own may be from another release.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import msgspec

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.system.cache import PINNED_TOOLS
from pytest_hwgen.system.files import write_atomically

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the problems inside the package; a checkout keeps them beside it.
SHIPPED = (
    _PACKAGE / "problems" if (_PACKAGE / "problems").is_dir() else _PACKAGE.parent / "problems"
)
FILE = "figures.json"
_FIGURES = ("area", "delay", "power", "interval", "clock")

Measurements = Mapping[str, Measurement]


@dataclass(frozen=True)
class _Record:
    version: str
    designs: Measurements


def recorded(folder: Path, version: str) -> Measurements | None:
    """None if there are none, or if the problem has changed since."""
    try:
        record = msgspec.json.decode((folder / FILE).read_bytes(), type=_Record)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return record.designs if record.version == version else None


def can_be_scored(folder: Path) -> bool:
    """Whether this release measured the folder's figures, with the tools that are installed."""
    return folder.is_relative_to(SHIPPED) and _tools_are_pinned()


@functools.cache
def _tools_are_pinned() -> bool:
    required = metadata.requires("pytest-hwgen") or []
    return all(f"{name}=={metadata.version(name)}" in required for name in PINNED_TOOLS)


def record(folder: Path, version: str, figures: Measurements) -> None:
    designs = {
        name: {key: getattr(measured, key) for key in _FIGURES}
        for name, measured in figures.items()
    }
    document = msgspec.json.encode({"version": version, "designs": designs})
    write_atomically(folder / FILE, msgspec.json.format(document) + b"\n")
