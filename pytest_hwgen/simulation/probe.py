"""Runs in the simulator beside an author's tests, and notes their reads and their workload."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pytest_hwgen.core.errors import InputError

NOTES_FILE = "notes.json"

_EDGES = {"rising_edge", "falling_edge", "value_change", "_edge"}
_SEQUENCES = (bytes, bytearray, list, tuple)
_SHORT_SEQUENCE = 8

_step: Callable[[], int] = int
"""The number of steps that have been recorded so far."""
_marks: list[tuple[int, int, int]] = []


@contextlib.contextmanager
def workload(results: int = 1) -> Iterator[None]:
    """Marks the part of a cocotb test over which a design's energy and speed are measured.

    Every design must do the same work in it, and may take its own time. Several marks add up.
    Without any, all that follows the first reset counts. Outside pytest-hwgen it does nothing.

    Args:
        results: How many results the work yields, such as words or frames. A design's `interval`
            is its clock cycles for each.

    Raises:
        InputError: `results` is not a whole number from 1.

    Example:
        with workload(results=len(words)):
            for word in words:
                await master.write_dword(0, word)
    """
    if not isinstance(results, int) or results < 1:
        raise InputError(f"`results` of a workload is {results!r}. Give a whole number from 1.")
    start = _step()
    try:
        yield
    finally:  # the end of a test cancels a task that is still inside
        _marks.append((start, _step(), results))


def supply(parameters: dict[str, int | str]) -> None:
    """Lets the tests read parameters of a design that has none, such as a netlist or a stub."""
    import cocotb
    from cocotb.types import LogicArray

    top: Any = cocotb.top
    for name, value in parameters.items():
        if top._get(name) is None:
            read: object = str(value).strip('"').encode()
            if isinstance(value, int):
                read = LogicArray.from_signed(value, max(32, value.bit_length() + 1))
            top._sub_handles[name] = SimpleNamespace(value=read)


def explain_differences() -> None:
    """Has a failed `==` of long sequences say where they differ, which their cut text may hide."""
    from _pytest.assertion import util

    util._reprcompare = _first_difference  # pytest sets it for its own tests, but cocotb does not


def _first_difference(operator: str, left: object, right: object) -> str | None:
    if operator != "==" or not (isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES)):
        return None
    if max(len(left), len(right)) <= _SHORT_SEQUENCE:
        return None
    found = [f"the lengths are {len(left)} and {len(right)}"] * (len(left) != len(right))
    pairs = enumerate(zip(left, right, strict=False))
    differences = (f"item {n} is {a!r} against {b!r}" for n, (a, b) in pairs if a != b)
    found += itertools.islice(differences, 1)
    return ", and ".join(found) or None


def attach(recorder: str, outputs: list[str]) -> None:
    """Takes notes from now on, and writes them as the simulation ends."""
    import cocotb
    from cocotb import _shutdown

    global _step
    top: Any = cocotb.top
    counter: Any = cocotb.tops[recorder]
    _step = counter.step._handle.get_signal_val_long
    reads = {name: _noted(top[name]) for name in outputs}
    notes = Path(NOTES_FILE).absolute()

    def watched(handle: Any) -> bool:
        """A test that waits for an edge depends on every value. Single bits are not followed."""
        return bool(_EDGES & vars(handle).keys() or getattr(handle, "_sub_handles", None))

    def write() -> None:
        steps = {name: None if watched(top[name]) else sorted(reads[name]) for name in outputs}
        notes.write_text(json.dumps([steps, _marks]), encoding="utf-8")

    _shutdown.register(write)


def _noted(handle: Any) -> set[int]:
    steps: set[int] = set()
    get = handle.get

    def noting() -> object:
        steps.add(_step())
        return get()

    handle.get = noting  # which `handle.value` calls
    return steps
