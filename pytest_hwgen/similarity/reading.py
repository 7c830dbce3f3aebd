"""Makes graphs in limited child processes, and caches them."""

from collections.abc import Callable
from typing import Any, TypeVar

from pytest_hwgen import netlist
from pytest_hwgen.core.design import Design
from pytest_hwgen.similarity.graph import Graph, NoGraph
from pytest_hwgen.system import process
from pytest_hwgen.system.cache import Cache

T = TypeVar("T")

_LIMITS = process.Limits(cpu_s=60)
_GRAPHS: Cache[Graph | str] = Cache("graphs", Graph | str, ("netlist", "similarity"))


def structure(design: Design) -> Graph:
    """Raises `NoGraph`."""
    return remembered(_GRAPHS, design.key, lambda: _read(design))


def _read(design: Design) -> Graph:
    from pytest_hwgen.similarity.canonical import extract

    return in_yosys(extract.graph, design, design.ports)


def remembered(cache: Cache[T | str], key: object, compute: Callable[[], T]) -> T:
    """Caches a refusal too, since it can take as long as the limit allows. Raises `NoGraph`."""
    try:
        return netlist.remembered(cache, key, compute)
    except netlist.Refused as refusal:
        _, by_yosys, reason = str(refusal).rpartition("Yosys says: ")
        if by_yosys:
            raise NoGraph(f"Yosys can't read the design: {reason}") from refusal
        raise NoGraph(f"The design has no graph: {reason}.") from refusal


def in_yosys(
    recipe: Callable[..., T], design: Design, *arguments: Any, keep_hierarchy: bool = False
) -> T:
    """`recipe(yosys, top, *arguments)` on Yosys's reading of the design."""
    return netlist.read(
        recipe,
        design,
        design.top,
        *arguments,
        limits=_LIMITS,
        keep_hierarchy=keep_hierarchy,
        keep_feedback=True,
    )


def in_child(function: Callable[[Design], T], design: Design) -> T:
    """`function(design)` in a limited child process, for a parser other than Yosys's."""
    return netlist.in_slang(function, design, limits=_LIMITS)
