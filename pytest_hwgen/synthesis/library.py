"""A cell library, read once and kept in the form that the flow needs."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.synthesis import abc
from pytest_hwgen.synthesis.cells import Cell, truth_table, typical_slew, unit_load
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache
from pytest_hwgen.system.files import read_text

_SKY130 = Path(__file__).parent / "sky130" / "cells.lib"
_LIMITS = process.Limits(cpu_s=600, memory_mb=16_000)  # a foundry's library can be 1 GB
_INVERTER, _BUFFER, _AND = (1, 0), (0, 1), (0, 0, 0, 1)


@dataclass(frozen=True)
class Library:
    name: str
    key: str
    """A hash of the file's content."""
    voltage: float
    driver: str
    """The inverter that drives each input, and whose own input is the load on each output."""
    inverter: str
    conjunction: str | None
    """The smallest two-input AND."""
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
    def load_pf(self) -> float:
        return unit_load(self[self.driver])

    @property
    def clock_slew_ns(self) -> float:
        return typical_slew(self[self.driver])


def load_library(path: Path | None = None) -> Library:
    """The library in a Liberty file, or sky130. Raises `InputError` for a file that is unusable."""
    if path is None and not _SKY130.exists():
        raise InputError("The sky130 library is missing. Install pytest-hwgen again with pip.")
    text = read_text(path or _SKY130, errors="replace")
    key = digest(text)
    cache: Cache[Library] = Cache("libraries", Library, ("synthesis",))
    try:
        with cache.lock(key):
            return cache.fetch(key, lambda: _prepare(text, key))
    except InputError as error:
        raise InputError(
            f"{path}: {error}. Give an uncompressed Liberty (.lib) file of standard cells "
            "with delay and power tables."
        ) from error


@functools.cache
def _unpack(packed: bytes) -> Cell:
    return msgspec.msgpack.decode(packed, type=Cell)


def _prepare(text: str, key: str) -> Library:
    from pytest_hwgen.synthesis.liberty import read_liberty  # imports the parser

    contents = process.call(read_liberty, text, limits=_LIMITS)
    cells = sorted(contents.cells, key=lambda cell: cell.area)
    logic = [cell for cell in cells if cell.kind == "logic" and len(cell.inputs) <= 6]
    inverters, buffers, conjunctions = (
        [cell for cell in logic if truth_table(cell) == table]
        for table in (_INVERTER, _BUFFER, _AND)
    )
    gates = [c for c in logic if len(c.inputs) == 2 and sum(truth_table(c)) in (1, 3)]
    for needed, found in (("inverter", inverters), ("buffer", buffers), ("NAND or NOR", gates)):
        if not found:
            raise InputError(f"it has no {needed} with delay tables")
    if not any(cell.energies for cell in logic):
        raise InputError("it has no internal_power tables")
    # The strongest of the inverters that are about twice the size of the smallest.
    least = min(map(unit_load, inverters))
    driver = min(inverters, key=lambda c: (abs(round(unit_load(c) / least) - 2), typical_slew(c)))
    return Library(
        name=contents.name,
        key=key,
        voltage=contents.voltage,
        driver=driver.name,
        inverter=inverters[0].name,
        conjunction=conjunctions[0].name if conjunctions else None,
        sequential=tuple(cell.name for cell in cells if cell.kind != "logic"),
        packed={cell.name: msgspec.msgpack.encode(cell) for cell in cells},
        compiled=abc.compile_library(logic, driver),
    )
