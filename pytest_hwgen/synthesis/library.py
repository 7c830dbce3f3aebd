"""A cell library, read once and kept in the form that the flow needs."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import msgspec

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.synthesis import abc
from pytest_hwgen.synthesis.cells import MOST_PINS, Cell, truth_table, typical_slew, unit_load
from pytest_hwgen.synthesis.liberty_files import MAX_MEGABYTES, LibertyError, read_files
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

LibertyPaths = str | PathLike[str] | Iterable[str | PathLike[str]]

_SKY130 = Path(__file__).parent / "sky130" / "cells.lib"
_LIMITS = process.Limits(cpu_s=600, memory_mb=16_000, file_mb=4 * MAX_MEGABYTES)
_ADVICE = "Give Liberty (.lib) files of standard cells, with delay and power tables."
_INVERTER, _BUFFER, _AND, _NAND = (1, 0), (0, 1), (0, 0, 0, 1), (1, 1, 1, 0)


@dataclass(frozen=True)
class Library:
    name: str
    key: str
    """A hash of the files' content."""
    voltage: float
    driver: str
    """The inverter that drives each input, and whose own input is the load on each output."""
    inverter: str
    conjunction: str | None
    """The smallest two-input AND or, if there is none, NAND."""
    sequential: tuple[str, ...]
    """The flops, latches and clock gates."""
    packed: dict[str, bytes] = field(repr=False)
    """Each cell, to be unpacked if it is used."""
    compiled: abc.Compiled = field(repr=False)

    def __getitem__(self, name: str) -> Cell:
        return _unpack(self.packed[name])

    def only(self, names: Iterable[str]) -> "Library":
        """A copy with only these logic cells and the flow's own, which is quicker to pickle."""
        kept = {*names, *self.sequential, self.driver, self.inverter, self.conjunction}
        packed = {name: cell for name, cell in self.packed.items() if name in kept}
        return replace(self, packed=packed, compiled=abc.Compiled(b"", "", ""))

    @property
    def is_default(self) -> bool:
        return self.key == _default_key()

    @property
    def load_pf(self) -> float:
        return unit_load(self[self.driver])

    @property
    def clock_slew_ns(self) -> float:
        return typical_slew(self[self.driver])


def load_library(paths: LibertyPaths | None = None) -> Library:
    """Read a cell library, through the cache.

    Args:
        paths: A Liberty file, plain or gzipped, a folder of them or a name with `*` in it, or
            several of those in any order. None means sky130.

    Raises:
        InputError: A file is unusable, or the files are not one library at one corner.
    """
    if paths is None or paths == "":
        if not _SKY130.exists():
            raise InputError("The sky130 library is missing. Install pytest-hwgen again with pip.")
        paths = _SKY130
    given = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
    if not given:
        raise InputError("The list of Liberty files is empty. Name a file, or None for sky130.")
    # By content, so neither the files' names nor their order matters, and a copy counts once.
    by_digest = {digest(text): (path, text) for path, text in read_files(given).items()}
    keys = sorted(by_digest)
    key = keys[0] if len(keys) == 1 else digest(keys)
    cache: Cache[Library] = Cache("libraries", Library, ("synthesis",))
    with cache.lock(key):
        return cache.fetch(key, lambda: _prepare(dict(by_digest[k] for k in keys), key))


@functools.cache
def _default_key() -> str:
    return load_library().key


@functools.cache
def _unpack(packed: bytes) -> Cell:
    return msgspec.msgpack.decode(packed, type=Cell)


def _combined(texts: dict[Path, str]) -> tuple[list[str], float, list[Cell]]:
    """The names of the files' libraries, their voltage, and their cells."""
    from pytest_hwgen.synthesis.liberty import read_liberty  # imports the parser

    names, voltage = [], 0.0
    corners: dict[str, Path] = {}
    cells: dict[str, tuple[Path, Cell]] = {}
    for path, text in texts.items():
        try:
            contents = process.call(read_liberty, text, limits=_LIMITS)
        except LibertyError as error:
            raise InputError(f"{path}: {error}. {_ADVICE}") from error
        if contents is None:  # pads, memories or other macros
            continue
        corners.setdefault(str(contents.corner), path)
        if len(corners) > 1:
            both = ", but ".join(f"{file} is for {corner}" for corner, file in corners.items())
            raise InputError(
                f"{both}. Give the files of one library at one corner, as in 'lib/*_tt_*'."
            )
        for cell in contents.cells:
            other, first = cells.setdefault(cell.name, (path, cell))
            if first != cell:
                raise InputError(
                    f"{other} and {path} describe the cell {cell.name} differently. "
                    "Give the files of one corner and one version only."
                )
        names.append(contents.name)
        voltage = contents.corner.voltage
    return sorted(names), voltage, [cell for _, cell in cells.values()]


def _prepare(texts: dict[Path, str], key: str) -> Library:
    names, voltage, cells = _combined(texts)
    cells.sort(key=lambda cell: (cell.area, cell.name))
    first, *more = sorted(texts)
    place = f"{first} and {len(more)} more" if more else str(first)
    logic = [cell for cell in cells if cell.kind == "logic" and len(cell.inputs) <= MOST_PINS]
    inverters, buffers, ands, nands = (
        [cell for cell in logic if truth_table(cell) == table]
        for table in (_INVERTER, _BUFFER, _AND, _NAND)
    )
    gates = [c for c in logic if len(c.inputs) == 2 and sum(truth_table(c)) in (1, 3)]
    for needed, found in (("inverter", inverters), ("buffer", buffers), ("NAND or NOR", gates)):
        if not found:
            raise InputError(
                f"{place}: the library has no {needed} with delay tables. If it comes as several "
                "files, give all those of one corner, or their folder."
            )
    if not any(cell.energies for cell in logic):
        raise InputError(f"{place}: the library has no internal_power tables. {_ADVICE}")
    for cell in inverters:
        if not unit_load(cell):
            raise InputError(f"{place}: the inverter {cell.name} has no capacitance. {_ADVICE}")
    # The strongest of the inverters that are about twice the size of the smallest.
    least = min(map(unit_load, inverters))
    driver = min(inverters, key=lambda c: (abs(round(unit_load(c) / least) - 2), typical_slew(c)))
    return Library(
        name=f"{names[0]} and {len(names) - 1} more" if names[1:] else names[0],
        key=key,
        voltage=voltage,
        driver=driver.name,
        inverter=inverters[0].name,
        conjunction=next((cell.name for cell in ands + nands), None),
        sequential=tuple(cell.name for cell in cells if cell.kind != "logic"),
        packed={cell.name: msgspec.msgpack.encode(cell) for cell in cells},
        compiled=abc.compile_library(logic, driver),
    )
