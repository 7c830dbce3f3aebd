"""The figures of a problem's own designs, as `hwgen check --record` keeps them beside it.

They are those of the default library, and spare `hwgen list` and the prompts a synthesis. No score
uses them: a run measures the references itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.system.files import write_atomically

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


def record(folder: Path, version: str, figures: Measurements) -> None:
    designs = {
        name: {key: getattr(measured, key) for key in _FIGURES}
        for name, measured in figures.items()
    }
    document = msgspec.json.encode({"version": version, "designs": designs})
    write_atomically(folder / FILE, msgspec.json.format(document) + b"\n")
