"""Makes graphs in limited children, and keeps them."""

import re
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

    return in_child(extract.graph, netlist.for_yosys(design))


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


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return process.call(function, *arguments, limits=_LIMITS)
    except process.LimitExceeded as error:
        raise NoGraph(f"Making the graph ran into the {error}.") from error
    except process.Crashed as error:
        complaint = re.search(r"(?:error|ERROR): (.+)", str(error))
        reason = complaint[1] if complaint else "it crashed, as on a loop with no fixed bound"
        raise NoGraph(f"Yosys can't read the design: {reason}") from error
