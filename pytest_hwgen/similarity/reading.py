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
    """A refusal is kept too: it can take as long as the limit allows."""

    def attempt() -> T | str:
        try:
            return compute()
        except NoGraph as error:
            return str(error)

    result = cache.fetch(key, attempt)
    if isinstance(result, str):
        raise NoGraph(result)
    return result


def in_yosys(
    recipe: Callable[..., T], design: Design, *arguments: Any, keep_hierarchy: bool = False
) -> T:
    """`recipe(yosys, top, *arguments)` on Yosys's reading of the design. Raises `NoGraph`."""
    try:
        return netlist.read(
            recipe,
            design,
            design.top,
            *arguments,
            limits=_LIMITS,
            keep_hierarchy=keep_hierarchy,
            keep_feedback=True,
        )
    except process.LimitExceeded as error:
        raise NoGraph(f"Making the graph ran into the {error}.") from error
    except netlist.Refused as error:
        reason = str(error).removeprefix("Yosys says: ")
        raise NoGraph(f"Yosys can't read the design: {reason}") from error


def in_child(function: Callable[[Design], T], design: Design) -> T:
    """For a function that runs slang on the design. Raises `NoGraph`."""
    try:
        return process.confirmed(
            lambda: process.call(function, design, limits=_LIMITS),
            lambda: process.call(function, netlist.KNOWN_GOOD, limits=_LIMITS),
            (process.Crashed, process.LimitExceeded),
        )
    except process.LimitExceeded as error:
        raise NoGraph(f"Making the graph ran into the {error}.") from error
    except process.Crashed as error:
        raise NoGraph("slang crashes on the design.") from error
